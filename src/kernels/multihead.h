// One head of scaled dot-product attention, within one sequence.
#pragma once

#include "kernels/matmul.h"

namespace quoth::kernels {

template <class T>
struct Head {
  MatrixView<T> queries;
  MatrixView<T> keys;
  MatrixView<T> values;
};

// One head's share of a matrix's columns.
template <class T>
MatrixView<T> get_head_columns(MatrixView<T> all, int head, int heads) {
  return all.slice_columns(head * (all.columns / heads), all.columns / heads);
}

// From rows that hold all the queries, then all the keys, then all the values.
template <class T>
Head<T> get_head(MatrixView<T> all, int head, int heads) {
  const auto part = [&](int which) {
    return get_head_columns(all, (which * heads) + head, 3 * heads);
  };
  return {part(0), part(1), part(2)};
}

void head_forward(const Head<const float>& head, Matrix out);
// The same, as two matrix products. It is faster for heads of 32 columns or more, given bf16.
void wide_head_forward(const Head<const float>& head, Matrix out, Precision precision);
// DeBERTa's: graph.h says what it adds. `rows` is as SelfAttention's relative_rows, and never
// falls.
void relative_head_forward(const Head<const float>& head, const Head<const float>& positions,
                           std::span<const std::int32_t> rows, Matrix out, Precision precision);
// Finds the attention weights again, which costs no more than fetching them from memory.
void head_backward(const Head<const float>& head, ConstMatrix out_gradient,
                   const Head<float>& gradient);

}  // namespace quoth::kernels
