// Fits scores and the threshold to labelled questions.
#pragma once

#include <optional>
#include <span>

#include "evaluate/calibration_metrics.h"
#include "store/calibration.h"

namespace quoth {

// Of correct answers, and of incorrect ones.
constexpr std::size_t kMinClassCount = 20;
constexpr std::size_t kFoldCount = 5;

// One question's best span, and the F1 of giving it or of abstaining.
struct Outcome {
  // Empty, with no features, if there was no text to read.
  std::string span;
  ScoreFeatures features;
  bool is_correct;
  double f1_if_answered;
  double f1_if_abstained;
  // Questions of one group, such as an article, are never on both sides of a cross-validation.
  std::size_t group;
  // A control question is fitted to, but not counted or reported.
  bool is_control = false;

  [[nodiscard]] double compute_score(const Calibration& calibration) const {
    return span.empty() ? 0 : calibration.compute_score(features);
  }
};

struct FitOptions {
  // The passage count's and the retriever's weights stay near these, unless the data says more.
  Calibration initial;
  // Recorded as `fitted_on`.
  std::string data_name;
  // The threshold answers most while keeping this precision, and is 1 if none does. Without it,
  // the threshold gives the best mean F1.
  std::optional<double> target_precision = std::nullopt;
};

// Scores estimate the probability of a correct answer. Returns nullopt if correct or incorrect
// answers are too few, or the model is no more confident of the correct ones.
std::optional<Calibration> fit_calibration(std::span<const Outcome> outcomes,
                                           const FitOptions& options);

// Each outcome under a fit to the other four fifths. Empty if one of those fits fails.
std::vector<ScoredPrediction> cross_validate(std::span<const Outcome> outcomes,
                                             const FitOptions& options);

}  // namespace quoth
