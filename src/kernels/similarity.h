// Kernels for static text embeddings. Every instruction set gives identical results.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace quoth::kernels {

constexpr int kEmbeddingSize = 256;

// One bit for each dimension, set where the value is positive.
using SignBits = std::array<std::uint64_t, kEmbeddingSize / 64>;

// Adds scales[id] times row `id` of `table` to the kEmbeddingSize `sums`, for each id in order.
void accumulate_rows(const std::int8_t* table, const float* scales,
                     std::span<const std::uint16_t> ids, float* sums);

// Both vectors have kEmbeddingSize values.
std::int32_t compute_dot_product(const std::int8_t* left, const std::int8_t* right);

// distances[i] is the number of bits in which rows[i] differs from `query`, plus the number of
// those that are set in `double_weight`.
void compute_hamming_distances(const SignBits& query, const SignBits& double_weight,
                               std::span<const SignBits> rows, std::uint16_t* distances);

}  // namespace quoth::kernels
