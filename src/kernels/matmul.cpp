#include "kernels/matmul.h"

#include <algorithm>
#include <utility>

#include "kernels/rowwise.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/matmul.cpp"
#include <hwy/foreach_target.h>

#include "kernels/amx-inl.h"
#include "kernels/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quoth::kernels::HWY_NAMESPACE {
namespace {

template <bool kPaired>
HWY_INLINE FloatVector add_product(FloatVector left, FloatVector right, FloatVector sum) {
#if HWY_NATIVE_DOT_BF16
  if constexpr (kPaired) {
    const hn::Repartition<hwy::bfloat16_t, Floats> halves;
    // The instruction puts both products in the first sum.
    FloatVector unused = hn::Zero(Floats());
    return hn::ReorderWidenMulAccumulate(Floats(), hn::BitCast(halves, left),
                                         hn::BitCast(halves, right), sum, unused);
  }
#endif
  return hn::MulAdd(left, right, sum);
}

constexpr bool kFastBf16 = HWY_TARGET == HWY_AVX3_ZEN4 && HWY_NATIVE_DOT_BF16;
bool multiplies_pairs() { return kFastBf16 || uses_amx(); }

template <class D>
HWY_INLINE hn::Vec<D> round_to_pair(D d, hn::Vec<D> first, hn::Vec<D> second) {
  const hn::RebindToUnsigned<D> words;
  const auto rounded = [&](hn::Vec<D> value) HWY_ATTR {
    return hn::Add(hn::BitCast(words, value), hn::Set(words, 0x8000));
  };
  return hn::BitCast(d, hn::OrAnd(hn::ShiftRight<16>(rounded(first)), rounded(second),
                                  hn::Set(words, 0xFFFF0000)));
}

// Rounds to bf16, and joins neighbouring columns. The result is laid out as the matrix was.
Operand pair_columns(const Operand& matrix, Buffer<float>& memory) {
  const int pairs = ceil_div(matrix.columns, 2);
  const int padded = uses_amx() ? round_up(pairs, kAmxSide) : pairs;
  if (matrix.column_stride == 1) {
    const Matrix out = memory.matrix(matrix.rows, padded);
    for (int row = 0; row < matrix.rows; ++row) {
      const float* source = matrix.data + (row * matrix.row_stride);
      float* target = out.row(row);
      if (padded > pairs) hn::StoreU(hn::Zero(Floats()), Floats(), target + padded - kLanes);
      for_each_vector(matrix.columns / 2, [=](auto d, std::ptrdiff_t at) HWY_ATTR {
        hn::Vec<decltype(d)> first;
        hn::Vec<decltype(d)> second;
        hn::LoadInterleaved2(d, source + (2 * at), first, second);
        hn::StoreU(round_to_pair(d, first, second), d, target + at);
      });
      if (matrix.columns % 2 == 0) continue;
      const hn::CappedTag<float, 1> one;
      hn::StoreU(round_to_pair(one, hn::LoadU(one, source + matrix.columns - 1), hn::Zero(one)),
                 one, target + pairs - 1);
    }
    return out;
  }
  const Matrix out = memory.matrix(padded, matrix.rows);
  std::fill(out.row(pairs), out.row(padded), 0.0F);
  for (int pair = 0; pair < pairs; ++pair) {
    const float* first = matrix.data + (2 * matrix.column_stride * pair);
    const float* second = (2 * pair) + 1 < matrix.columns ? first + matrix.column_stride : nullptr;
    float* target = out.row(pair);
    for_each_vector(matrix.rows, [=](auto d, int at) HWY_ATTR {
      const auto partner = second != nullptr ? hn::LoadU(d, second + at) : hn::Zero(d);
      hn::StoreU(round_to_pair(d, hn::LoadU(d, first + at), partner), d, target + at);
    });
  }
  return transposed(out);
}

template <bool kPaired>
struct FloatProduct {
  static constexpr int kSums = kAccumulators;

  Operand left;
  const PackedMatrix& right;
  Matrix out;
  ConstMatrix addend;

  template <int kRows, int kVectors>
  HWY_NOINLINE HWY_FLATTEN void tile(int row, int panel) const {
    const Floats d;
    const int column = panel * kPanelWidth;
    FloatVector sums[kRows][kVectors];
    unrolled<kRows * kVectors>([&](int i)
                                   HWY_ATTR { sums[i / kVectors][i % kVectors] = hn::Zero(d); });

    const std::ptrdiff_t row_stride = left.row_stride;
    const std::ptrdiff_t column_stride = left.column_stride;
    const std::ptrdiff_t panel_size = right.panel(1) - right.panel(0);
    const float* factors = left.data + (row * row_stride);
    const float* weights = right.panel(panel);
    const float* const end = weights + panel_size;
    HWY_UNROLL(2)
    for (; weights != end; weights += kPanelWidth, factors += column_stride) {
      unrolled<kRows>([&](int r) HWY_ATTR {
        const auto factor = hn::Set(d, factors[r * row_stride]);
        unrolled<kVectors>([&](int v) HWY_ATTR {
          const float* source = weights + (v / kPanelVectors * panel_size);
          sums[r][v] = add_product<kPaired>(
              factor, hn::Load(d, source + (std::ptrdiff_t{v} % kPanelVectors * kLanes)),
              sums[r][v]);
        });
      });
    }
    store_tile<kRows, kVectors>(out, addend, row, column,
                                [&](int r, int v) HWY_ATTR { return sums[r][v]; });
  }

