// How the reader's and the retriever's outputs become a score.
#pragma once

#include <string>

#include "base/json.h"

namespace quoth {

// All that a span's score depends on.
struct ScoreFeatures {
  // Start times end probability, of the span and of "no answer" in its window.
  double log_span = 0;
  double log_null = 0;
  // Each passage that is read is another chance of a false answer.
  double log_passage_count = 0;
  // How far its passage's retrieval score is below the best; 0 if passages were not ranked.
  double retrieval_gap = 0;
};

// score = sigmoid(span_weight * log_span + null_weight * log_null + bias
//                 - threshold_growth * log_passage_count - retrieval_weight * retrieval_gap).
// On one passage, the defaults answer when the span is likelier than no answer, as the papers do.
struct Calibration {
  double span_weight = 1;
  double null_weight = -1;
  double bias = 0;
  double threshold_growth = 0.1;
  double retrieval_weight = 1;
  double threshold = 0.5;
  // The data that the above were fitted to; empty if they never were.
  std::string fitted_on = {};
  // Not stored. Set for a model whose p(no answer) means nothing, which 1 - p(span) then replaces.
  bool span_only = false;

  [[nodiscard]] bool is_fitted() const { return !fitted_on.empty(); }
  // Raw log odds are overconfident, so an unfitted model's are compressed to a score below 0.9.
  [[nodiscard]] double compute_score(const ScoreFeatures& features) const;
};

void to_json(Json& json, const Calibration& calibration);
void from_json(const Json& json, Calibration& calibration);

// Checks every value. `name` says where it came from, for errors.
Calibration parse_calibration(const Json& json, const std::string& name);

}  // namespace quoth
