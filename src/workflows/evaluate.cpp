#include "workflows/evaluate.h"

#include <ranges>
#include <set>

#include "evaluate/metrics.h"
#include "evaluate/output_files.h"
#include "evaluate/perturbations.h"
#include "evaluate/predictions.h"
#include "evaluate/report.h"
#include "reader/options.h"
#include "text/question.h"

namespace quoth {
namespace {

std::vector<Example> load_examples(const EvaluateRequest& request) {
  if (request.against != "context" && request.against != "article" &&
      request.against != "other-article") {
    fail<UsageError>("against must be context, article or other-article, not \"{}\"",
                     request.against);
  }
  std::vector<Example> examples =
      read_evaluation_examples(request.data, request.source.get_contexts());
  if (request.against == "article") examples = pair_with_own_article(examples);
  if (request.against == "other-article") examples = pair_with_other_article(examples);
  for (Example& example : examples) {
    if (request.casual) example.question = make_casual_question(example.question);
  }
  return examples;
}

std::vector<Prediction> make_predictions(std::span<const Example> examples,
                                         const EvaluateRequest& request,
                                         const WarningHandler& warn) {
  std::vector<Prediction> predictions;
  if (request.predictions) {
    for (std::string& text : read_predictions(*request.predictions, examples))
      predictions.push_back({std::move(text)});
    return predictions;
  }
  const QuestionSource source(request.source, request.reader.threads, warn);
  const ExampleQueries queries(examples, source.get_target());
  std::vector<Reply> replies = Reader(request.reader).ask_many(queries.get_queries(), request.ask);
  std::set<std::string> warnings;
  for (auto [example, reply] : std::views::zip(examples, replies)) {
    if (reply.error) fail("{}, {}: {}", request.data, example.name(), *reply.error);
    Result& result = reply.result;
    warnings.insert_range(result.warnings);
    Prediction& prediction = predictions.emplace_back(std::move(result.answer));
    if (source.get_target().uses_contexts()) prediction.byte_start = result.byte_start;
    if (result.candidates.empty()) continue;
    const Span& best = result.candidates.front();
    prediction.best_span = {best.score, is_correct_span(best.answer, example), !result.abstained};
  }
  std::ranges::for_each(warnings, warn);
  return predictions;
}

// File names only, since a report is made to be passed on.
std::string format_title(const EvaluateRequest& request) {
  const auto get_name = [](const std::string& path) {
    return (std::filesystem::absolute(path) / "")
        .lexically_normal()
        .parent_path()
        .filename()
        .string();
  };
  return fmt::format("{} on {}", get_name(request.predictions.value_or(request.reader.model)),
                     get_name(request.data));
}

}  // namespace

OrderedJson run_evaluation(const EvaluateRequest& request, const WarningHandler& warn) {
  check_options(request.ask);
  const std::vector<Example> examples = load_examples(request);
  std::optional<EvaluationOutput> output;
  if (request.output_directory) output.emplace(*request.output_directory, request.predictions);
  const std::vector<Prediction> predictions = make_predictions(examples, request, warn);
  const auto texts =
      predictions | std::views::transform(&Prediction::text) | std::ranges::to<std::vector>();
  if (output) {
    output->write(format_predictions(examples, texts),
                  render_report_page(format_title(request), examples, predictions));
  }
  OrderedJson scores = compute_official_scores(examples, texts);
  if (request.source.get_contexts() == Contexts::required) return scores;
  scores.update(compute_accuracy_scores(examples, texts));
  std::vector<ScoredPrediction> best_spans;
  for (const Prediction& prediction : predictions) {
    if (prediction.best_span) best_spans.push_back(*prediction.best_span);
  }
  if (!best_spans.empty()) {
    scores["calibration_error"] =
        compute_calibration_metrics(best_spans)["answered"]["calibration_error"];
  }
  return scores;
}

}  // namespace quoth
