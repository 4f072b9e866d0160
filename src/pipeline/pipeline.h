// Retrieve, read and score: the one path from a question to a result, for every interface.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "pipeline/query_result.h"
#include "pipeline/screening.h"
#include "reader/passage_reader.h"
#include "retrieval/retriever.h"

namespace quoth {

// Safe to share between threads.
class Pipeline {
 public:
  // What `reader` refers to must outlive it.
  explicit Pipeline(const PassageReader& reader) : reader_(reader), screener_(reader.pool) {}

  // One for each query. Only invalid options and a passed deadline throw.
  [[nodiscard]] std::vector<QueryResult> answer_queries(std::span<const Query> queries,
                                                        const AskOptions& options) const;

 private:
  using RetrieverPointer = std::shared_ptr<const Retriever>;

  [[nodiscard]] std::vector<QueryResult> answer_batch(std::span<const Query> queries,
                                                      std::span<RetrieverPointer> retrievers,
                                                      const AskOptions& options) const;

  PassageReader reader_;
  Screener screener_;
};

}  // namespace quoth
