#include "evaluate/calibration.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace quoth {
namespace {

// In the order of get_inputs.
constexpr std::array kWeights = {&Calibration::span_weight, &Calibration::null_weight,
                                 &Calibration::bias, &Calibration::threshold_growth,
                                 &Calibration::retrieval_weight};
constexpr std::size_t kWeightCount = kWeights.size();
using Vector = std::array<double, kWeightCount>;
using Matrix = std::array<Vector, kWeightCount>;

// A likelier span, or a better passage, must not score lower, or candidates would rank backwards.
constexpr Vector kMinWeights = {0.01, -1e3, -1e3, 0, 0};
constexpr Vector kMaxWeights = {1e3, 1e3, 1e3, 2, 1e3};

Vector get_inputs(const ScoreFeatures& features) {
  return {features.log_span, features.log_null, 1, -features.log_passage_count,
          -features.retrieval_gap};
}

// Gauss-Jordan elimination; the matrix is positive definite, so it needs no pivoting.
Vector solve_linear_system(Matrix matrix, Vector target) {
  for (std::size_t pivot = 0; pivot < kWeightCount; ++pivot) {
    for (std::size_t row = 0; row < kWeightCount; ++row) {
      if (row == pivot) continue;
      const double factor = matrix[row][pivot] / matrix[pivot][pivot];
      for (std::size_t column = 0; column < kWeightCount; ++column)
        matrix[row][column] -= factor * matrix[pivot][column];
      target[row] -= factor * target[pivot];
    }
  }
  for (std::size_t i = 0; i < kWeightCount; ++i) target[i] /= matrix[i][i];
  return target;
}

// Logistic regression by Newton's method, with an L2 penalty for leaving `prior`.
Vector fit_logistic_regression(std::span<const Outcome> outcomes, const Vector& prior,
                               const Vector& penalties) {
  Vector weights = prior;
  for (int iteration = 0; iteration < 25; ++iteration) {
    Vector gradient{};
    Matrix hessian{};
    for (std::size_t i = 0; i < kWeightCount; ++i) {
      gradient[i] = penalties[i] * (weights[i] - prior[i]);
      hessian[i][i] = penalties[i];
    }
    for (const Outcome& outcome : outcomes) {
      if (outcome.span.empty()) continue;
      const Vector inputs = get_inputs(outcome.features);
      const double log_odds = std::inner_product(inputs.begin(), inputs.end(), weights.begin(), 0.);
      const double score = 1 / (1 + std::exp(-log_odds));
      for (std::size_t i = 0; i < kWeightCount; ++i) {
        gradient[i] += (score - (outcome.is_correct ? 1 : 0)) * inputs[i];
        for (std::size_t j = 0; j < kWeightCount; ++j)
          hessian[i][j] += score * (1 - score) * inputs[i] * inputs[j];
      }
    }
    const Vector step = solve_linear_system(hessian, gradient);
    for (std::size_t i = 0; i < kWeightCount; ++i) weights[i] -= step[i];
  }
  return weights;
}

// A weight that leaves its range is pinned to the bound, and the others are fitted again.
Vector fit_weights(std::span<const Outcome> outcomes, const Calibration& initial) {
  constexpr double kPinningPenalty = 1e12;
  Vector prior = {0, 0, 0, initial.threshold_growth, initial.retrieval_weight};
  // Where every question reads as many passages, the bias and not their count takes the offset.
  Vector penalties = {1, 1, 1, 100, 0.1};
  for (;;) {
    Vector weights = fit_logistic_regression(outcomes, prior, penalties);
    bool is_feasible = true;
    for (std::size_t i = 0; i < kWeightCount; ++i) {
      const double bounded = std::clamp(weights[i], kMinWeights[i], kMaxWeights[i]);
      if (penalties[i] == kPinningPenalty) {
        weights[i] = prior[i];
      } else if (bounded != weights[i]) {
        prior[i] = bounded;
        penalties[i] = kPinningPenalty;
        is_feasible = false;
      }
    }
    if (is_feasible) return weights;
  }
}

// Answering a question gains its F1, or, given a precision, its correctness less that precision.
double select_threshold(std::span<const Outcome> outcomes, const Calibration& calibration,
                        std::optional<double> precision) {
  std::vector<std::pair<double, double>> gains;
  for (const Outcome& outcome : outcomes) {
    gains.emplace_back(outcome.compute_score(calibration),
                       precision ? (outcome.is_correct ? 1 : 0) - *precision
                                 : outcome.f1_if_answered - outcome.f1_if_abstained);
  }
  std::ranges::sort(gains, std::greater());
  double threshold = precision ? 1 : Calibration().threshold;
  double gain = 0;
  double best_gain = 0;
  for (std::size_t i = 0; i < gains.size(); ++i) {
    gain += gains[i].second;
    const double next_score = i + 1 < gains.size() ? gains[i + 1].first : 0;
    // A few correct answers at the top are too small a sample to show a precision.
    const bool is_better =
        precision ? gain >= -1e-9 && i + 1 >= kMinClassCount / 2 : gain > best_gain;
    if (is_better && next_score < gains[i].first) {
      best_gain = gain;
      threshold = (gains[i].first + next_score) / 2;
    }
  }
  return threshold;
}

}  // namespace

std::optional<Calibration> fit_calibration(std::span<const Outcome> outcomes,
                                           const FitOptions& options) {
  const std::size_t correct_count = std::ranges::count(outcomes, true, &Outcome::is_correct);
  const std::size_t question_count = std::ranges::count(outcomes, false, &Outcome::is_control);
  if (std::min(correct_count, question_count - correct_count) < kMinClassCount) return std::nullopt;
  Calibration calibration{.fitted_on = options.data_name};
  const Vector weights = fit_weights(outcomes, options.initial);
  if (!std::ranges::all_of(weights, [](double weight) { return std::isfinite(weight); }))
    return std::nullopt;
  for (std::size_t i = 0; i < kWeightCount; ++i) calibration.*kWeights[i] = weights[i];
  // In some models the two probabilities move together, and either can stand for both.
  if (calibration.span_weight == kMinWeights[0] && calibration.null_weight >= 0)
    return std::nullopt;
  calibration.threshold = select_threshold(outcomes, calibration, options.target_precision);
  return calibration;
}

std::vector<ScoredPrediction> cross_validate(std::span<const Outcome> outcomes,
                                             const FitOptions& options) {
  std::vector<ScoredPrediction> predictions;
  for (std::size_t fold = 0; fold < kFoldCount; ++fold) {
    const auto is_held_out = [&](const Outcome& outcome) {
      return outcome.group % kFoldCount == fold;
    };
    std::vector<Outcome> training_outcomes;
    std::ranges::remove_copy_if(outcomes, std::back_inserter(training_outcomes), is_held_out);
    const std::optional<Calibration> fitted = fit_calibration(training_outcomes, options);
    if (!fitted) return {};
    for (const Outcome& outcome : outcomes) {
      const double score = outcome.compute_score(*fitted);
      if (is_held_out(outcome) && !outcome.is_control)
        predictions.push_back({score, outcome.is_correct, score >= fitted->threshold});
    }
  }
  return predictions;
}

}  // namespace quoth
