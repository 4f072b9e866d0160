#include "train/cluster.h"

#ifdef QUOTH_WITH_MPI
#include <mpi.h>
#endif

#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>
#include <thread>

#include "base/cores.h"
#include "base/fail.h"

namespace quoth {
namespace {

// Starting MPI takes time and opens sockets, so a single process never does.
bool is_launched_by_mpirun() {
  return std::ranges::any_of(std::array{"PMI_RANK", "PMIX_RANK"},
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

}  // namespace

#ifdef QUOTH_WITH_MPI

Cluster::Cluster() : uses_mpi_(is_launched_by_mpirun()) {
  if (!uses_mpi_) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  MPI_Comm machine{};
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank_);
  MPI_Comm_size(machine, &local_size_);
  MPI_Comm_free(&machine);
}

Cluster::~Cluster() {
  if (uses_mpi_ && std::uncaught_exceptions() == 0) MPI_Finalize();
}

void Cluster::all_reduce_sum(std::span<float> values) const {
  if (uses_mpi_)
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_FLOAT, MPI_SUM,
                  MPI_COMM_WORLD);
}

void Cluster::all_reduce_sum(std::span<double> values) const {
  if (uses_mpi_)
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
}

#else

Cluster::Cluster() {
  if (is_launched_by_mpirun())
    fail("this Quoth was built without MPI, so it cannot run under mpirun");
}
Cluster::~Cluster() = default;
void Cluster::all_reduce_sum(std::span<float> /*values*/) const {}
void Cluster::all_reduce_sum(std::span<double> /*values*/) const {}

#endif

void Cluster::wait_at_barrier() const {
  std::array<double, 1> token{};
  all_reduce_sum(token);
}

int Cluster::count_cores() const {
  // A process that mpirun bound to some cores already has no more than its share.
  const int cores_per_process = static_cast<int>(std::thread::hardware_concurrency()) / local_size_;
  return std::clamp(cores_per_process, 1, count_available_cores());
}

}  // namespace quoth
