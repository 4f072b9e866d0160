// How far scores can be trusted: whether they match how often answers are right.
#pragma once

#include <span>
#include <vector>

#include "base/chart.h"
#include "base/json.h"

namespace quoth {

// A question's best span.
struct ScoredPrediction {
  double score;
  bool is_correct;
  bool is_answered;
};

// For each tenth of the range of scores that has guesses: their mean score, and the share right.
std::vector<ChartPoint> compute_reliability(std::span<const ScoredPrediction> best_spans);
// As the threshold falls: the share of questions answered, and the share of those that are right.
std::vector<ChartPoint> compute_precision_by_coverage(std::span<const ScoredPrediction> best_spans);

// Of the answered questions, and of all: calibration error, Brier scores and AUROC.
OrderedJson compute_calibration_metrics(std::span<const ScoredPrediction> best_spans);

}  // namespace quoth