  template <int kVectors>
  HWY_INLINE void finish(int row, int panel, const float* sums) const {
    store_tile<1, kVectors>(out, addend, row, panel * kPanelWidth,
                            [&](int /*r*/, std::ptrdiff_t v)
                                HWY_ATTR { return hn::Load(Floats(), sums + (v * kLanes)); });
  }
};

float dot_vectors(const float* left, const float* right, int count) {
  return sum_over(count, [=](auto d, int at) HWY_ATTR {
    return hn::Mul(hn::LoadU(d, left + at), hn::LoadU(d, right + at));
  });
}

#if HWY_TARGET != HWY_SCALAR
// Four numbers from each of several rows, `stride` apart.
template <class D>
HWY_INLINE hn::Vec<D> load_fours(D d, const float* from, std::ptrdiff_t stride) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    return hn::LoadU(d, from);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_fours(half, from + (hn::MaxLanes(half) / 4 * stride), stride),
                       load_fours(half, from, stride));
  }
}

// In squares of four, which every instruction set can shuffle within a register. Goes on from
// `column` with narrower vectors, and returns where they too stop.
template <class D>
HWY_INLINE int transpose_squares(D d, ConstMatrix from, Matrix to, int column) {
  constexpr int kWidth = hn::MaxLanes(D());
  for (; column + kWidth <= to.columns; column += kWidth) {
    for (int row = 0; row + 4 <= to.rows; row += 4) {
      const auto load = [&](int i) HWY_ATTR {
        return load_fours(d, from.row(column + i) + row, 4 * from.stride);
      };
      const auto even_low = hn::InterleaveLower(d, load(0), load(2));
      const auto even_high = hn::InterleaveUpper(d, load(0), load(2));
      const auto odd_low = hn::InterleaveLower(d, load(1), load(3));
      const auto odd_high = hn::InterleaveUpper(d, load(1), load(3));
      hn::StoreU(hn::InterleaveLower(d, even_low, odd_low), d, to.row(row) + column);
      hn::StoreU(hn::InterleaveUpper(d, even_low, odd_low), d, to.row(row + 1) + column);
      hn::StoreU(hn::InterleaveLower(d, even_high, odd_high), d, to.row(row + 2) + column);
      hn::StoreU(hn::InterleaveUpper(d, even_high, odd_high), d, to.row(row + 3) + column);
    }
  }
  if constexpr (kWidth > 4) return transpose_squares(hn::Half<D>(), from, to, column);
  return column;
}
#endif

HWY_FLATTEN void transpose_rows(ConstMatrix from, Matrix to) {
#if HWY_TARGET != HWY_SCALAR
  const int columns = transpose_squares(Floats(), from, to, 0);
#else
  const int columns = 0;
#endif
  for (int column = 0; column < to.columns; ++column) {
    for (int row = column < columns ? to.rows / 4 * 4 : 0; row < to.rows; ++row)
      to.row(row)[column] = from.row(column)[row];
  }
}

void pack_panels(const Operand& matrix, float* packed) {
  const Floats d;
  const std::ptrdiff_t panel_size = std::ptrdiff_t{matrix.rows} * kPanelWidth;
  const int whole_panels = matrix.column_stride == 1 ? matrix.columns / kPanelWidth : 0;
  for (std::ptrdiff_t row = 0; row < matrix.rows; ++row) {
    for (std::ptrdiff_t panel = 0; panel < whole_panels; ++panel) {
      const float* source = matrix.data + (row * matrix.row_stride) + (panel * kPanelWidth);
      float* target = packed + (panel * panel_size) + (row * kPanelWidth);
      for (int at = 0; at < kPanelWidth; at += kLanes) {
        hn::Store(hn::LoadU(d, source + at), d, target + at);
      }
    }
  }
  for (int first = whole_panels * kPanelWidth; first < matrix.columns; first += kPanelWidth) {
    const int width = std::min(kPanelWidth, matrix.columns - first);
    float* panel = packed + (first / kPanelWidth * panel_size);
    if (width < kPanelWidth) std::fill_n(panel, panel_size, 0.0F);
    const float* source = matrix.data + (first * matrix.column_stride);
    if (matrix.column_stride != 1) {
      transpose_rows({source, width, matrix.rows, matrix.column_stride},
                     {panel, matrix.rows, width, kPanelWidth});
      continue;
    }
    for (std::ptrdiff_t row = 0; row < matrix.rows; ++row) {
      for_each_vector(width, [&](auto tag, int at) HWY_ATTR {
        hn::StoreU(hn::LoadU(tag, source + (row * matrix.row_stride) + at), tag,
                   panel + (row * kPanelWidth) + at);
      });
    }
  }
}

