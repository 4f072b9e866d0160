#include "kernels/quantized.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/quantized.cpp"
#include <hwy/foreach_target.h>

#include "kernels/amx-inl.h"
#include "kernels/tiles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quoth::kernels::HWY_NAMESPACE {
namespace {

using Ints = hn::RebindToSigned<Floats>;
using IntVector = hn::Vec<Ints>;

// These x86 sets multiply byte pairs into 16 bits. The rest have, or emulate, a dot product;
// SSSE3 takes that route too, so that it can be tested on any x86.
constexpr bool kSumsInShorts =
    HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4;

constexpr bool kWinograd = HWY_TARGET == HWY_AVX3_ZEN4;
// Added to each second weight and taken from each first, so that the factors fit their bytes.
constexpr int kShift = kMaxWeight + 1;

// Fewer are quicker in vectors.
constexpr int kFewestAmxRows = 4;

int count_quads(int depth) { return kWinograd ? 2 * ceil_div(depth, 8) : ceil_div(depth, 4); }

// The most that the weights of one sign may add up to in a 16-bit lane.
constexpr int kLaneBudget = std::numeric_limits<std::int16_t>::max() / kMaxActivation;

// How close transform(weights) comes to overflowing, for each of a vector of columns; 1 is full.
template <class Transform>
FloatVector compute_max_block_sum(const float* weights, int depth, const Transform& transform) {
  const Floats d;
  auto largest = hn::Zero(d);
  auto heaviest = hn::Zero(d);
  for (int block = 0; block < depth; block += 4 * kBlockQuads) {
    const int end = std::min(depth, block + (4 * kBlockQuads));
    // One lane sums the first two terms of each quad, and another the last two.
    for (const int lane : {0, 2}) {
      auto sum = hn::Zero(d);
      auto magnitude = hn::Zero(d);
      for (std::ptrdiff_t k = block + lane; k < end; k += k % 2 == 0 ? 1 : 3) {
        const auto weight = transform(hn::Load(d, weights + (k * kPanelWidth)));
        sum = hn::Add(sum, weight);
        magnitude = hn::Add(magnitude, hn::Abs(weight));
        largest = hn::Max(largest, hn::Abs(weight));
      }
      heaviest = hn::Max(heaviest, hn::Add(magnitude, hn::Abs(sum)));
    }
  }
  return hn::Max(hn::Div(largest, hn::Set(d, float{kMaxWeight})),
                 hn::Div(heaviest, hn::Set(d, 2.0F * kLaneBudget)));
}

void quantize_columns(const float* weights, int depth, std::int32_t* quads, float* scales,
                      float* sums) {
  const Floats d;
  const Ints ints;
  const auto one = hn::Set(d, 1.0F);
  const auto needed =
      compute_max_block_sum(weights, depth, [](FloatVector w) HWY_ATTR { return w; });
  auto factor = hn::Div(hn::Set(d, 0.99F), hn::Max(needed, hn::Set(d, 1e-30F)));
  const auto round = [&](FloatVector w) HWY_ATTR { return hn::Round(hn::Mul(w, factor)); };
  // Rounding can add to the load, so shrink the columns that end up over.
  while (true) {
    const auto over = hn::Gt(compute_max_block_sum(weights, depth, round), one);
    if (hn::AllFalse(d, over)) break;
    factor = hn::IfThenElse(over, hn::Mul(factor, hn::Set(d, 0.98F)), factor);
  }

  auto sum = hn::Zero(d);
  for (std::ptrdiff_t first = 0; first / 4 < count_quads(depth); first += 4) {
    auto quad = hn::Zero(ints);
    for (int i = 0; i < 4 && first + i < depth; ++i) {
      const auto weight = round(hn::Load(d, weights + ((first + i) * kPanelWidth)));
      sum = hn::Add(sum, weight);
      const auto byte = hn::And(hn::ConvertTo(ints, weight), hn::Set(ints, 0xFF));
      quad = hn::Or(quad, hn::ShiftLeftSame(byte, 8 * i));
    }
    hn::Store(quad, ints, quads + (first / 4 * kPanelWidth));
  }
  hn::Store(hn::Div(one, factor), d, scales);
  hn::Store(sum, d, sums);
}

// Shifts one panel's weights for Winograd's product.
HWY_MAYBE_UNUSED void pair_weights(std::int32_t* quads, int count, std::int32_t* starts) {
  const Ints ints;
  const hn::Repartition<std::uint8_t, Ints> unsigned_bytes;
  const hn::Repartition<std::int8_t, Ints> signed_bytes;
  auto total = hn::Zero(ints);
  for (std::ptrdiff_t quad = 0; quad < count; quad += 2) {
    const auto shifted = [&](std::ptrdiff_t index, auto bytes, int shift) HWY_ATTR {
      std::int32_t* weights = quads + (index * kPanelWidth);
      const auto moved =
          hn::Add(hn::BitCast(bytes, hn::Load(ints, weights)), hn::Set(bytes, shift));
      hn::Store(hn::BitCast(ints, moved), ints, weights);
      return moved;
    };
    total = hn::SumOfMulQuadAccumulate(ints, shifted(quad + 1, unsigned_bytes, kShift),
                                       shifted(quad, signed_bytes, -kShift), total);
  }
  hn::Store(hn::Neg(total), ints, starts);
}

// Each lane and its mirror image within groups of kGroup become their sum and their difference.
template <int kGroup>
HWY_INLINE FloatVector mix_lanes(FloatVector x) {
  if constexpr (kGroup > kLanes) {
    return x;
  } else {
    const Floats d;
    const Ints ints;
    const auto upper = hn::RebindMask(d, hn::TestBit(hn::Iota(ints, 0), hn::Set(ints, kGroup / 2)));
    FloatVector mirrored;
    if constexpr (kGroup == 2) {
      mirrored = hn::Reverse2(d, x);
    } else if constexpr (kGroup == 4) {
      mirrored = hn::Reverse4(d, x);
    } else if constexpr (kGroup == 8) {
      mirrored = hn::Reverse8(d, x);
    } else {
      mirrored = hn::Reverse(d, x);
    }
    return mix_lanes<2 * kGroup>(
        hn::MulAdd(x, hn::IfThenElse(upper, hn::Set(d, -1.0F), hn::Set(d, 1.0F)), mirrored));
  }
}

// Multiplies every dot product between two mixed rows by kMixedTerms.
HWY_INLINE void apply_hadamard_transform(const float* values, int count, float* out) {
  const Floats d;
  constexpr int kVectors = kHadamardSize / kLanes;
  for (std::ptrdiff_t first = 0; first < count; first += kHadamardSize) {
    FloatVector x[kVectors];
    unrolled<kVectors>([&](int v) HWY_ATTR {
      x[v] = mix_lanes<2>(hn::LoadU(d, values + first + (std::ptrdiff_t{v} * kLanes)));
    });
    unrolled<std::countr_zero(unsigned{kVectors})>([&](int stage) HWY_ATTR {
      unrolled<kVectors / 2>([&](int pair) HWY_ATTR {
        const int step = 1 << stage;
        const int v = (pair / step * 2 * step) + (pair % step);
        const auto difference = hn::Sub(x[v], x[v + step]);
        x[v] = hn::Add(x[v], x[v + step]);
        x[v + step] = difference;
      });
    });
    unrolled<kVectors>(
        [&](int v) HWY_ATTR { hn::Store(x[v], d, out + first + (std::ptrdiff_t{v} * kLanes)); });
  }
}

// A panel at a time, so that its passes stay in cache.
HWY_FLATTEN void quantize_weights(ConstMatrix columns, bool mixed, std::int32_t* quads,
                                  float* scales, float* sums, std::int32_t* starts) {
  const int depth = columns.columns;
  Buffer<float> memory;
  PackedMatrix packed;
  for (int first = 0; first < columns.rows; first += kPanelWidth) {
    ConstMatrix panel = columns.slice_rows(first, std::min(kPanelWidth, columns.rows - first));
    if (mixed) {
      const Matrix rows = memory.matrix(panel.rows, depth);
      for (int row = 0; row < rows.rows; ++row)
        apply_hadamard_transform(panel.row(row), depth, rows.row(row));
      panel = rows;
    }
    packed.pack(transposed(panel), Precision::fp32);
    for (int at = 0; at < kPanelWidth; at += kLanes)
      quantize_columns(packed.panel(0) + at, depth, quads + at, scales + first + at,
                       sums + first + at);
    for (int at = 0; mixed && at < kPanelWidth; ++at) scales[first + at] /= kHadamardSize;
    if constexpr (kWinograd) pair_weights(quads, count_quads(depth), starts + first);
    quads += std::ptrdiff_t{count_quads(depth)} * kPanelWidth;
  }
}

HWY_INLINE RowScale scale_of(const float* values, int count) {
  const auto [low, high] = find_min_max(values, count);
  // The second term keeps low_in_steps small enough to be exact, even if all values are equal.
  const float range = std::max({high - low, std::abs(low) / 1024, 1e-20F});
  const float steps_per_unit = kMaxActivation / range;
  return {low * steps_per_unit, range * (1.0F / kMaxActivation), steps_per_unit};
}

HWY_INLINE void quantize_row(const float* values, int count, RowScale scale, std::uint8_t* bytes) {
  const auto level = [&](auto d, int at) HWY_ATTR {
    return hn::NearestInt(hn::MulSub(hn::LoadU(d, values + at), hn::Set(d, scale.steps_per_unit),
                                     hn::Set(d, scale.low_in_steps)));
  };
  // The last step of a sum may reach the end of the row.
  const hn::Repartition<std::uint8_t, Floats> narrow;
  for (int at = count / 64 * 64; at < round_up(count, 64); at += hn::MaxLanes(narrow))
    hn::StoreU(hn::Zero(narrow), narrow, bytes + at);
  int done = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::Repartition<std::int16_t, Floats> shorts;
  const auto two_levels = [&](int at) HWY_ATTR {
    return hn::OrderedDemote2To(shorts, level(Floats(), at), level(Floats(), at + kLanes));
  };
  for (; done + (4 * kLanes) <= count; done += 4 * kLanes) {
    hn::StoreU(hn::OrderedDemote2To(narrow, two_levels(done), two_levels(done + (2 * kLanes))),
               narrow, bytes + done);
  }
#endif
  for_each_vector(count - done, [&](auto d, int at) HWY_ATTR {
    const hn::Rebind<std::uint8_t, decltype(d)> few;
    hn::StoreU(hn::DemoteTo(few, level(d, done + at)), few, bytes + done + at);
  });
}

// Over each pair of terms, the sum of a(b - shift) + b * shift.
HWY_MAYBE_UNUSED HWY_INLINE std::int32_t compute_activation_offset(const std::int32_t* quads,
                                                                   int count) {
  const Ints ints;
  const hn::Repartition<std::uint8_t, Ints> unsigned_bytes;
  const hn::Repartition<std::int8_t, Ints> signed_bytes;
  const auto shift = hn::Set(signed_bytes, kShift);
  auto total = hn::Zero(ints);
  for (int at = 0; at < count; at += kLanes) {
    const auto terms = hn::LoadN(ints, quads + at, count - at);
    const auto seconds = hn::Sub(hn::BitCast(signed_bytes, hn::Reverse2(ints, terms)), shift);
    const auto factors = hn::OddEven(hn::BitCast(ints, shift), hn::BitCast(ints, seconds));
    total = hn::SumOfMulQuadAccumulate(ints, hn::BitCast(unsigned_bytes, terms),
                                       hn::BitCast(signed_bytes, factors), total);
  }
  return hn::ReduceSum(ints, total);
}

// Finding a row's scale is a long chain of dependent steps, so several are found side by side.
HWY_FLATTEN void quantize_rows(ConstMatrix values, RowScale* scales,
                               MatrixView<std::int32_t> quads) {
  constexpr int kTogether = 8;
  for (int first = 0; first < values.rows; first += kTogether) {
    const int end = std::min(first + kTogether, values.rows);
    for (int row = first; row < end; ++row) scales[row] = scale_of(values.row(row), values.columns);
    for (int row = first; row < end; ++row)
      quantize_row(values.row(row), values.columns, scales[row],
                   reinterpret_cast<std::uint8_t*>(quads.row(row)));
    if constexpr (kWinograd) {
      for (int row = first; row < end; ++row)
        scales[row].surplus =
            compute_activation_offset(quads.row(row), count_quads(values.columns));
    }
  }
}

HWY_FLATTEN void mix_and_quantize_rows(ConstMatrix values, RowScale* scales,
                                       MatrixView<std::int32_t> quads) {
  constexpr int kTogether = 2;
  thread_local Buffer<float> memory;
  for (int first = 0; first < values.rows; first += kTogether) {
    const Matrix mixed = memory.matrix(std::min(kTogether, values.rows - first), values.columns);
    for (int row = 0; row < mixed.rows; ++row)
      apply_hadamard_transform(values.row(first + row), values.columns, mixed.row(row));
    quantize_rows(mixed, scales + first, quads.slice_rows(first, mixed.rows));
  }
}

struct QuantizedProduct {
  // Winograd's product needs more registers for its factors.
  static constexpr int kSums = kWinograd ? 18 : kAccumulators;

