// Heads are narrow, so a vector holds one number for each of several queries. Sums over keys then
// need no shuffling, no key is left over at the end of a row, and the weights stay in L1.
#include "kernels/multihead.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/multihead.cpp"
#include <hwy/foreach_target.h>

#include "kernels/matmul.h"
#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quoth::kernels::HWY_NAMESPACE {
namespace {

// Matrices here have a column for each query of a block, and a row for each key or dimension.
class QueryBlock {
 public:
  QueryBlock(int keys, int width) {
    thread_local Buffer<float> memory;
    const Matrix all = memory.matrix((2 * keys) + (2 * width), kLanes);
    weights = all.slice_rows(0, keys);
    of_weights = all.slice_rows(keys, keys);
    loaded_ = all.slice_rows(2 * keys, width);
    mixed_ = all.slice_rows((2 * keys) + width, width);
  }

  // out(key) = factor * (that key's row) . (each query's row).
  HWY_INLINE void dot(ConstMatrix of_queries, ConstMatrix of_keys, float factor, Matrix out) const {
    if (of_queries.rows < kLanes) std::fill(loaded_.data, loaded_.row(loaded_.rows), 0.0F);
    transpose(of_queries, loaded_.slice_columns(0, of_queries.rows));
    combine_vectors(of_keys, loaded_, hn::Set(Floats(), factor), out);
  }

  // out(query) = factor * the sum over keys of amounts(key, query) * that key's row.
  HWY_INLINE void mix(ConstMatrix amounts, ConstMatrix of_keys, FloatVector factor,
                      Matrix out) const {
    combine_vectors(transposed(of_keys), amounts, factor, mixed_);
    transpose(mixed_.slice_columns(0, out.rows), out);
  }

  // Fills `weights`, and returns what would make each query's add up to 1.
  HWY_INLINE FloatVector weigh(ConstMatrix queries, ConstMatrix keys) const {
    const Floats d;
    dot(queries, keys, kLog2E / std::sqrt(static_cast<float>(keys.columns)), weights);
    auto highest = hn::Load(d, weights.row(keys.rows - 1));
    for (int key = 0; key + 1 < keys.rows; key += 2) {
      highest = hn::Max(highest,
                        hn::Max(hn::Load(d, weights.row(key)), hn::Load(d, weights.row(key + 1))));
    }
    auto total = hn::Zero(d);
    for (int key = 0; key < keys.rows; ++key) {
      const auto weight = compute_exp2(d, hn::Sub(hn::Load(d, weights.row(key)), highest));
      hn::Store(weight, d, weights.row(key));
      total = hn::Add(total, weight);
    }
    return hn::Div(hn::Set(d, 1.0F), total);
  }

  Matrix weights;
  Matrix of_weights;

 private:
  // out = factor * amounts * vectors.
  template <int kRows = 8>
  static HWY_INLINE void combine_vectors(const Operand& amounts, ConstMatrix vectors,
                                         FloatVector factor, Matrix out, int row = 0) {
    const Floats d;
    for (; row + kRows <= out.rows; row += kRows) {
      FloatVector sums[kRows];
      unrolled<kRows>([&](int r) HWY_ATTR { sums[r] = hn::Zero(d); });
      const float* source = amounts.data + (row * amounts.row_stride);
      for (int k = 0; k < vectors.rows; ++k, source += amounts.column_stride) {
        const auto vector = hn::Load(d, vectors.row(k));
        unrolled<kRows>([&](int r) HWY_ATTR {
          sums[r] = hn::MulAdd(hn::Set(d, source[r * amounts.row_stride]), vector, sums[r]);
        });
      }
      unrolled<kRows>([&](int r)
                          HWY_ATTR { hn::Store(hn::Mul(sums[r], factor), d, out.row(row + r)); });
    }
    if constexpr (kRows > 1) combine_vectors<kRows / 2>(amounts, vectors, factor, out, row);
  }

  Matrix loaded_;
  Matrix mixed_;
};

HWY_FLATTEN void attend_head(const Head<const float>& head, Matrix out) {
  const QueryBlock block(head.keys.rows, head.keys.columns);
  for (int first = 0; first < out.rows; first += kLanes) {
    const int count = std::min(kLanes, out.rows - first);
    const auto normaliser = block.weigh(head.queries.slice_rows(first, count), head.keys);
    block.mix(block.weights, head.values, normaliser, out.slice_rows(first, count));
  }
}

HWY_FLATTEN void attend_head_back(const Head<const float>& head, ConstMatrix out_gradient,
                                  const Head<float>& gradient) {
  const Floats d;
  const int keys = head.keys.rows;
  const QueryBlock block(keys, head.keys.columns);
  const auto scale = hn::Set(d, 1 / std::sqrt(static_cast<float>(head.keys.columns)));
  for (int first = 0; first < keys; first += kLanes) {
    const int count = std::min(kLanes, keys - first);
    const ConstMatrix queries = head.queries.slice_rows(first, count);
    const ConstMatrix of_out = out_gradient.slice_rows(first, count);
    const auto normaliser = block.weigh(queries, head.keys);
    block.dot(of_out, head.values, 1, block.of_weights);
    auto mean = hn::Zero(d);
    for (int key = 0; key < keys; ++key) {
      const auto weight = hn::Mul(hn::Load(d, block.weights.row(key)), normaliser);
      hn::Store(weight, d, block.weights.row(key));
      mean = hn::MulAdd(weight, hn::Load(d, block.of_weights.row(key)), mean);
    }
    for (int key = 0; key < keys; ++key) {
      const auto centred = hn::Mul(hn::Sub(hn::Load(d, block.of_weights.row(key)), mean), scale);
      hn::Store(hn::Mul(centred, hn::Load(d, block.weights.row(key))), d,
                block.of_weights.row(key));
    }
    block.mix(block.of_weights, head.keys, hn::Set(d, 1.0F),
              gradient.queries.slice_rows(first, count));
    multiply(block.weights.slice_columns(0, count), of_out, gradient.values,
             first == 0 ? Matrix() : gradient.values);
    multiply(block.of_weights.slice_columns(0, count), queries, gradient.keys,
             first == 0 ? Matrix() : gradient.keys);
  }
}

}  // namespace
}  // namespace quoth::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quoth::kernels {

HWY_EXPORT(attend_head);
HWY_EXPORT(attend_head_back);

void head_forward(const Head<const float>& head, Matrix out) {
  HWY_DYNAMIC_DISPATCH(attend_head)(head, out);
}

void head_backward(const Head<const float>& head, ConstMatrix out_gradient,
                   const Head<float>& gradient) {
  HWY_DYNAMIC_DISPATCH(attend_head_back)(head, out_gradient, gradient);
}

}  // namespace quoth::kernels
#endif
