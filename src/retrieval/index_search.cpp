#include "retrieval/index_search.h"

#include <sqlite3.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>
#include <unordered_map>

#include "retrieval/ranking.h"
#include "retrieval/terms.h"

namespace quoth {
namespace {

// How many passages beyond those requested are rescored. A smaller index is ranked exactly.
constexpr std::size_t kRescoreCount = 1024;
// Identical passages differ only in their headings, so only the best few are rescored.
constexpr int kMaxRescoredCopies = 4;

// FTS5's bm25() looks up each match's length, and cannot be combined with other scores. This reads
// the posting lists instead, which is fast enough never to truncate one.
struct PostingCollector {
  static constexpr const char* kPointerType = "quoth_posting_collector";

  std::span<const std::int64_t> ids;
  std::vector<std::vector<Posting>> postings = {};

  static void collect(const Fts5ExtensionApi* api, Fts5Context* match, sqlite3_context* result,
                      int argument_count, sqlite3_value** arguments) {
    void* pointer =
        argument_count == 1 ? sqlite3_value_pointer(arguments[0], kPointerType) : nullptr;
    int status = pointer == nullptr ? SQLITE_MISUSE : SQLITE_OK;
    for (int phrase = 0; phrase < api->xPhraseCount(match) && status == SQLITE_OK; ++phrase) {
      static_cast<PostingCollector*>(pointer)->postings.emplace_back();
      status = api->xQueryPhrase(match, phrase, pointer, append_posting);
    }
    if (status != SQLITE_OK) sqlite3_result_error_code(result, status);
  }

  static int append_posting(const Fts5ExtensionApi* api, Fts5Context* match, void* pointer) {
    auto& [ids, postings] = *static_cast<PostingCollector*>(pointer);
    const std::int64_t id = api->xRowid(match);
    if (id < ids.front() || id > ids.back()) return SQLITE_CORRUPT;
    // Ids are consecutive except where passages were deleted.
    const std::size_t previous = postings.back().empty() ? 0 : postings.back().back().passage_index;
    std::size_t index = previous + (id - ids[previous]);
    if (index >= ids.size() || ids[index] != id)
      index = std::ranges::lower_bound(ids, id) - ids.begin();
    if (ids[index] != id) return SQLITE_CORRUPT;

    Fts5PhraseIter occurrence;
    int column = -1;
    int offset = 0;
    const int status = api->xPhraseFirst(match, 0, &occurrence, &column, &offset);
    std::uint32_t frequency = 0;
    for (; status == SQLITE_OK && column >= 0; ++frequency)
      api->xPhraseNext(match, &occurrence, &column, &offset);
    postings.back().push_back({static_cast<std::uint32_t>(index), frequency});
    return status;
  }
};

std::vector<float> score_lexically(Database& database, const Sketches& sketches,
                                   std::string_view question) {
  // A quoted word holds only letters and digits, so nothing in a question is query syntax.
  std::string query;
  for (const QueryTerm& term : extract_query_terms(question))
    query.append(query.empty() ? "\"" : " OR \"").append(term.word).push_back('"');
  PostingCollector collector{sketches.ids};
  if (!query.empty()) {
    database.execute("SELECT collect_postings(terms, ?) FROM terms(?) LIMIT 1",
                     PointerParameter{&collector, PostingCollector::kPointerType}, query);
  }
  return compute_lexical_scores(collector.postings, sketches.lengths);
}

// Combined scores, with each cosine estimated from sign bits. The query's dimensions that are above
// their root mean square count twice.
std::vector<float> estimate_scores(const Embedding& query, const Sketches& sketches,
                                   std::span<const float> lexical, float embedding_weight) {
  const float sqrt_size = std::sqrt(static_cast<float>(kernels::kEmbeddingSize));
  kernels::SignBits double_weight{};
  float weight_sum = 0;
  float projection = 0;
  for (std::size_t i = 0; i < query.values.size(); ++i) {
    const float magnitude = std::abs(static_cast<float>(query.values[i])) * query.inverse_norm;
    const bool is_large = magnitude * sqrt_size > 1;
    double_weight[i / 64] |= std::uint64_t{is_large} << (i % 64);
    weight_sum += is_large ? 2 : 1;
    projection += is_large ? 2 * magnitude : magnitude;
  }
  // For normally distributed values, E[weight_sum - 2 distance] is the cosine divided by this.
  const float scale =
      projection == 0 ? 0 : std::sqrt(std::numbers::pi_v<float> / 2) / (sqrt_size * projection);
  std::vector<std::uint16_t> distances(lexical.size());
  kernels::compute_hamming_distances(get_sign_bits(query), double_weight, sketches.sign_bits,
                                     distances.data());
  std::vector<float> scores(lexical.size());
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const float cosine = scale * (weight_sum - (2 * static_cast<float>(distances[i])));
    scores[i] = combine_scores(lexical[i], cosine, embedding_weight).combined;
  }
  return scores;
}

// In id order, which is the order of ties and of the table.
std::vector<std::size_t> select_for_rescoring(std::span<const float> estimates,
                                              const Sketches& sketches, std::size_t count) {
  for (std::size_t depth = 2 * count;; depth *= 8) {
    std::vector<std::size_t> indices;
    std::unordered_map<std::uint64_t, int> copy_counts;
    for (const std::size_t i : select_top_k_indices(estimates, depth)) {
      if (++copy_counts[sketches.text_hashes[i]] <= kMaxRescoredCopies) indices.push_back(i);
      if (indices.size() == count) break;
    }
    if (indices.size() == count || depth >= estimates.size()) {
      std::ranges::sort(indices);
      return indices;
    }
  }
}

}  // namespace

void register_search_functions(Database& database) {
  fts5_api& api = database.get_fts5_api();
  database.check_status(
      api.xCreateFunction(&api, "collect_postings", nullptr, PostingCollector::collect, nullptr));
}

std::vector<RankedPassage> rank_passages(Database& database, const Sketches& sketches,
                                         std::string_view question,
                                         const RetrievalOptions& options) {
  const std::size_t passage_count = sketches.ids.size();
  if (passage_count == 0) return {};
  const std::vector<float> lexical = score_lexically(database, sketches, question);
  std::vector<RankedPassage> ranked;
  std::vector<float> combined;
  const auto add_passage = [&](std::size_t i, float cosine, float weight) {
    ranked.push_back(
        {sketches.ids[i], sketches.text_hashes[i], combine_scores(lexical[i], cosine, weight)});
    combined.push_back(ranked.back().scores.combined);
  };
  if (options.needs_ranking(passage_count)) {
    const float weight = choose_embedding_weight(question, lexical, [&](std::size_t i) {
      return fetch_passage(database, sketches.ids[i]).text;
    });
    const Embedding query = embed_text(question);
    const std::size_t count = kRescoreCount + (kMaxRescoredCopies * options.max_count);
    const std::vector<std::size_t> indices =
        passage_count <= count
            ? std::ranges::to<std::vector>(std::views::iota(0UZ, passage_count))
            : select_for_rescoring(estimate_scores(query, sketches, lexical, weight), sketches,
                                   count);
    for (const std::size_t i : indices)
      add_passage(i, compute_cosine(query, fetch_embedding(database, sketches.ids[i])), weight);
  } else {
    for (std::size_t i = 0; i < passage_count; ++i) add_passage(i, 0, 0);
  }
  std::vector<RankedPassage> sorted;
  for (const std::size_t i : select_top_k_indices(combined, combined.size()))
    sorted.push_back(ranked[i]);
  return sorted;
}

}  // namespace quoth
