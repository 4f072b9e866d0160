// One request's work, which may outlive its request handler.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <future>
#include <variant>

#include "base/json.h"
#include "quoth/reader.h"

namespace quoth::server {

struct Job {
  // What the queries point into.
  Json body;
  std::deque<std::vector<Document>> documents;

  std::vector<Query> queries;
  std::variant<AskOptions, PipelineOptions> options;
  // If set, it runs instead of the queries.
  std::function<void(const Deadline&)> task;
  // The estimated number of bytes of text to read.
  std::size_t cost = 0;
  std::chrono::steady_clock::time_point deadline;
  // Set when no client is waiting for the result any more.
  std::atomic<bool> is_abandoned = false;

  std::vector<Reply> replies;
  std::promise<void> done;
};

}  // namespace quoth::server
