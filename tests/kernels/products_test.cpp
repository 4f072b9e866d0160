#include "each_instruction_set.h"
#include "kernels/convert.h"
#include "kernels/projection.h"
#include "support.h"

namespace quoth::kernels {
namespace {

class Products : public EachInstructionSet {};

struct Problem {
  int rows;
  int depth;
  int columns;
  std::vector<float> left = noise(std::size_t{1} * rows * depth, 1);
  std::vector<float> weight = noise(std::size_t{1} * columns * depth, 2);
  std::vector<float> bias = noise(columns, 3);

  [[nodiscard]] ConstMatrix input() const { return dense(left.data(), rows, depth); }
  [[nodiscard]] ConstMatrix weights() const { return dense(weight.data(), columns, depth); }
  [[nodiscard]] ConstMatrix addend() const { return broadcast_row(bias.data(), rows, columns); }

  [[nodiscard]] std::vector<float> slowly() const {
    std::vector<float> out;
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) {
        double sum = bias[column];
        for (int k = 0; k < depth; ++k)
          sum += double{input().row(row)[k]} * weights().row(column)[k];
        out.push_back(static_cast<float>(sum));
      }
    }
    return out;
  }

  [[nodiscard]] std::vector<float> projected(Precision precision) const {
    std::vector<float> out(std::size_t{1} * rows * columns);
    Projection(weights(), precision).apply(input(), dense(out.data(), rows, columns), addend());
    return out;
  }

  // Rounding errors add up like a random walk.
  [[nodiscard]] double tolerance(Precision precision) const {
    constexpr std::array kPerTerm = {2e-6, 8e-3, 5e-2};
    return kPerTerm.at(static_cast<std::size_t>(precision)) * std::sqrt(depth);
  }
};

// Every tile shape, with and without ragged edges, and depths that need several passes.
std::vector<Problem> problems() {
  std::vector<Problem> all = {{9, 601, 37},  {7, 256, 21}, {3, 1100, 70}, {16, 64, 32},
                              {17, 100, 40}, {32, 3, 16},  {45, 200, 85}, {70, 1100, 420}};
  for (int rows = 1; rows <= 13; ++rows) {
    for (const int columns : {1, 16, 29, 48, 100, 209})
      all.push_back({rows, 1 + ((rows * columns) % 67), columns});
  }
  return all;
}

TEST_P(Products, RunOnTheChosenInstructionSet) {
  EXPECT_EQ(get_instruction_set(), hwy::TargetName(GetParam()));
}

TEST_P(Products, MatchASlowReference) {
  for (const Problem& problem : problems()) {
    for (const auto precision : {Precision::fp32, Precision::bf16, Precision::int8}) {
      EXPECT_TRUE(
          all_near(problem.projected(precision), problem.slowly(), problem.tolerance(precision)))
          << problem.rows << 'x' << problem.depth << 'x' << problem.columns << " in "
          << static_cast<int>(precision);
    }
  }
}

TEST_P(Products, TakeTransposedOperands) {
  for (const Problem& problem : problems()) {
    std::vector<float> flipped;
    for (int k = 0; k < problem.depth; ++k) {
      for (int row = 0; row < problem.rows; ++row) flipped.push_back(problem.input().row(row)[k]);
    }
    for (const auto precision : {Precision::fp32, Precision::bf16}) {
      std::vector<float> out(std::size_t{1} * problem.rows * problem.columns);
      multiply(transposed(dense(flipped.data(), problem.depth, problem.rows)),
               transposed(problem.weights()), dense(out.data(), problem.rows, problem.columns),
               problem.addend(), precision);
      EXPECT_TRUE(all_near(out, problem.slowly(), problem.tolerance(precision)));
    }
  }
}

TEST_P(Products, Int8SumsNeverSaturate) {
  Problem problem{2, 400, 16};
  std::ranges::fill(problem.weight, 1.0F);
  std::ranges::fill(problem.left, 1.0F);
  problem.left[0] = problem.left[400] = -1;
  // Equal weights round to a dozen levels, all the same way; an overflow would lose far more.
  EXPECT_TRUE(all_near(problem.projected(Precision::int8), problem.slowly(), 400.0 / 24));
}

TEST_P(Products, Int8KeepsSmallChannelsBesideAnOutlier) {
  Problem problem{5, 768, 40};
  for (std::size_t row = 0; row < 5; ++row) problem.left[(row * 768) + 77] = 150;
  const std::vector<float> right = problem.slowly();
  double squares = 0;
  for (std::size_t i = 0; const float got : problem.projected(Precision::int8))
    squares += std::pow(got - right[i++], 2);
  // Steps sized by the outlier would leave an error of 5.
  EXPECT_LT(std::sqrt(squares / 200), 2.5);
}

TEST_P(Products, ARowIsExactlyTheSameInAnyBatch) {
  // A ragged edge falls in tiles of different shapes.
  const Problem one{1, 100, 200};
  for (int rows = 2; rows < 35; ++rows) {
    const Problem many{rows, 100, 200};
    for (const auto precision : {Precision::fp32, Precision::bf16, Precision::int8}) {
      EXPECT_TRUE(all_near(one.projected(precision),
                           std::span<const float>(many.projected(precision)).first(200), 0));
    }
  }
}

TEST_P(Products, HalvesKeepElevenBits) {
  const std::vector<float> values = noise(37, 4);
  std::vector<Half> halves(values.size());
  std::vector<float> back(values.size());
  narrow(values, halves.data());
  widen(halves, back.data());
  EXPECT_TRUE(all_near(back, values, 0x1p-12));
}

QUOTH_FOR_EACH_INSTRUCTION_SET(Products);

}  // namespace
}  // namespace quoth::kernels