  MatrixView<const std::int32_t> left;
  const RowScale* row_scales;
  const QuantizedMatrix& right;
  Matrix out;
  ConstMatrix addend;

  // Calls add(row, vector, activation bytes, weight bytes) for each term of quads [first, end).
  template <int kRows, int kVectors, class Add>
  HWY_INLINE void for_each_term(int row, int panel, int first, int end, const Add& add) const {
    const Ints ints;
    const hn::Repartition<std::uint8_t, Ints> unsigned_bytes;
    const hn::Repartition<std::int8_t, Ints> signed_bytes;
    const std::ptrdiff_t stride = left.stride;
    const std::ptrdiff_t panel_size = right.panel(1) - right.panel(0);
    const std::int32_t* factors = left.row(row) + first;
    const std::int32_t* weights = right.panel(panel) + (std::ptrdiff_t{first} * kPanelWidth);
    const std::int32_t* const last = left.row(row) + end;
    HWY_UNROLL(1)
    for (; factors != last; ++factors, weights += kPanelWidth) {
      unrolled<kRows>([&](int r) HWY_ATTR {
        const auto factor = hn::BitCast(unsigned_bytes, hn::Set(ints, factors[r * stride]));
        unrolled<kVectors>([&](int v) HWY_ATTR {
          const std::int32_t* source = weights + (v / kPanelVectors * panel_size);
          add(r, v, factor,
              hn::BitCast(signed_bytes,
                          hn::Load(ints, source + (std::ptrdiff_t{v} % kPanelVectors * kLanes))));
        });
      });
    }
  }

