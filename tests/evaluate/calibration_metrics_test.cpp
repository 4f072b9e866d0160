#include "evaluate/calibration_metrics.h"

#include "support.h"

namespace quoth {
namespace {

TEST(CalibrationMetrics, MatchAWorkedExample) {
  constexpr auto kBestSpans = std::to_array<ScoredPrediction>(
      {{0.95, true, true}, {0.95, false, true}, {0.65, true, true}, {0.15, false, false}});
  const OrderedJson metrics = compute_calibration_metrics(kBestSpans);
  EXPECT_DOUBLE_EQ(metrics["answered"]["precision"], 2.0 / 3);
  EXPECT_DOUBLE_EQ(metrics["answered"]["calibration_error"], (0.9 + 0.35) / 3);
  EXPECT_DOUBLE_EQ(metrics["all"]["brier"], (0.0025 + 0.9025 + 0.1225 + 0.0225) / 4);
  EXPECT_DOUBLE_EQ(metrics["all"]["brier_of_a_constant"], 0.25);
  EXPECT_DOUBLE_EQ(metrics["all"]["auroc"], 2.5 / 4);
}

}  // namespace
}  // namespace quoth
