// The report's list of wrong answers, each marked in its passage.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "datasets/example.h"
#include "evaluate/calibration_metrics.h"

namespace quoth {

struct Prediction {
  // Empty for no answer.
  std::string text;
  // Where it is in the context. A file of predictions does not say.
  std::optional<std::size_t> byte_start = std::nullopt;
  // The model's best span, given or not.
  std::optional<ScoredPrediction> best_span = std::nullopt;
};

// Markup, grouped by the kind of mistake.
std::string render_error_list(std::span<const Example> examples,
                              std::span<const Prediction> predictions);

}  // namespace quoth
