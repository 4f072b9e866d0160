// Seeded randomness that is the same with every standard library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "base/hash.h"

namespace quoth {

class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(seed) {}

  std::uint64_t draw_bits() { return hash_mix(seed_, ++counter_); }
  std::size_t draw_index(std::size_t bound) { return draw_bits() % bound; }
  // In [0, 1).
  float draw_uniform() { return static_cast<float>(draw_bits() >> 40U) * 0x1p-24F; }

  std::vector<std::uint32_t> draw_permutation(std::size_t count) {
    std::vector<std::uint32_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t i = count; i > 1; --i) std::swap(order[i - 1], order[draw_index(i)]);
    return order;
  }

 private:
  std::uint64_t seed_;
  std::uint64_t counter_ = 0;
};

}  // namespace quoth
