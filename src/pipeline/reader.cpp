// The public Reader: a model, its threads, and the pipeline over them.
#include "quoth/reader.h"

#include "base/fail.h"
#include "pipeline/loaded_model.h"
#include "pipeline/pipeline.h"
#include "pipeline/transformers_pipeline.h"

namespace quoth {
namespace {

std::vector<Reply> convert_to_replies(std::vector<QueryResult> results) {
  std::vector<Reply> replies;
  replies.reserve(results.size());
  for (QueryResult& scored : results) {
    replies.push_back(scored ? Reply{std::move(scored->result), std::nullopt}
                             : Reply{{}, scored.error().message, scored.error().is_usage_error});
  }
  return replies;
}

}  // namespace

struct Reader::State {
  mutable ThreadPool pool;
  LoadedModel loaded;
  Pipeline pipeline{loaded.get_reader()};

  explicit State(const ReaderOptions& options) : pool(options.threads), loaded(options, pool) {}

  [[nodiscard]] Result answer_query(const Query& query, const AskOptions& options) const {
    QueryResult scored = std::move(pipeline.answer_queries({&query, 1}, options).front());
    if (scored) return std::move(scored->result);
    if (scored.error().is_usage_error) throw UsageError(scored.error().message);
    throw Error(scored.error().message);
  }
};

Reader::Reader(const ReaderOptions& options) : state_(std::make_shared<State>(options)) {}

bool Reader::calibrated() const { return state_->loaded.get_model().calibration.is_fitted(); }

Result Reader::ask(std::string_view question, std::string_view context,
                   const AskOptions& options) const {
  const Document document{context, {}};
  return ask(question, std::span(&document, 1), options);
}

Result Reader::ask(std::string_view question, std::span<const Document> documents,
                   const AskOptions& options) const {
  return state_->answer_query({question, documents}, options);
}

Result Reader::ask(std::string_view question, const Index& index, const AskOptions& options) const {
  return state_->answer_query({question, {}, &index}, options);
}

std::vector<Reply> Reader::ask_many(std::span<const Query> queries,
                                    const AskOptions& options) const {
  return convert_to_replies(state_->pipeline.answer_queries(queries, options));
}

std::vector<Reply> Reader::ask_as_pipeline(std::span<const Query> queries,
                                           const PipelineOptions& options) const {
  return convert_to_replies(answer_in_batches(queries, [&](std::size_t first, std::size_t count) {
    return answer_as_transformers(state_->loaded.get_reader(), queries.subspan(first, count),
                                  options);
  }));
}

}  // namespace quoth
