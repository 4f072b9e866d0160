// Attention heads as whole matrix products.
#include <cmath>

#include "kernels/attention.h"
#include "kernels/multihead.h"
#include "kernels/rowwise.h"

namespace quoth::kernels {

void wide_head_forward(const Head<const float>& head, Matrix out, Precision precision) {
  thread_local Buffer<float> memory;
  // Whole panels of keys, so that no tile is ragged.
  const Matrix padded = memory.matrix(out.rows, ceil_div(out.rows, kPanelWidth) * kPanelWidth);
  const Matrix scores = padded.slice_columns(0, out.rows);
  multiply(head.queries, transposed(head.keys), padded, {}, precision);
  softmax_forward(scores, scores, 1 / std::sqrt(static_cast<float>(out.columns)));
  multiply(scores, head.values, out, {}, precision);
}

void relative_head_forward(const Head<const float>& head, const Head<const float>& positions,
                           std::span<const std::int32_t> rows, Matrix out, Precision precision) {
  const int length = out.rows;
  const std::int32_t* row_at = &rows[rows.size() / 2];
  const int first = row_at[1 - length];
  const int used = row_at[length - 1] - first + 1;
  thread_local Buffer<float> memory;
  const Matrix all = memory.matrix(length, length + (2 * used));
  const Matrix scores = all.slice_columns(0, length);
  const Matrix of_queries = all.slice_columns(length, used);
  const Matrix of_keys = all.slice_columns(length + used, used);
  similarity_forward(head.queries, head.keys, nullptr, scores, precision);
  similarity_forward(head.queries, positions.keys.slice_rows(first, used), nullptr, of_queries,
                     precision);
  similarity_forward(head.keys, positions.queries.slice_rows(first, used), nullptr, of_keys,
                     precision);
  const float scale = 1 / std::sqrt(3 * static_cast<float>(out.columns));
  for (int query = 0; query < length; ++query) {
    for (int key = 0; key < length; ++key) {
      const int position = row_at[query - key] - first;
      float& score = scores.row(query)[key];
      score = scale * (score + of_queries.row(query)[position] + of_keys.row(key)[position]);
    }
  }
  attend_forward(scores, head.values, scores, out, precision);
}

}  // namespace quoth::kernels
