// Ranks the passages of an index: exact BM25, and embeddings by sign bits and then rescoring.
#pragma once

#include <vector>

#include "retrieval/passage_store.h"
#include "retrieval/retriever.h"

namespace quoth {

struct RankedPassage {
  std::int64_t id;
  std::uint64_t text_hash;
  RetrievalScores scores;
};

// Must precede rank_passages, once for each connection.
void register_search_functions(Database& database);

// Best first. It includes identical passages, and many more than `options.max_count` distinct ones
// if there are that many. If `options` needs no ranking, only BM25 is computed.
std::vector<RankedPassage> rank_passages(Database& database, const Sketches& sketches,
                                         std::string_view question,
                                         const RetrievalOptions& options);

}  // namespace quoth