  template <int kRows, int kVectors>
  HWY_INLINE void sum_in_pairs(int row, int panel, IntVector* sums) const {
    const Ints ints;
    const hn::Repartition<std::uint8_t, Ints> unsigned_bytes;
    const hn::Repartition<std::int8_t, Ints> signed_bytes;
    const std::ptrdiff_t stride = left.stride;
    const std::ptrdiff_t panel_size = right.panel(1) - right.panel(0);
    const std::int32_t* factors = left.row(row);
    const std::int32_t* weights = right.panel(panel);
    const std::int32_t* const last = factors + right.quads();
    unrolled<kRows * kVectors>([&](int i) HWY_ATTR {
      sums[i] =
          hn::Load(ints, right.starts() + ((std::ptrdiff_t{panel} + (i % kVectors)) * kLanes));
    });
    HWY_UNROLL(1)
    for (; factors != last; factors += 2, weights += std::ptrdiff_t{2} * kPanelWidth) {
      unrolled<kRows>([&](int r) HWY_ATTR {
        const auto a = hn::BitCast(unsigned_bytes, hn::Set(ints, factors[r * stride]));
        const auto b = hn::BitCast(signed_bytes, hn::Set(ints, factors[(r * stride) + 1]));
        unrolled<kVectors>([&](int v) HWY_ATTR {
          const auto x = hn::BitCast(signed_bytes, hn::Load(ints, weights + (v * panel_size)));
          const auto y =
              hn::BitCast(unsigned_bytes, hn::Load(ints, weights + (v * panel_size) + kPanelWidth));
          IntVector& sum = sums[(r * kVectors) + v];
          sum = hn::SumOfMulQuadAccumulate(ints, hn::Add(a, y), hn::Add(b, x), sum);
        });
      });
    }
    unrolled<kRows * kVectors>([&](int i) HWY_ATTR {
      sums[i] = hn::Sub(sums[i], hn::Set(ints, row_scales[row + (i / kVectors)].surplus));
    });
  }

