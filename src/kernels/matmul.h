// Single-threaded floating-point matrix products. A row's result never depends on the other rows.
#pragma once

#include <cstddef>

#include "kernels/matrix.h"

namespace quoth::kernels {

// Packed matrices are cut into panels of this many columns: one cache line for each step of a sum.
constexpr int kPanelWidth = 16;

constexpr int ceil_div(int value, int divisor) { return (value + divisor - 1) / divisor; }
constexpr int round_up(int value, int unit) { return ceil_div(value, unit) * unit; }

// What the factors of a product are rounded to; sums are always in fp32. bf16 is the same as fp32
// unless has_fast_bf16().
enum class Precision : std::uint8_t { fp32, bf16, int8 };

bool has_fast_bf16();

// A matrix or its transpose.
struct Operand {
  const float* data;
  int rows;
  int columns;
  std::ptrdiff_t row_stride;
  std::ptrdiff_t column_stride = 1;

  template <class T>
  Operand(MatrixView<T> matrix)  // NOLINT(google-explicit-constructor)
      : data(matrix.data), rows(matrix.rows), columns(matrix.columns), row_stride(matrix.stride) {}

  [[nodiscard]] Operand transposed() const;
  [[nodiscard]] Operand block(int row, int column, int row_count, int column_count) const;
};

inline Operand transposed(ConstMatrix matrix) { return Operand(matrix).transposed(); }

float dot(const float* left, const float* right, int count);

void transpose(ConstMatrix from, Matrix to);

// The right-hand side of a product, laid out for reuse.
class PackedMatrix {
 public:
  PackedMatrix() = default;
  explicit PackedMatrix(const Operand& matrix, Precision precision = Precision::fp32) {
    pack(matrix, precision);
  }
  void pack(const Operand& matrix, Precision precision);

  // In bf16, each element holds two consecutive terms of a sum, and the depth counts such pairs.
  [[nodiscard]] bool paired() const { return paired_; }
  [[nodiscard]] int depth() const { return depth_; }
  [[nodiscard]] int panels() const { return panels_; }
  // depth() rows of kPanelWidth columns; columns past the matrix's end are zero.
  [[nodiscard]] const float* panel(std::ptrdiff_t index) const {
    return values_.data() + (index * depth_ * kPanelWidth);
  }

 private:
  bool paired_ = false;
  int depth_ = 0;
  int panels_ = 0;
  Buffer<float> values_;
};

// A right-hand side with too few columns to fill a panel: each result is a dot product.
class NarrowMatrix {
 public:
  static constexpr int kMaxColumns = 2;

  // `columns` has a row for each column.
  explicit NarrowMatrix(ConstMatrix columns);
  [[nodiscard]] const float* column(int index) const { return columns_.row(index); }

 private:
  Buffer<float> memory_;
  Matrix columns_;
};

// out = left * right + addend. The addend may be `out` itself, or empty.
void multiply(ConstMatrix left, const NarrowMatrix& right, Matrix out, ConstMatrix addend = {});
void multiply(const Operand& left, const PackedMatrix& right, Matrix out, ConstMatrix addend = {});
void multiply(const Operand& left, const Operand& right, Matrix out, ConstMatrix addend = {},
              Precision precision = Precision::fp32);

}  // namespace quoth::kernels
