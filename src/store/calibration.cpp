#include "store/calibration.h"

#include <algorithm>
#include <cmath>

#include "base/settings.h"

namespace quoth {
namespace {

// Monotonic, and keeps the sign. Where large odds saturate, the retriever decides the ranking.
double compress_log_odds(double log_odds) {
  constexpr double kTemperature = 4;
  constexpr double kMaxLogOdds = 2.19;
  const double scaled = log_odds / kTemperature;
  return scaled <= 0 ? scaled : kMaxLogOdds * std::tanh(scaled / kMaxLogOdds);
}

}  // namespace

QUOTH_DEFINE_SETTINGS(Calibration, span_weight, null_weight, bias, threshold_growth,
                      retrieval_weight, threshold, fitted_on)

double Calibration::compute_score(const ScoreFeatures& features) const {
  const double log_null =
      span_only ? std::log(std::max(1e-9, -std::expm1(features.log_span))) : features.log_null;
  const double reader_log_odds =
      (span_weight * features.log_span) + (null_weight * log_null) + bias;
  const double log_odds = (is_fitted() ? reader_log_odds : compress_log_odds(reader_log_odds)) -
                          (threshold_growth * features.log_passage_count) -
                          (retrieval_weight * features.retrieval_gap);
  return 1 / (1 + std::exp(-log_odds));
}

Calibration parse_calibration(const Json& json, const std::string& name) {
  const auto parsed = parse_settings<Calibration>(json, name + "'s calibration");
  const SettingChecks check{name};
  check.within("threshold", parsed.threshold, 0, 1);
  check.within("threshold_growth", parsed.threshold_growth, 0, 2);
  check.within("retrieval_weight", parsed.retrieval_weight, 0.0, 1e3);
  check.within("span_weight", parsed.span_weight, 1e-3, 1e3);
  check.within("null_weight", parsed.null_weight, -1e3, 1e3);
  return parsed;
}

}  // namespace quoth
