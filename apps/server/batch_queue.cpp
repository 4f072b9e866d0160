#include "server/batch_queue.h"

#include <algorithm>

#include "server/http_error.h"

namespace quoth::server {

BatchQueue::BatchQueue(const Reader& reader, int threads, std::size_t capacity)
    : reader_(reader), capacity_(capacity), idle_worker_count_(threads) {
  for (int i = 0; i < threads; ++i) {
    workers_.emplace_back([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) complete_batch(take_batch(stop));
    });
  }
}

void BatchQueue::run_job(const std::shared_ptr<Job>& job,
                         const std::function<bool()>& is_disconnected) {
  std::future<void> done = job->done.get_future();
  {
    const std::scoped_lock lock(mutex_);
    if (count_unclaimed_jobs() >= capacity_)
      throw HttpError(429, "the queue is full; try again shortly");
    queue_.push_back(job);
  }
  job_available_.notify_one();
  constexpr std::chrono::milliseconds kPollInterval{50};
  using Clock = std::chrono::steady_clock;
  do {
    if (done.wait_until(std::min(job->deadline, Clock::now() + kPollInterval)) ==
        std::future_status::ready)
      return done.get();
  } while (Clock::now() < job->deadline && !is_disconnected());
  job->is_abandoned = true;
  const std::scoped_lock lock(mutex_);
  std::erase(queue_, job);
  // nginx's status for this; only the metrics show it.
  if (Clock::now() < job->deadline) throw HttpError(499, "the client closed the connection");
  throw Timeout("the deadline passed; send less text, or try again later");
}

std::size_t BatchQueue::count_waiting_jobs() const {
  const std::scoped_lock lock(mutex_);
  return count_unclaimed_jobs();
}

std::size_t BatchQueue::count_unclaimed_jobs() const {
  return queue_.size() - std::min(queue_.size(), idle_worker_count_);
}

BatchQueue::Jobs BatchQueue::take_batch(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  Jobs jobs;
  job_available_.wait(lock, stop, [&] { return !queue_.empty(); });
  --idle_worker_count_;
  std::size_t cost = 0;
  std::erase_if(queue_, [&](const std::shared_ptr<Job>& job) {
    const bool fits_batch = jobs.empty() || (cost + job->cost <= kMaxSmallJobCost && !job->task &&
                                             !jobs[0]->task && job->options == jobs[0]->options);
    if (!fits_batch) return false;
    jobs.push_back(job);
    cost += job->cost;
    return true;
  });
  return jobs;
}

void BatchQueue::complete_batch(const Jobs& jobs) {
  std::exception_ptr error;
  try {
    if (!jobs.empty()) process_jobs(jobs);
  } catch (...) {
    error = std::current_exception();
  }
  {
    // Before the responses, so that a client's next request finds the worker idle.
    const std::scoped_lock lock(mutex_);
    ++idle_worker_count_;
  }
  for (const auto& job : jobs) error ? job->done.set_exception(error) : job->done.set_value();
}

void BatchQueue::process_jobs(const Jobs& jobs) const {
  // A batch runs for as long as any of its clients waits.
  const std::function<bool()> is_cancelled = [&] {
    return std::ranges::all_of(jobs, [](const auto& job) { return job->is_abandoned.load(); });
  };
  Deadline deadline = std::ranges::max(jobs, {}, &Job::deadline)->deadline;
  deadline.is_cancelled = &is_cancelled;
  if (jobs[0]->task) return jobs[0]->task(deadline);
  std::vector<Query> queries;
  for (const auto& job : jobs) queries.append_range(job->queries);
  auto options = jobs[0]->options;
  std::visit([&](auto& alternative) { alternative.deadline = deadline; }, options);
  const auto* pipeline = std::get_if<PipelineOptions>(&options);
  std::vector<Reply> replies = pipeline != nullptr
                                   ? reader_.ask_as_pipeline(queries, *pipeline)
                                   : reader_.ask_many(queries, std::get<AskOptions>(options));
  for (auto next = replies.begin(); const auto& job : jobs) {
    while (job->replies.size() < job->queries.size()) job->replies.push_back(std::move(*next++));
  }
}

}  // namespace quoth::server
