// The outcome of one query among many.
#pragma once

#include <expected>
#include <span>
#include <string>
#include <vector>

#include "quoth/reader.h"
#include "store/calibration.h"

namespace quoth {

struct QueryError {
  std::string message;
  bool is_usage_error;

  explicit QueryError(const Error& error)
      : message(error.what()), is_usage_error(dynamic_cast<const UsageError*>(&error) != nullptr) {}
};

struct ScoredResult {
  Result result;
  // Of the best candidate, if there is one. Calibration fits to these.
  ScoreFeatures features = {};
};

using QueryResult = std::expected<ScoredResult, QueryError>;

// Enough of the first queries to keep every core busy, and few enough to take little memory.
std::size_t get_batch_size(std::span<const Query> queries);

// Concatenates answer_batch(first index, count) over all the queries.
template <class AnswerBatch>
std::vector<QueryResult> answer_in_batches(std::span<const Query> queries,
                                           const AnswerBatch& answer_batch) {
  std::vector<QueryResult> results;
  results.reserve(queries.size());
  while (results.size() < queries.size()) {
    const std::size_t first = results.size();
    for (QueryResult& result : answer_batch(first, get_batch_size(queries.subspan(first))))
      results.push_back(std::move(result));
  }
  return results;
}

}  // namespace quoth
