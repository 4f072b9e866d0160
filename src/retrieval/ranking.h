// The hybrid ranking that documents in memory and indexes share.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "retrieval/retriever.h"

namespace quoth {

// The indices of the `count` highest scores, best first. Ties go to the lower index. Given
// `get_key`, only the best of the indices with equal keys is selected.
std::vector<std::size_t> select_top_k_indices(
    std::span<const float> scores, std::size_t count,
    const std::function<std::uint64_t(std::size_t)>& get_key = {});

// What both scores see: the heading path, then the passage.
std::string format_search_text(const HeadingPath& headings, std::string_view text);

// BM25's passage length: the bytes that are not white space.
std::uint32_t measure_length(std::string_view search_text);

// One occurrence count of a term.
struct Posting {
  std::uint32_t passage_index;
  std::uint32_t frequency;
};

// Each passage's BM25 divided by the best. `postings` has one list for each term of the question.
std::vector<float> compute_lexical_scores(std::span<const std::vector<Posting>> postings,
                                          std::span<const std::uint32_t> lengths);

// The embeddings are English, and would add only noise to BM25 in another language. So their weight
// falls with the vocabulary coverage of the question and of its best lexical matches.
float choose_embedding_weight(std::string_view question, std::span<const float> lexical_scores,
                              const std::function<std::string(std::size_t)>& get_text);

inline RetrievalScores combine_scores(float lexical, float embedding, float embedding_weight) {
  return {lexical, embedding, (embedding_weight * embedding) + ((1 - embedding_weight) * lexical)};
}

}  // namespace quoth
