// The order in which a recurrence visits the rows of unpadded sequences.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "kernels/matrix.h"

namespace quoth::kernels {

enum class Direction : std::uint8_t { forward, backward };

// Sequences advance together, longest first, so those still running are always the first slots.
class Timeline {
 public:
  Timeline(Sequences sequences, Direction direction)
      : sequences_(sequences), direction_(direction), order_(sequences.count()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, std::greater(), [&](int index) { return sequences.length(index); });
  }

  [[nodiscard]] int length(int slot) const { return sequences_.length(order_[slot]); }
  [[nodiscard]] int steps() const { return length(0); }
  [[nodiscard]] int running(int step) const {
    const auto is_running = [&](int index) { return sequences_.length(index) > step; };
    return static_cast<int>(std::ranges::partition_point(order_, is_running) - order_.begin());
  }
  [[nodiscard]] int row(int slot, int step) const {
    return direction_ == Direction::forward ? sequences_.offsets[order_[slot]] + step
                                            : sequences_.offsets[order_[slot] + 1] - 1 - step;
  }

 private:
  Sequences sequences_;
  Direction direction_;
  std::vector<int> order_;
};

}  // namespace quoth::kernels
