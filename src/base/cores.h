// The number of CPU cores available to this process.
#pragma once

#include <filesystem>

namespace quoth {

// Limited by the CPU affinity mask and the cgroup quota.
int count_available_cores();

// The lowest quota of the process's control groups and their parents, in either version of
// cgroups, rounded up; or `default_limit` if that is less. `root` holds proc and sys.
int get_cgroup_core_limit(const std::filesystem::path& root, int default_limit);

}  // namespace quoth
