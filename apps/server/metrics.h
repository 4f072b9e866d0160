// Prometheus metrics. They contain no text from any request.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

namespace quoth::server {

class Metrics {
 public:
  // `route` is one of the server's own names, never the requested path.
  void count_request(const std::string& route, int status);
  void count_work(std::size_t questions, double seconds);
  [[nodiscard]] std::string format_text(std::size_t waiting_count) const;

 private:
  static constexpr std::array kBucketBounds = {0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0};

  mutable std::mutex mutex_;
  std::map<std::pair<std::string, int>, std::uint64_t> request_counts_;
  std::uint64_t question_count_ = 0;
  std::array<std::uint64_t, kBucketBounds.size()> bucket_counts_{};
  std::uint64_t observation_count_ = 0;
  double total_seconds_ = 0;
};

}  // namespace quoth::server
