#include "train/optimizer.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/full.h>
#include <ATen/ops/linalg_vector_norm.h>

#include <algorithm>
#include <cmath>

namespace quoth {
namespace {

using at::Tensor;

void apply_adamw(const ParameterState& state, const Tensor& gradient, double rate, double decay,
                 std::int64_t step) {
  const Tensor steps = at::full({}, static_cast<double>(step), gradient.options());
  at::_fused_adamw_(
      {state.weights}, {gradient}, {state.first_moment}, {state.second_moment}, {}, {steps}, rate,
      /*beta1=*/0.9, /*beta2=*/0.999, decay, /*eps=*/1e-8, /*amsgrad=*/false, /*maximize=*/false);
}

// Zeiler (2012), with PyTorch's constants.
void apply_adadelta(const ParameterState& state, const Tensor& gradient, double rate,
                    double decay) {
  constexpr double kRho = 0.9;
  constexpr double kEpsilon = 1e-6;
  state.second_moment.mul_(kRho).addcmul_(gradient, gradient, 1 - kRho);
  gradient.mul_((state.first_moment + kEpsilon).div_(state.second_moment + kEpsilon).sqrt_());
  state.first_moment.mul_(kRho).addcmul_(gradient, gradient, 1 - kRho);
  state.weights.mul_(1 - (rate * decay)).sub_(gradient, rate);
}

// Of each pair of matrices. LibTorch's own is several times slower on AMD processors.
Tensor multiply_batched(const Tensor& left, const Tensor& right, kernels::Precision precision) {
  if (!left.is_cpu()) return left.bmm(right);
  const auto matrix = [](const Tensor& all, std::int64_t index) {
    return kernels::dense(all.data_ptr<float>() + (index * all.stride(0)),
                          static_cast<int>(all.size(1)), static_cast<int>(all.size(2)));
  };
  const auto operand = [&](const Tensor& all, std::int64_t index) {
    kernels::Operand strided = matrix(all, index);
    strided.row_stride = all.stride(1);
    strided.column_stride = all.stride(2);
    return strided;
  };
  Tensor out = left.new_empty({left.size(0), left.size(1), right.size(2)});
  for (std::int64_t i = 0; i < left.size(0); ++i)
    multiply(operand(left, i), operand(right, i), matrix(out, i), {}, precision);
  return out;
}

// Pushes every singular value of each matrix towards 1, by Newton-Schulz iteration.
Tensor orthogonalize(const Tensor& matrices, kernels::Precision precision) {
  if (matrices.size(1) > matrices.size(2)) return orthogonalize(matrices.mT(), precision).mT();
  Tensor x = matrices /
             (at::linalg_vector_norm(matrices, 2, at::IntArrayRef{1, 2}, /*keepdim=*/true) + 1e-12);
  for (int iteration = 0; iteration < 5; ++iteration) {
    const Tensor gram = multiply_batched(x, x.mT(), precision);
    const Tensor polynomial =
        multiply_batched(gram, gram, precision).mul_(2.0315).add_(gram, -4.7750);
    polynomial.diagonal(0, 1, 2).add_(3.4445);
    x = multiply_batched(polynomial, x, precision);
  }
  return x;
}

// Jordan et al. (2024). Each block of rows, such as one LSTM gate's, is treated on its own,
// which costs a fraction as much.
void apply_muon(const ParameterState& state, const Tensor& gradient, double rate, double decay,
                kernels::Precision precision) {
  constexpr double kMomentum = 0.95;
  std::int64_t block_rows = std::min<std::int64_t>(gradient.size(0), 128);
  while (gradient.size(0) % block_rows != 0) --block_rows;
  state.first_moment.lerp_(gradient, 1 - kMomentum);
  const Tensor blocks =
      gradient.lerp_(state.first_moment, kMomentum).view({-1, block_rows, gradient.size(1)});
  const double aspect_ratio =
      std::max(1.0, static_cast<double>(block_rows) / static_cast<double>(gradient.size(1)));
  state.weights.mul_(1 - (rate * decay))
      .view_as(blocks)
      .sub_(orthogonalize(blocks, precision), rate * std::sqrt(aspect_ratio));
}

}  // namespace

void update_parameter(const Recipe& recipe, op::Parameter::Role role, const ParameterState& state,
                      const Tensor& gradient, UpdatePlan plan) {
  const bool is_matrix = role == op::Parameter::Role::matrix;
  const double decay = is_matrix ? recipe.weight_decay : 0;
  if (plan.gradient_factor != 1) gradient.mul_(plan.gradient_factor);
  if (recipe.optimizer == "adadelta") {
    apply_adadelta(state, gradient, recipe.rate * plan.rate_factor, decay);
  } else if (recipe.optimizer == "muon" && is_matrix && std::ranges::min(gradient.sizes()) >= 16) {
    apply_muon(state, gradient, recipe.muon_rate * plan.rate_factor, decay, recipe.precision());
  } else {
    apply_adamw(state, gradient, recipe.rate * plan.rate_factor, decay, plan.step);
  }
  // The decay is lower in early steps, so that the average does not retain the initial weights.
  const auto step = static_cast<double>(plan.step);
  state.average.lerp_(state.weights, 1 - std::min(recipe.average, step / (step + 9)));
}

}  // namespace quoth
