#include "train/schedule.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace quoth {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();
// Training on an example takes at least as long as scoring this many.
constexpr double kScoredPerTrainingExample = 2;

}  // namespace

Schedule::Schedule(Recipe recipe, RunLength length, std::size_t epoch_size, std::size_t dev_size)
    : recipe_(std::move(recipe)),
      steps_per_epoch_(static_cast<double>(epoch_size) / recipe_.batch),
      max_steps_(std::ceil(length.epochs.value_or(length.steps ? kUnlimited : recipe_.epochs) *
                           steps_per_epoch_)),
      max_seconds_(60 * length.minutes.value_or(kUnlimited)),
      final_scoring_steps_(static_cast<double>(dev_size) / kScoredPerTrainingExample /
                           recipe_.batch) {
  if (length.steps) max_steps_ = std::min(max_steps_, static_cast<double>(*length.steps));
}

double Schedule::get_progress(RunPosition position) const {
  if (position.step == 0) return 0;
  const auto step = static_cast<double>(position.step);
  // Time is reserved for the final scoring and saving.
  const double reserved_seconds = position.seconds / step * (final_scoring_steps_ + 2);
  const double usable_seconds = max_seconds_ - std::min(reserved_seconds + 1, max_seconds_ / 4);
  return std::max(step / max_steps_, position.seconds / usable_seconds);
}

double Schedule::get_epochs(RunPosition position) const {
  return static_cast<double>(position.step) / steps_per_epoch_;
}

double Schedule::get_rate_factor(RunPosition position) const {
  const double progress = get_progress(position);
  double factor =
      std::pow(recipe_.rate_factor_every_3_epochs, std::floor(get_epochs(position) / 3));
  if (progress < recipe_.warm_up)
    factor *= std::min(1.0, (progress + (1 / max_steps_)) / recipe_.warm_up);
  if (1 - progress < recipe_.cool_down) factor *= (1 - progress) / recipe_.cool_down;
  return factor;
}

double Schedule::estimate_remaining_seconds(RunPosition position, double growth) const {
  const auto get_cumulative_work = [&](double fraction) {
    return fraction + ((growth - 1) * std::max(0.0, fraction - recipe_.short_share));
  };
  const double total_seconds = position.seconds * get_cumulative_work(1) /
                               get_cumulative_work(static_cast<double>(position.step) / max_steps_);
  return std::max(0.0, std::min(total_seconds, max_seconds_) - position.seconds);
}

}  // namespace quoth
