// A bounded queue of jobs, and its worker threads.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "server/job.h"

namespace quoth::server {

// Small jobs that are queued together run as one batch, up to this cost.
constexpr std::size_t kMaxSmallJobCost = 48 << 10;

class BatchQueue {
 public:
  BatchQueue(const Reader& reader, int threads, std::size_t capacity);

  // Waits for the job to finish, and rethrows its error. Throws HttpError if the queue is full or
  // the client disconnects, and Timeout at the job's deadline; the job is then cancelled.
  void run_job(const std::shared_ptr<Job>& job, const std::function<bool()>& is_disconnected);
  [[nodiscard]] std::size_t count_waiting_jobs() const;

 private:
  using Jobs = std::vector<std::shared_ptr<Job>>;

  // Queued jobs, less those that an idle worker is waking to take. Requires `mutex_`.
  [[nodiscard]] std::size_t count_unclaimed_jobs() const;
  Jobs take_batch(const std::stop_token& stop);
  void complete_batch(const Jobs& jobs);
  void process_jobs(const Jobs& jobs) const;

  const Reader& reader_;
  std::size_t capacity_;
  mutable std::mutex mutex_;
  std::condition_variable_any job_available_;
  std::deque<std::shared_ptr<Job>> queue_;
  std::size_t idle_worker_count_;
  std::vector<std::jthread> workers_;
};

}  // namespace quoth::server
