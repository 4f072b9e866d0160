// A run's progress, and the learning rate schedule.
#pragma once

#include <cstdint>
#include <optional>

#include "train/data/recipe.h"

namespace quoth {

// A run ends at whichever limit comes first.
struct RunLength {
  std::optional<double> epochs;
  std::optional<std::int64_t> steps;
  std::optional<double> minutes;
};

struct RunPosition {
  // Steps finished.
  std::int64_t step = 0;
  double seconds = 0;
};

class Schedule {
 public:
  Schedule(Recipe recipe, RunLength length, std::size_t epoch_size, std::size_t dev_size);

  // From 0; the run is over at 1.
  [[nodiscard]] double get_progress(RunPosition position) const;
  [[nodiscard]] double get_epochs(RunPosition position) const;
  // Multiplies the recipe's rates, in the step that starts here.
  [[nodiscard]] double get_rate_factor(RunPosition position) const;
  // After one step or more. A step on whole passages takes `growth` times one on short ones.
  [[nodiscard]] double estimate_remaining_seconds(RunPosition position, double growth) const;

 private:
  Recipe recipe_;
  double steps_per_epoch_;
  double max_steps_;
  double max_seconds_;
  double final_scoring_steps_;
};

}  // namespace quoth
