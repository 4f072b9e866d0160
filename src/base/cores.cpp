#include "base/cores.h"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "base/limits.h"

namespace quoth {

int get_cgroup_core_limit(const std::filesystem::path& root, int default_limit) {
  std::int64_t cores = default_limit;
  std::ifstream groups(root / "proc/self/cgroup");
  std::string controllers;
  for (std::string group; groups.ignore(16, ':') && std::getline(groups, controllers, ':') &&
                          std::getline(groups, group);) {
    const bool unified = controllers.empty();
    if (!unified && !(',' + controllers + ',').contains(",cpu,")) continue;
    // In a container, the mount's own top is often the group, whatever its name outside.
    std::filesystem::path directory = root / "sys/fs/cgroup" / (unified ? "" : "cpu");
    for (const auto& part : "." / std::filesystem::path(group).relative_path()) {
      directory /= part;
      std::int64_t quota = 0;
      std::int64_t period = 0;
      if (unified) {
        std::ifstream(directory / "cpu.max") >> quota >> period;
      } else {
        std::ifstream(directory / "cpu.cfs_quota_us") >> quota;
        std::ifstream(directory / "cpu.cfs_period_us") >> period;
      }
      if (quota > 0 && period > 0) cores = std::min(cores, (quota + period - 1) / period);
    }
  }
  return static_cast<int>(cores);
}

int count_available_cores() {
  int cores = static_cast<int>(std::thread::hardware_concurrency());
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) cores = CPU_COUNT(&allowed);
#endif
  return std::clamp(get_cgroup_core_limit("/", cores), 1, kMaxThreads);
}

}  // namespace quoth
