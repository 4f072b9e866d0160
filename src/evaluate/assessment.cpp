#include "evaluate/assessment.h"

#include <unordered_map>

#include "evaluate/controls.h"
#include "evaluate/metrics.h"
#include "pipeline/pipeline.h"

namespace quoth {
namespace {

std::vector<std::size_t> assign_groups(std::span<const Example> examples) {
  using GetKey = std::string_view (*)(const Example&);
  std::vector<std::size_t> groups(examples.size());
  for (const GetKey get_key : std::initializer_list<GetKey>{
           [](const Example& example) -> std::string_view { return example.collection; },
           [](const Example& example) -> std::string_view { return example.title; },
           [](const Example& example) -> std::string_view { return *example.context; },
           [](const Example& example) -> std::string_view { return example.question; }}) {
    std::unordered_map<std::string_view, std::size_t> indices;
    for (std::size_t i = 0; i < examples.size(); ++i)
      groups[i] = indices.try_emplace(get_key(examples[i]), indices.size()).first->second;
    if (indices.size() >= kFoldCount) break;
  }
  return groups;
}

}  // namespace

std::vector<Outcome> collect_outcomes(const PassageReader& reader, std::span<const Example> given,
                                      const QueryTarget& target, const Deadline& deadline) {
  std::vector<Example> examples(given.begin(), given.end());
  std::ranges::move(make_control_questions(given), std::back_inserter(examples));
  const std::vector<QueryResult> results =
      Pipeline(reader).answer_queries(ExampleQueries(examples, target).get_queries(),
                                      {.always_answer = true, .deadline = deadline});
  const std::vector<std::size_t> groups = assign_groups(examples);
  std::vector<Outcome> outcomes;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    if (!results[i]) fail("{}: {}", examples[i].name(), results[i].error().message);
    const std::string& span = results[i]->result.answer;
    outcomes.push_back({span, results[i]->features, is_correct_span(span, examples[i]),
                        score_prediction(span, examples[i]).f1,
                        score_prediction("", examples[i]).f1, groups[i], i >= given.size()});
  }
  return outcomes;
}

Assessment assess_model(const PassageReader& reader, std::span<const Example> examples,
                        const std::optional<std::string>& data_name) {
  const std::vector<Outcome> outcomes = collect_outcomes(reader, examples);
  std::vector<std::string> best_spans(examples.size());
  std::ranges::transform(std::span(outcomes).first(examples.size()), best_spans.begin(),
                         &Outcome::span);
  const auto compute_scores = [&](const Calibration& calibration) {
    std::vector<std::string> predictions = best_spans;
    double correct_count = 0;
    for (std::size_t i = 0; i < examples.size(); ++i) {
      if (outcomes[i].compute_score(calibration) < calibration.threshold) predictions[i].clear();
      correct_count += predictions[i].empty() != is_answerable(examples[i]) ? 1 : 0;
    }
    OrderedJson scores = compute_official_scores(examples, predictions);
    scores["answerability_accuracy"] = 100 * correct_count / static_cast<double>(examples.size());
    return scores;
  };

  const std::optional<Calibration> fitted =
      data_name ? fit_calibration(outcomes, {reader.calibration, *data_name}) : std::nullopt;
  Assessment assessment{fitted.value_or(reader.calibration), fitted.has_value(), {}};
  assessment.scores = compute_scores(assessment.calibration);
  assessment.scores["uncalibrated_f1"] = compute_scores(Calibration())["f1"];
  const OrderedJson forced = compute_official_scores(examples, best_spans);
  if (forced.contains("HasAns_f1"))
    assessment.scores["always_answer_HasAns_f1"] = forced["HasAns_f1"];
  return assessment;
}

}  // namespace quoth
