#include "kernels/rowwise.h"

#include <numeric>

#include "each_instruction_set.h"
#include "support.h"

namespace quoth::kernels {
namespace {

class Rowwise : public EachInstructionSet {};

TEST_P(Rowwise, DropoutDropsItsShareAndKeepsTheMean) {
  std::vector<std::uint32_t> keys(200);
  std::iota(keys.begin(), keys.end(), 0);
  std::vector<float> values(keys.size() * 250, 1);
  const Matrix matrix = dense(values.data(), 200, 250);
  dropout(matrix, {keys, 99, 0.2F}, matrix);
  EXPECT_NEAR(static_cast<double>(std::ranges::count(values, 0.0F)) / 50000, 0.2, 0.01);
  EXPECT_NEAR(std::reduce(values.begin(), values.end(), 0.0) / 50000, 1, 0.01);
}

TEST_P(Rowwise, SoftmaxSurvivesExtremeScores) {
  std::vector<float> values = {-1e9F, 1e4F, 1e4F, -3, 0};
  softmax_forward(dense(values.data(), 1, 5), dense(values.data(), 1, 5));
  EXPECT_TRUE(all_near(values, std::array{0.0F, 0.5F, 0.5F, 0.0F, 0.0F}, 1e-6));
}

TEST_P(Rowwise, TanhSurvivesExtremeInputs) {
  std::vector<float> values = {-1e30F, -50, -0.5F, 0, 50, 1e30F};
  activate(Activation::tanh, dense(values.data(), 1, 6), dense(values.data(), 1, 6));
  EXPECT_TRUE(all_near(values, std::array{-1.0F, -1.0F, std::tanh(-0.5F), 0.0F, 1.0F, 1.0F}, 1e-6));
}

TEST_P(Rowwise, GeluIsTheExactOne) {
  std::vector<float> values = noise(1000, 1, 8);
  values.insert(values.end(), {-1e6F, 0, 1e6F});
  std::vector<float> right;
  right.reserve(values.size());
  for (const double x : values)
    right.push_back(static_cast<float>(x * std::erfc(-x / std::sqrt(2)) / 2));
  activate(Activation::gelu, dense(values.data(), 1, 1003), dense(values.data(), 1, 1003));
  EXPECT_TRUE(all_near(values, right, 2e-6));
}

QUOTH_FOR_EACH_INSTRUCTION_SET(Rowwise);

}  // namespace
}  // namespace quoth::kernels
