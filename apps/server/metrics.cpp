#include "server/metrics.h"

#include <fmt/format.h>

namespace quoth::server {

void Metrics::count_request(const std::string& route, int status) {
  const std::scoped_lock lock(mutex_);
  ++request_counts_[{route, status}];
}

void Metrics::count_work(std::size_t questions, double seconds) {
  const std::scoped_lock lock(mutex_);
  question_count_ += questions;
  ++observation_count_;
  total_seconds_ += seconds;
  for (std::size_t i = 0; i < kBucketBounds.size(); ++i)
    bucket_counts_[i] += seconds <= kBucketBounds[i] ? 1 : 0;
}

std::string Metrics::format_text(std::size_t waiting_count) const {
  const std::scoped_lock lock(mutex_);
  const auto format_header = [](const char* name, const char* type, const char* help) {
    return fmt::format("# HELP quoth_{0} {1}\n# TYPE quoth_{0} {2}\n", name, help, type);
  };
  std::string text = format_header("requests_total", "counter", "Requests, by route and status.");
  for (const auto& [key, count] : request_counts_)
    text += fmt::format("quoth_requests_total{{route=\"{}\",status=\"{}\"}} {}\n", key.first,
                        key.second, count);
  text += format_header("questions_total", "counter", "Questions read.") +
          fmt::format("quoth_questions_total {}\n", question_count_);
  text += format_header("waiting_requests", "gauge", "Requests in the queues.") +
          fmt::format("quoth_waiting_requests {}\n", waiting_count);
  text += format_header("work_seconds", "histogram",
                        "From a request's arrival until its work is done.");
  for (std::size_t i = 0; i < kBucketBounds.size(); ++i)
    text += fmt::format("quoth_work_seconds_bucket{{le=\"{}\"}} {}\n", kBucketBounds[i],
                        bucket_counts_[i]);
  return text + fmt::format(
                    "quoth_work_seconds_bucket{{le=\"+Inf\"}} {0}\nquoth_work_seconds_sum "
                    "{1}\nquoth_work_seconds_count {0}\n",
                    observation_count_, total_seconds_);
}

}  // namespace quoth::server
