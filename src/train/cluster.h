// The processes that train together under mpirun. Without it, there is just this one.
#pragma once

#include <span>

namespace quoth {

class Cluster {
 public:
  Cluster();
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  // Leaves MPI only on success: a process that just exits makes mpirun end the others.
  ~Cluster();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  // The leader reports, scores and writes files.
  [[nodiscard]] bool is_leader() const { return rank_ == 0; }
  // Among the processes on this machine.
  [[nodiscard]] int local_rank() const { return local_rank_; }
  // This process's share of its machine's cores.
  [[nodiscard]] int count_cores() const;

  // Every process must make the same calls, in the same order.
  void all_reduce_sum(std::span<float> values) const;
  void all_reduce_sum(std::span<double> values) const;
  void wait_at_barrier() const;

 private:
  bool uses_mpi_ = false;
  int rank_ = 0;
  int size_ = 1;
  int local_rank_ = 0;
  int local_size_ = 1;
};

}  // namespace quoth
