#include "base/cores.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <map>

namespace quoth {
namespace {

int get_core_limit(const std::map<std::string, std::string>& files) {
  const auto root =
      std::filesystem::path(::testing::TempDir()) / ("cores" + std::to_string(::getpid()));
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  const int cores = get_cgroup_core_limit(root, 8);
  std::filesystem::remove_all(root);
  return cores;
}

TEST(Cores, AreLimitedByCgroupQuota) {
  EXPECT_EQ(get_core_limit(
                {{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/cpu.max", "150000 100000\n"}}),
            2);
  EXPECT_EQ(
      get_core_limit({{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/cpu.max", "max 100000\n"}}),
      8);
  EXPECT_EQ(get_core_limit({{"proc/self/cgroup", "5:cpuset:/a\n4:cpu,cpuacct:/docker/a\n"},
                            {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "300000\n"},
                            {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            3);
}

TEST(Cores, AreLimitedByParentCgroupQuota) {
  EXPECT_EQ(get_core_limit({{"proc/self/cgroup", "0::/slice/service\n"},
                            {"sys/fs/cgroup/slice/cpu.max", "100000 100000\n"},
                            {"sys/fs/cgroup/slice/service/cpu.max", "400000 100000\n"}}),
            1);
}

}  // namespace
}  // namespace quoth