void multiply_packed(const Operand& left, const PackedMatrix& right, Matrix out,
                     ConstMatrix addend) {
  const int panel_bytes = right.depth() * kPanelWidth * static_cast<int>(sizeof(float));
  if (!right.paired()) {
    return run_tiles(FloatProduct<false>{left, right, out, addend}, out.rows, right.panels(),
                     panel_bytes, false);
  }
  thread_local Buffer<float> memory;
  const FloatProduct<kFastBf16> product{pair_columns(left, memory), right, out, addend};
  if (!uses_amx()) return run_tiles(product, out.rows, right.panels(), panel_bytes, false);
  const Operand& pairs = product.left;
  if (left.column_stride == 1)
    return run_amx_blocks(product, dense(pairs.data, pairs.rows, pairs.columns));
  thread_local Buffer<float> row_memory;
  const Matrix rows = row_memory.matrix(pairs.rows, pairs.columns);
  transpose_rows(dense(pairs.data, pairs.columns, pairs.rows), rows);
  run_amx_blocks(product, ConstMatrix(rows));
}

}  // namespace
}  // namespace quoth::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quoth::kernels {

HWY_EXPORT(pack_panels);
HWY_EXPORT(multiply_packed);
HWY_EXPORT(multiplies_pairs);
HWY_EXPORT(pair_columns);
HWY_EXPORT(transpose_rows);
HWY_EXPORT(dot_vectors);

float dot(const float* left, const float* right, int count) {
  return HWY_DYNAMIC_DISPATCH(dot_vectors)(left, right, count);
}

void transpose(ConstMatrix from, Matrix to) { HWY_DYNAMIC_DISPATCH(transpose_rows)(from, to); }

bool has_fast_bf16() { return HWY_DYNAMIC_DISPATCH(multiplies_pairs)(); }

Operand Operand::transposed() const {
  Operand flipped = *this;
  std::swap(flipped.rows, flipped.columns);
  std::swap(flipped.row_stride, flipped.column_stride);
  return flipped;
}

Operand Operand::block(int row, int column, int row_count, int column_count) const {
  Operand part = *this;
  part.data += (row * row_stride) + (column * column_stride);
  part.rows = row_count;
  part.columns = column_count;
  return part;
}

void PackedMatrix::pack(const Operand& matrix, Precision precision) {
  thread_local Buffer<float> memory;
  paired_ = precision == Precision::bf16 && has_fast_bf16();
  const Operand source =
      paired_ ? HWY_DYNAMIC_DISPATCH(pair_columns)(matrix.transposed(), memory).transposed()
              : matrix;
  depth_ = source.rows;
  panels_ = ceil_div(source.columns, kPanelWidth);
  float* packed = values_.reserve(static_cast<std::size_t>(panels_) * depth_ * kPanelWidth);
  HWY_DYNAMIC_DISPATCH(pack_panels)(source, packed);
}

NarrowMatrix::NarrowMatrix(ConstMatrix columns)
    : columns_(memory_.matrix(columns.rows, columns.columns)) {
  copy(columns, columns_);
}

void multiply(ConstMatrix left, const NarrowMatrix& right, Matrix out, ConstMatrix addend) {
  for (int row = 0; row < out.rows; ++row) {
    for (int column = 0; column < out.columns; ++column)
      out.row(row)[column] = dot(left.row(row), right.column(column), left.columns) +
                             (addend.data != nullptr ? addend.row(row)[column] : 0);
  }
}

void multiply(const Operand& left, const PackedMatrix& right, Matrix out, ConstMatrix addend) {
  HWY_DYNAMIC_DISPATCH(multiply_packed)(left, right, out, addend);
}

void multiply(const Operand& left, const Operand& right, Matrix out, ConstMatrix addend,
              Precision precision) {
  // A tile's share of `left` must stay in the L1 cache while the panels pass by.
  const int max_depth = precision == Precision::bf16 && has_fast_bf16() ? 512 : 256;
  thread_local PackedMatrix packed;
  const int step = round_up(ceil_div(right.rows, ceil_div(right.rows, max_depth)), 2 * kAmxSide);
  for (int first = 0; first < right.rows; first += step) {
    const int depth = std::min(step, right.rows - first);
    packed.pack(right.block(first, 0, depth, right.columns), precision);
    multiply(left.block(0, first, left.rows, depth), packed, out, first == 0 ? addend : out);
  }
}

}  // namespace quoth::kernels
#endif
