// Kernels that treat each row on its own. An output may be the memory of an input.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/matrix.h"

namespace quoth::kernels {

enum class Arithmetic : std::uint8_t { add, subtract, multiply, maximum };

void combine(Arithmetic operation, ConstMatrix left, ConstMatrix right, Matrix out);
void copy(ConstMatrix from, Matrix to);
// Folds all rows into one.
void reduce_rows(Arithmetic operation, ConstMatrix rows, float* out);

enum class Activation : std::uint8_t { relu, tanh, gelu };

void activate(Activation function, ConstMatrix input, Matrix out);

// With logits = [t; h]: out = sigmoid(h) * relu(t) + (1 - sigmoid(h)) * carried.
void gate_forward(ConstMatrix carried, ConstMatrix logits, Matrix out);
void gate_backward(ConstMatrix carried, ConstMatrix logits, ConstMatrix out_gradient,
                   Matrix carried_gradient, Matrix logit_gradient);

// Of the logits times a positive scale.
void softmax_forward(ConstMatrix logits, Matrix out, float scale = 1);
// Turns the gradient of `out` into that of the logits.
void softmax_backward(ConstMatrix out, Matrix gradient);

// An element is kept if a hash of its row's key, the salt and its column is at least the bound.
struct DropoutMask {
  static constexpr std::uint32_t kColumnStep = 0x9E3779B9;
  static constexpr std::uint32_t kFirstMultiplier = 0x7FEB352D;
  static constexpr std::uint32_t kSecondMultiplier = 0x846CA68B;

  std::span<const std::uint32_t> row_keys;
  std::uint32_t salt;
  float rate;

  // The hash's top 24 bits are compared with this.
  [[nodiscard]] std::int32_t bound() const { return static_cast<std::int32_t>(rate * 0x1p24F); }
};

// Is its own gradient.
void dropout(ConstMatrix input, const DropoutMask& mask, Matrix out);

}  // namespace quoth::kernels
