// Vector loops and activation functions, compiled once for each instruction set.
#if defined(QUOTH_KERNELS_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef QUOTH_KERNELS_SIMD_INL_H
#undef QUOTH_KERNELS_SIMD_INL_H
#else
#define QUOTH_KERNELS_SIMD_INL_H
#endif

#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace quoth::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, 16>;
using FloatVector = hn::Vec<Floats>;
constexpr int kLanes = hn::MaxLanes(Floats());

// Calls body(tag, index) over [0, count). Narrower vectors take the tail, since masked stores
// are slow on some processors.
template <class Body>
HWY_INLINE HWY_FLATTEN void for_each_vector(int count, const Body& body) {
  constexpr hn::CappedTag<float, 4> kNarrow;
  constexpr int kNarrowLanes = hn::MaxLanes(kNarrow);
  int at = 0;
  for (; at + kLanes <= count; at += kLanes) body(Floats(), at);
  if constexpr (kNarrowLanes < kLanes) {
    for (; at + kNarrowLanes <= count; at += kNarrowLanes) body(kNarrow, at);
  }
  for (; at < count; ++at) body(hn::CappedTag<float, 1>(), at);
}

// Calls body(i) for i in [0, kCount), unrolled so that arrays indexed by i stay in registers.
template <int kCount, class Body>
HWY_INLINE void unrolled(const Body& body) {
  if constexpr (kCount > 0) {
    unrolled<kCount - 1>(body);
    body(kCount - 1);
  }
}

// The sum of term(tag, index) over [0, count).
template <class Term>
HWY_INLINE float sum_over(int count, const Term& term) {
  auto sums = hn::Zero(Floats());
  for_each_vector(count, [&](auto d, int at) HWY_ATTR {
    sums = hn::Add(sums, hn::ZeroExtendResizeBitCast(Floats(), d, term(d, at)));
  });
  return hn::ReduceSum(Floats(), sums);
}

constexpr float kLog2E = 1.44269504F;

// 2^x to a relative 3e-7.
template <class D>
HWY_INLINE hn::Vec<D> compute_exp2(D d, hn::Vec<D> x) {
  const auto of_fraction = [d](hn::Vec<D> fraction) HWY_ATTR {
    auto power = hn::Set(d, 1.32647272e-3F);
    for (const float coefficient :
         {9.67151265e-3F, 5.55073374e-2F, 2.40222421e-1F, 6.93146978e-1F, 1.0F}) {
      power = hn::MulAdd(power, fraction, hn::Set(d, coefficient));
    }
    return power;
  };
  // Keeps results and their products clear of denormals.
  x = hn::Max(x, hn::Set(d, -60.0F));
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  const auto whole = hn::Round(x);
  return hn::MulByFloorPow2(of_fraction(hn::Sub(x, whole)), whole);
#else
  const hn::RebindToSigned<D> integers;
  x = hn::Min(x, hn::Set(d, 60.0F));
  // Adding 1.5 * 2^23 rounds to an integer, which is left in the low bits.
  const auto shift = hn::Set(d, 12582912.0F);
  const auto shifted = hn::Add(x, shift);
  const auto power = of_fraction(hn::Sub(x, hn::Sub(shifted, shift)));
  return hn::BitCast(
      d, hn::Add(hn::BitCast(integers, power), hn::ShiftLeft<23>(hn::BitCast(integers, shifted))));
#endif
}

template <class D>
HWY_INLINE hn::Vec<D> sigmoid(D d, hn::Vec<D> x) {
  const auto one = hn::Set(d, 1.0F);
  return hn::Div(one, hn::Add(one, compute_exp2(d, hn::Mul(x, hn::Set(d, -kLog2E)))));
}

// In a form that is still right if the power is infinite.
template <class D>
HWY_INLINE hn::Vec<D> tanh(D d, hn::Vec<D> x) {
  const auto one = hn::Set(d, 1.0F);
  const auto decay = compute_exp2(d, hn::Mul(x, hn::Set(d, -2 * kLog2E)));
  return hn::Sub(hn::Div(hn::Set(d, 2.0F), hn::Add(one, decay)), one);
}

// x times the normal distribution function, to 5e-7. The logarithm of its tail is nearly a
// polynomial.
template <class D>
HWY_INLINE hn::Vec<D> gelu(D d, hn::Vec<D> x) {
  const auto size = hn::Abs(x);
  auto tail = hn::Set(d, -4.73308439e-4F);
  for (const float coefficient :
       {7.08454917e-3F, -5.18273569e-2F, -4.59992475e-1F, -1.15078783F, -1.00003763F})
    tail = hn::MulAdd(tail, size, hn::Set(d, coefficient));
  return hn::NegMulAdd(size, compute_exp2(d, tail), hn::Max(x, hn::Zero(d)));
}

// The derivatives, from the functions' outputs.
template <class V>
HWY_INLINE V compute_sigmoid_derivative(V y) {
  return hn::NegMulAdd(y, y, y);
}

template <class V>
HWY_INLINE V compute_tanh_derivative(V y) {
  return hn::NegMulAdd(y, y, hn::Set(hn::DFromV<V>(), 1.0F));
}

struct MinMax {
  float low;
  float high;
};

HWY_INLINE MinMax find_min_max(const float* values, int count) {
  const Floats d;
  if (count < 2 * kLanes) {
    MinMax found{values[0], values[0]};
    for (int at = 1; at < count; ++at) {
      found = {HWY_MIN(found.low, values[at]), HWY_MAX(found.high, values[at])};
    }
    return found;
  }
  // The last two vectors may overlap the others, which does not change an extreme.
  auto first = hn::LoadU(d, values + count - kLanes - kLanes);
  auto second = hn::LoadU(d, values + count - kLanes);
  auto low = hn::Min(first, second);
  auto high = hn::Max(first, second);
  for (int at = 0; at + kLanes + kLanes < count; at += 2 * kLanes) {
    first = hn::LoadU(d, values + at);
    second = hn::LoadU(d, values + at + kLanes);
    low = hn::Min(low, hn::Min(first, second));
    high = hn::Max(high, hn::Max(first, second));
  }
  return {hn::ReduceMin(d, low), hn::ReduceMax(d, high)};
}

}  // namespace quoth::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
