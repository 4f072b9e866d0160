// Conversions between stored and working precision, and the instruction set that does them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/safetensors.h"

namespace quoth::kernels {

void widen(std::span<const Half> halves, float* out);
// Reads `count` numbers from element `first` on, of a tensor in fp32, fp16 or bf16, aligned or not.
void widen(const TensorView& tensor, std::size_t first, std::size_t count, float* out);
bool holds_floats(const TensorView& tensor);
void narrow(std::span<const float> values, Half* out);
void dequantize(std::span<const std::int8_t> levels, float scale, float* out);

// The one that run-time dispatch chose, such as "AVX2".
std::string_view get_instruction_set();

}  // namespace quoth::kernels
