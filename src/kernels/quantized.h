// Single-threaded int8 matrix products, with the same sums on every instruction set.
//
// Activations take 7 bits, scaled for each row, so results do not depend on the batch. Weights
// are scaled for each column, such that no block of kBlockQuads steps can overflow 16 bits.
// Processors without a dot-product instruction then widen once a block, not once a step.
//
// AMD's Zen 4 and later have twice as many vector adders as multipliers. There, Winograd's inner
// product (1968) takes two terms in one multiplication: (a + y)(b + x) is ax + by, plus a part that
// depends on the activations alone and another on the weights alone. So weights take 7 bits too.
//
// A few channels of a transformer's activations are dozens of times the rest, and would take the
// whole range. So the terms of a long sum are first mixed, 64 at a time, by a Hadamard transform
// of both factors, which leaves the product as it was.
#pragma once

#include <cstdint>

#include "kernels/amx.h"
#include "kernels/matmul.h"

namespace quoth::kernels {

// A quad is four consecutive terms of a sum, in one 32-bit word.
constexpr int kBlockQuads = 10;
constexpr int kMaxActivation = 127;
constexpr int kMaxWeight = 63;
constexpr int kHadamardSize = 64;

class QuantizedMatrix {
 public:
  // `columns` has a row for each column.
  explicit QuantizedMatrix(ConstMatrix columns);

  [[nodiscard]] int quads() const { return quads_; }
  [[nodiscard]] int panels() const { return panels_; }
  // quads() rows of kPanelWidth quads.
  [[nodiscard]] const std::int32_t* panel(std::ptrdiff_t index) const {
    return values_.data() + (index * quads_ * kPanelWidth);
  }
  // For each column: what one unit is worth, and the sum of its rounded weights.
  [[nodiscard]] const float* scales() const { return scales_.data(); }
  [[nodiscard]] const float* sums() const { return sums_.data(); }
  // What each column's total starts from, to cancel the weights' part of Winograd's product.
  [[nodiscard]] const std::int32_t* starts() const { return starts_.data(); }

 private:
  int quads_;
  int panels_;
  Buffer<std::int32_t> values_;
  Buffer<float> scales_;
  Buffer<float> sums_;
  Buffer<std::int32_t> starts_;
};

// A value is about (low_in_steps + its byte) * step.
struct RowScale {
  float low_in_steps;
  float step;
  float steps_per_unit;
  // The activations' part of Winograd's product.
  std::int32_t surplus = 0;
};

struct QuantizedRows {
  MatrixView<std::int32_t> quads;
  RowScale* scales;

  [[nodiscard]] QuantizedRows slice_rows(int first, int count) const {
    return {quads.slice_rows(first, count), scales + first};
  }
};

class QuantizedMemory {
 public:
  QuantizedRows allocate_rows(ConstMatrix values) {
    // Each row is whole cache lines.
    return {quads_.matrix(values.rows, round_up(ceil_div(values.columns, 4), kAmxSide)),
            scales_.reserve(values.rows)};
  }

 private:
  Buffer<std::int32_t> quads_;
  Buffer<RowScale> scales_;
};

void quantize(ConstMatrix values, QuantizedRows out);

// out = left * right + addend. The addend may be `out` itself, or empty.
void multiply(QuantizedRows left, const QuantizedMatrix& right, Matrix out,
              ConstMatrix addend = {});

}  // namespace quoth::kernels
