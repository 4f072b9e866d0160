#include "evaluate/metrics.h"

#include "evaluate/calibration.h"
#include "support.h"

namespace quoth {
namespace {

MatchScores score(std::string_view prediction, std::vector<Answer> answers) {
  Example example;
  example.answers = std::move(answers);
  return score_prediction(prediction, example);
}

TEST(Metrics, IgnoreCaseArticlesAndAsciiPunctuation) {
  EXPECT_EQ(score("The  ÉCOLE, normale!", {{"école normale"}}).exact, 1);
  EXPECT_EQ(score("theatre", {{"atre"}}).f1, 0);
  EXPECT_EQ(score("1990–91", {{"199091"}}).exact, 0);
}

TEST(Metrics, CountRepeatedWordsAndTakeTheBestReference) {
  EXPECT_DOUBLE_EQ(score("red red fish", {{"blue"}, {"red fish swim fast"}}).f1, 4.0 / 7);
}

TEST(Metrics, OnlyAnEmptyPredictionMatchesNoAnswer) {
  EXPECT_EQ(score("", {}).f1, 1);
  EXPECT_EQ(score("Paris", {}).f1, 0);
  EXPECT_EQ(score("", {{"Paris"}}).f1, 0);
}

std::vector<Outcome> sample_outcomes(Calibration truth) {
  truth.fitted_on = "truth";
  Random random(1);
  std::vector<Outcome> outcomes;
  while (outcomes.size() < 20'000) {
    const ScoreFeatures features{-4 * random.draw_uniform(), -6 * random.draw_uniform(),
                                 3 * random.draw_uniform(), 0.5 * random.draw_uniform()};
    const double f1 = random.draw_uniform() < truth.compute_score(features) ? 1 : 0;
    outcomes.push_back({"a", features, f1 == 1, f1, 1 - f1, outcomes.size()});
  }
  return outcomes;
}

std::optional<Calibration> fit_outcomes(std::span<const Outcome> outcomes) {
  return fit_calibration(outcomes, {Calibration(), "sample"});
}

TEST(Calibration, RecoversTheWeightsThatGeneratedTheData) {
  const std::vector<Outcome> outcomes = sample_outcomes({.span_weight = 1.5,
                                                         .null_weight = -0.5,
                                                         .bias = 1.5,
                                                         .threshold_growth = 0.4,
                                                         .retrieval_weight = 3});
  const Calibration fitted = fit_outcomes(outcomes).value_or(Calibration());
  EXPECT_NEAR(fitted.span_weight, 1.5, 0.1);
  EXPECT_NEAR(fitted.null_weight, -0.5, 0.05);
  EXPECT_NEAR(fitted.threshold_growth, 0.4, 0.08);
  EXPECT_NEAR(fitted.retrieval_weight, 3, 0.4);
  EXPECT_NEAR(fitted.threshold, 0.5, 0.07);
  EXPECT_FALSE(fit_outcomes(std::span(outcomes).first(10)));
}

TEST(Calibration, FitsAModelWhoseNullProbabilityIsSufficient) {
  const Calibration fitted =
      fit_outcomes(sample_outcomes({.span_weight = -0.1, .null_weight = -0.5, .bias = -1}))
          .value_or(Calibration());
  EXPECT_GT(fitted.span_weight, 0);
  EXPECT_NEAR(fitted.null_weight, -0.5, 0.05);
  EXPECT_FALSE(fit_outcomes(sample_outcomes({.span_weight = -1, .null_weight = 0.5})));
}

TEST(Calibration, UnfittedScoresStayBelowCertaintyAndLetTheRetrieverBreakNearTies) {
  for (const bool span_only : {false, true}) {
    const Calibration unfitted{.span_only = span_only};
    const double best = unfitted.compute_score({.log_span = -1e-7, .log_null = -20});
    EXPECT_GT(best, 0.8);
    EXPECT_LT(best, 0.9);
    EXPECT_GT(best,
              unfitted.compute_score({.log_span = -1e-8, .log_null = -25, .retrieval_gap = 0.2}));
  }
  EXPECT_DOUBLE_EQ(Calibration().compute_score({.log_span = -2, .log_null = -2}), 0.5);
}

}  // namespace
}  // namespace quoth
