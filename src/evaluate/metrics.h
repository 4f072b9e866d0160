// Exact match and F1, as SQuAD 2.0's official scorer defines them.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/json.h"
#include "datasets/example.h"

namespace quoth {

// Each from 0 to 1, against the best-matching reference. An empty prediction means "no answer".
struct MatchScores {
  double exact = 0;
  double f1 = 0;
};

MatchScores score_prediction(std::string_view prediction, const Example& example);
bool is_answerable(const Example& example);
// What a score estimates the chance of: an F1 of at least 0.5, on a question that has an answer.
bool is_correct_span(std::string_view span, const Example& example);

// Percentages. Accuracy counts correct spans and correct abstentions; precision is the correct
// fraction of the answers given, and recall that of the answerable questions.
OrderedJson compute_accuracy_scores(std::span<const Example> examples,
                                    std::span<const std::string> predictions);

// The official scorer's keys and figures. There is one prediction for each example.
OrderedJson compute_official_scores(std::span<const Example> examples,
                                    std::span<const std::string> predictions);

}  // namespace quoth