  template <int kRows, int kVectors>
  HWY_NOINLINE HWY_FLATTEN void tile(int row, int panel) const {
    const Ints ints;
    constexpr int kCount = kRows * kVectors;
    HWY_ALIGN std::int32_t totals[kCount][kLanes];
    if constexpr (kSumsInShorts) {
      const hn::Repartition<std::int16_t, Ints> shorts;
      // Treating the first block apart would have the compiler copy the loop, and spill in it.
      unrolled<kCount>([&](int i) HWY_ATTR { hn::Store(hn::Zero(ints), ints, totals[i]); });
      for (int first = 0; first < right.quads(); first += kBlockQuads) {
        hn::Vec<decltype(shorts)> sums[kCount];
        unrolled<kCount>([&](int i) HWY_ATTR { sums[i] = hn::Zero(shorts); });
        const int end = std::min(right.quads(), first + kBlockQuads);
        for_each_term<kRows, kVectors>(
            row, panel, first, end, [&](int r, int v, auto a, auto w) HWY_ATTR {
              auto& sum = sums[(r * kVectors) + v];
              sum = hn::Add(sum, hn::SatWidenMulPairwiseAdd(shorts, a, w));
            });
        unrolled<kCount>([&](int i) HWY_ATTR {
          const auto total = hn::WidenMulPairwiseAdd(ints, sums[i], hn::Set(shorts, 1));
          hn::Store(hn::Add(total, hn::Load(ints, totals[i])), ints, totals[i]);
        });
      }
    } else {
      IntVector sums[kCount];
      if constexpr (kWinograd) {
        sum_in_pairs<kRows, kVectors>(row, panel, sums);
      } else {
        unrolled<kCount>([&](int i) HWY_ATTR { sums[i] = hn::Zero(ints); });
        for_each_term<kRows, kVectors>(row, panel, 0, right.quads(),
                                       [&](int r, int v, auto a, auto w) HWY_ATTR {
                                         auto& sum = sums[(r * kVectors) + v];
                                         sum = hn::SumOfMulQuadAccumulate(ints, a, w, sum);
                                       });
      }
      unrolled<kCount>([&](int i) HWY_ATTR { hn::Store(sums[i], ints, totals[i]); });
    }
    finish<kVectors, kRows>(row, panel, totals[0]);
  }

