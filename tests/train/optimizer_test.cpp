#include "train/optimizer.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/full.h>
#include <ATen/ops/linalg_svdvals.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros_like.h>

#include "support.h"

namespace quoth {
namespace {

// The change that a first step makes to weights of zero.
at::Tensor compute_first_update(const char* optimizer, const at::Tensor& gradient) {
  Recipe recipe;
  recipe.optimizer = optimizer;
  recipe.rate = recipe.muon_rate = 0.5;
  const auto zeros = [&] { return at::zeros_like(gradient); };
  const ParameterState state{zeros(), zeros(), zeros(), zeros()};
  update_parameter(recipe, op::Parameter::Role::matrix, state, gradient.clone(), {1, 1, 1});
  return state.weights;
}

TEST(Optimizer, FirstUpdatesMatchPublishedFormulas) {
  const at::Tensor gradient = at::full({1, 1}, 3.0F);
  EXPECT_NEAR(compute_first_update("adamw", gradient).item<float>(), -0.5, 1e-6);
  EXPECT_NEAR(compute_first_update("adadelta", gradient).item<float>(),
              -0.5 * 3 * std::sqrt(1e-6 / (0.9 + 1e-6)), 1e-8);
}

TEST(Optimizer, MuonUpdateIsNearlyOrthogonal) {
  for (const auto& [rows, columns] : {std::pair{20, 60}, {80, 20}}) {
    const at::Tensor gradient =
        at::tensor(noise(std::size_t{1} * rows * columns, 1, 100)).view({rows, columns});
    const at::Tensor step = compute_first_update("muon", gradient);
    const at::Tensor singular_values = at::linalg_svdvals(step) / (rows > columns ? 1 : 0.5);
    EXPECT_GT(singular_values.min().item<float>(), 0.6);
    EXPECT_LT(singular_values.max().item<float>(), 1.3);
    EXPECT_LT((step * gradient).sum().item<float>(), 0);
  }
}

}  // namespace
}  // namespace quoth
