#include "pipeline/pipeline.h"

#include <ranges>

#include "pipeline/locate.h"
#include "reader/span_boundaries.h"
#include "retrieval/document_retriever.h"

namespace quoth {
namespace {

std::vector<PassageInput> make_passage_inputs(std::span<const Candidate> candidates) {
  const auto get_score = [](const Candidate& candidate) {
    return candidate.scores.value_or(RetrievalScores()).combined;
  };
  std::vector<PassageInput> inputs;
  inputs.reserve(candidates.size());
  for (const Candidate& candidate : candidates) {
    inputs.push_back({candidate.text, format_heading_prefix(*candidate.headings),
                      get_score(candidates.front()) - get_score(candidate)});
  }
  return inputs;
}

}  // namespace

std::vector<QueryResult> Pipeline::answer_queries(std::span<const Query> queries,
                                                  const AskOptions& options) const {
  check_options(options);
  std::vector<std::span<const Document>> collections(queries.size());
  std::ranges::transform(queries, collections.begin(), &Query::documents);
  std::vector<RetrieverPointer> retrievers = create_document_retrievers(collections, reader_.pool);
  for (auto [query, retriever] : std::views::zip(queries, retrievers)) {
    if (query.index != nullptr) retriever = query.index->retriever_;
  }
  return answer_in_batches(queries, [&](std::size_t first, std::size_t count) {
    return answer_batch(queries.subspan(first, count), std::span(retrievers).subspan(first, count),
                        options);
  });
}

std::vector<QueryResult> Pipeline::answer_batch(std::span<const Query> queries,
                                                std::span<RetrieverPointer> retrievers,
                                                const AskOptions& options) const {
  const RetrievalOptions retrieval_options{
      .max_count = static_cast<std::size_t>(options.passages.value_or(kDefaultPassageCount)),
      .always_rank = options.screen_passages > 0,
      .deadline = options.deadline};
  std::vector<QueryResult> results(queries.size());
  std::vector<Retrieval> retrievals(queries.size());
  std::vector<ReadRequest> requests(queries.size());
  reader_.pool.for_each(queries.size(), [&](std::size_t i) {
    check_deadline(options.deadline);
    // Releasing it frees the embeddings of documents that no later query needs.
    const RetrieverPointer retriever = std::move(retrievers[i]);
    try {
      requests[i].question = reader_.encoder.encode_question(queries[i].question);
      requests[i].expects_clause = expects_clause(queries[i].question);
      retrievals[i] = retriever->retrieve(queries[i].question, retrieval_options);
    } catch (const Timeout&) {
      throw;
    } catch (const Error& error) {
      results[i] = std::unexpected(QueryError(error));
    }
  });
  screener_.screen_candidates(queries, retrievals, options);
  for (auto [request, retrieval] : std::views::zip(requests, retrievals))
    request.passages = make_passage_inputs(retrieval.candidates);

  const std::vector<std::vector<SpanHit>> all_hits = reader_.read(requests, options);
  for (auto [scored, retrieval, hits] : std::views::zip(results, retrievals, all_hits)) {
    if (!scored) continue;
    Result& result = scored->result;
    result.passages_read = retrieval.candidates.size();
    result.passages_total = retrieval.total_passage_count;
    result.warnings = std::move(retrieval.warnings);
    if (hits.empty()) continue;
    scored->features = hits.front().features;
    result.candidates = locate_hits(hits, retrieval.candidates);
    result.abstained = !reader_.accepts_score(hits.front().score, options);
    if (!result.abstained) static_cast<Span&>(result) = result.candidates.front();
  }
  return results;
}

}  // namespace quoth