  template <int kVectors, int kRows = 1>
  HWY_INLINE void finish(int row, int panel, const std::int32_t* totals) const {
    const Floats d;
    const int column = panel * kPanelWidth;
    const RowScale* scales = row_scales + row;
    const float* column_scales = right.scales() + column;
    const float* column_sums = right.sums() + column;
    store_tile<kRows, kVectors>(out, addend, row, column, [&](int r, int v) HWY_ATTR {
      const int at = v * kLanes;
      const auto total =
          hn::ConvertTo(d, hn::Load(Ints(), totals + (std::ptrdiff_t{r} * kVectors * kLanes) + at));
      const auto steps =
          hn::MulAdd(hn::Set(d, scales[r].low_in_steps), hn::Load(d, column_sums + at), total);
      return hn::Mul(steps, hn::Mul(hn::Set(d, scales[r].step), hn::Load(d, column_scales + at)));
    });
  }
};

void multiply_quantized(QuantizedRows left, const QuantizedMatrix& right, Matrix out,
                        ConstMatrix addend) {
  const QuantizedProduct product{left.quads, left.scales, right, out, addend};
  if (out.rows >= kFewestAmxRows && uses_amx())
    return run_amx_blocks(product, product.left.slice_rows(0, out.rows));
  // A recurrence repeats one product. Going back and forth finds its last panels still in L1.
  thread_local bool backwards = false;
  backwards = !backwards;
  run_tiles(product, out.rows, right.panels(), right.quads() * kPanelWidth * 4,
            backwards && out.rows <= kMaxTileRows);
}

}  // namespace
}  // namespace quoth::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quoth::kernels {

HWY_EXPORT(count_quads);
HWY_EXPORT(quantize_weights);
HWY_EXPORT(quantize_rows);
HWY_EXPORT(mix_and_quantize_rows);
HWY_EXPORT(multiply_quantized);

namespace {

bool is_mixed(int depth) { return depth >= 4 * kHadamardSize && depth % kHadamardSize == 0; }

}  // namespace

QuantizedMatrix::QuantizedMatrix(ConstMatrix columns)
    : quads_(HWY_DYNAMIC_DISPATCH(count_quads)(columns.columns)),
      panels_(ceil_div(columns.rows, kPanelWidth)) {
  const std::size_t count = static_cast<std::size_t>(panels_) * kPanelWidth;
  // AMX's last step runs past the end of a panel, and multiplies what it finds by zero.
  const std::size_t overrun = std::size_t{kAmxSide} * kPanelWidth;
  HWY_DYNAMIC_DISPATCH(quantize_weights)(
      columns, is_mixed(columns.columns), values_.reserve((count * quads_) + overrun),
      scales_.reserve(count), sums_.reserve(count), starts_.reserve(count));
}

void quantize(ConstMatrix values, QuantizedRows out) {
  if (is_mixed(values.columns))
    return HWY_DYNAMIC_DISPATCH(mix_and_quantize_rows)(values, out.scales, out.quads);
  HWY_DYNAMIC_DISPATCH(quantize_rows)(values, out.scales, out.quads);
}

void multiply(QuantizedRows left, const QuantizedMatrix& right, Matrix out, ConstMatrix addend) {
  HWY_DYNAMIC_DISPATCH(multiply_quantized)(left, right, out, addend);
}

}  // namespace quoth::kernels
#endif
