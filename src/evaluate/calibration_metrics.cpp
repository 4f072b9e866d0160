#include "evaluate/calibration_metrics.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace quoth {
namespace {

struct Bin {
  double count = 0;
  double score = 0;
  double correct_count = 0;
};

std::array<Bin, 10> make_bins(std::span<const ScoredPrediction> best_spans) {
  std::array<Bin, 10> bins;
  for (const ScoredPrediction& best_span : best_spans) {
    Bin& bin = bins.at(std::min<std::size_t>(9, static_cast<std::size_t>(10 * best_span.score)));
    bin = {bin.count + 1, bin.score + best_span.score,
           bin.correct_count + (best_span.is_correct ? 1 : 0)};
  }
  return bins;
}

// The chance that a right guess outscores a wrong one; a tie counts half.
double compute_auroc(std::span<const ScoredPrediction> best_spans) {
  std::vector<double> incorrect;
  for (const ScoredPrediction& best_span : best_spans) {
    if (!best_span.is_correct) incorrect.push_back(best_span.score);
  }
  std::ranges::sort(incorrect);
  double wins = 0;
  for (const ScoredPrediction& best_span : best_spans) {
    const auto ties = std::ranges::equal_range(incorrect, best_span.score);
    if (best_span.is_correct)
      wins += static_cast<double>(ties.begin() - incorrect.begin()) +
              (static_cast<double>(ties.size()) / 2);
  }
  return wins / static_cast<double>(incorrect.size() * (best_spans.size() - incorrect.size()));
}

// A figure that the guesses are too few for is NaN, which JSON writes as null.
OrderedJson compute_metrics(std::span<const ScoredPrediction> best_spans) {
  const auto count = static_cast<double>(best_spans.size());
  const double precision =
      static_cast<double>(std::ranges::count(best_spans, true, &ScoredPrediction::is_correct)) /
      count;
  double error = 0;
  for (const Bin& bin : make_bins(best_spans)) error += std::abs(bin.score - bin.correct_count);
  double squares = 0;
  for (const ScoredPrediction& best_span : best_spans)
    squares += std::pow(best_span.score - (best_span.is_correct ? 1 : 0), 2);
  return {{"questions", best_spans.size()},
          {"precision", precision},
          {"calibration_error", error / count},
          {"brier", squares / count},
          {"brier_of_a_constant", precision * (1 - precision)},
          {"auroc", compute_auroc(best_spans)}};
}

}  // namespace

std::vector<ChartPoint> compute_reliability(std::span<const ScoredPrediction> best_spans) {
  std::vector<ChartPoint> points;
  for (const Bin& bin : make_bins(best_spans)) {
    if (bin.count > 0) points.push_back({bin.score / bin.count, bin.correct_count / bin.count});
  }
  return points;
}

std::vector<ChartPoint> compute_precision_by_coverage(
    std::span<const ScoredPrediction> best_spans) {
  std::vector<ScoredPrediction> ranked(best_spans.begin(), best_spans.end());
  std::ranges::stable_sort(ranked, std::greater(), &ScoredPrediction::score);
  const std::size_t step = (ranked.size() / 100) + 1;
  std::vector<ChartPoint> points;
  double correct_count = 0;
  for (std::size_t count = 1; count <= ranked.size(); ++count) {
    correct_count += ranked[count - 1].is_correct ? 1 : 0;
    if (count % step == 0 || count == ranked.size())
      points.push_back({static_cast<double>(count) / static_cast<double>(ranked.size()),
                        correct_count / static_cast<double>(count)});
  }
  return points;
}

OrderedJson compute_calibration_metrics(std::span<const ScoredPrediction> best_spans) {
  std::vector<ScoredPrediction> answered;
  std::ranges::copy_if(best_spans, std::back_inserter(answered), &ScoredPrediction::is_answered);
  return {{"answered", compute_metrics(answered)}, {"all", compute_metrics(best_spans)}};
}

}  // namespace quoth
