#include "kernels/similarity.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/similarity.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quoth::kernels::HWY_NAMESPACE {
namespace {

void accumulate_rows_simd(const std::int8_t* table, const float* scales,
                          std::span<const std::uint16_t> ids, float* sums) {
  constexpr int kTileVectors = 8;
  constexpr Floats kFloats;
  constexpr hn::Rebind<std::int8_t, Floats> kBytes;
  constexpr hn::RebindToSigned<Floats> kIntegers;
  for (int column = 0; column < kEmbeddingSize; column += kTileVectors * kLanes) {
    FloatVector tile[kTileVectors];
    unrolled<kTileVectors>([&](int i) HWY_ATTR {
      tile[i] = hn::LoadU(kFloats, sums + column + (std::ptrdiff_t{i} * kLanes));
    });
    for (const std::size_t id : ids) {
      const std::int8_t* row = table + (id * kEmbeddingSize) + column;
      const auto scale = hn::Set(kFloats, scales[id]);
      unrolled<kTileVectors>([&](int i) HWY_ATTR {
        const auto values =
            hn::PromoteTo(kIntegers, hn::LoadU(kBytes, row + (std::ptrdiff_t{i} * kLanes)));
        // Not MulAdd, which rounds differently where there is no fused instruction.
        tile[i] = hn::Add(tile[i], hn::Mul(hn::ConvertTo(kFloats, values), scale));
      });
    }
    unrolled<kTileVectors>([&](int i) HWY_ATTR {
      hn::StoreU(tile[i], kFloats, sums + column + (std::ptrdiff_t{i} * kLanes));
    });
  }
}

std::int32_t compute_dot_product_simd(const std::int8_t* left, const std::int8_t* right) {
#if HWY_TARGET == HWY_SCALAR
  std::int32_t sum = 0;
  for (int i = 0; i < kEmbeddingSize; ++i) sum += left[i] * right[i];
  return sum;
#else
  constexpr hn::CappedTag<std::int16_t, 32> kWords;
  constexpr hn::Rebind<std::int8_t, decltype(kWords)> kBytes;
  constexpr hn::RepartitionToWide<decltype(kWords)> kSums;
  auto sums = hn::Zero(kSums);
  for (std::size_t i = 0; i < kEmbeddingSize; i += hn::Lanes(kWords)) {
    sums = hn::Add(
        sums, hn::WidenMulPairwiseAdd(kSums, hn::PromoteTo(kWords, hn::LoadU(kBytes, left + i)),
                                      hn::PromoteTo(kWords, hn::LoadU(kBytes, right + i))));
  }
  return hn::ReduceSum(kSums, sums);
#endif
}

// Compiled for each target so that std::popcount is one instruction. Memory bandwidth bounds it.
void compute_hamming_distances_simd(const SignBits& query, const SignBits& double_weight,
                                    std::span<const SignBits> rows, std::uint16_t* distances) {
  for (const SignBits& row : rows) {
    int distance = 0;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::uint64_t difference = row[i] ^ query[i];
      distance += std::popcount(difference) + std::popcount(difference & double_weight[i]);
    }
    *distances++ = static_cast<std::uint16_t>(distance);
  }
}

}  // namespace
}  // namespace quoth::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quoth::kernels {

HWY_EXPORT(accumulate_rows_simd);
HWY_EXPORT(compute_dot_product_simd);
HWY_EXPORT(compute_hamming_distances_simd);

void accumulate_rows(const std::int8_t* table, const float* scales,
                     std::span<const std::uint16_t> ids, float* sums) {
  HWY_DYNAMIC_DISPATCH(accumulate_rows_simd)(table, scales, ids, sums);
}

std::int32_t compute_dot_product(const std::int8_t* left, const std::int8_t* right) {
  return HWY_DYNAMIC_DISPATCH(compute_dot_product_simd)(left, right);
}

void compute_hamming_distances(const SignBits& query, const SignBits& double_weight,
                               std::span<const SignBits> rows, std::uint16_t* distances) {
  HWY_DYNAMIC_DISPATCH(compute_hamming_distances_simd)(query, double_weight, rows, distances);
}

}  // namespace quoth::kernels
#endif
