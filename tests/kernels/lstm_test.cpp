#include "kernels/lstm.h"

#include "each_instruction_set.h"
#include "support.h"

namespace quoth::kernels {
namespace {

class Lstm : public EachInstructionSet {};

// With no recurrent weights, the gates are the bias, and only the activations can differ.
TEST_P(Lstm, RoughActivationsStayCloseToExactOnes) {
  constexpr int kRows = 30;
  constexpr int kSize = 37;
  const std::vector<float> zeros(std::size_t{4} * kSize * kSize);
  std::vector<float> bias = noise(std::size_t{4} * kSize * kRows, 1, 6);
  bias[0] = 1e30F;
  bias[kSize] = -1e30F;
  const auto read = [&](Precision precision) {
    const Projection nothing(dense(zeros.data(), 4 * kSize, kSize), precision);
    const ConstMatrix values = dense(zeros.data(), kRows, kSize);
    QuantizedMemory memory;
    const ProjectionInput input{values, memory.allocate_rows(values)};
    nothing.prepare(input);
    std::vector<float> hidden(std::size_t{kRows} * kSize);
    run_lstm_inference(input, {nothing, nothing, dense(bias.data(), kRows, 4 * kSize)},
                       {std::array{0, 3, kRows}}, Direction::backward,
                       dense(hidden.data(), kRows, kSize));
    return hidden;
  };
  EXPECT_TRUE(all_near(read(Precision::int8), read(Precision::fp32), 3e-3));
}

QUOTH_FOR_EACH_INSTRUCTION_SET(Lstm);

}  // namespace
}  // namespace quoth::kernels
