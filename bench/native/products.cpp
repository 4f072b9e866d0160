// Quoth's matrix products beside oneDNN's, in the shapes of BiDAF Pro Max. Run it with
// OMP_NUM_THREADS=1. Quoth's int8 time includes quantising the input; oneDNN's does not.
#include <benchmark/benchmark.h>

#include <oneapi/dnnl/dnnl.hpp>
#include <vector>

#include "kernels/projection.h"

namespace quoth::kernels {
namespace {

struct Shape {
  int rows;
  int depth;
  int columns;

  explicit Shape(const benchmark::State& state)
      : rows(static_cast<int>(state.range(0))),
        depth(static_cast<int>(state.range(1))),
        columns(static_cast<int>(state.range(2))) {}

  void report(benchmark::State& state) const {
    state.counters["operations"] = benchmark::Counter(
        2.0 * rows * depth * columns, benchmark::Counter::kIsIterationInvariantRate);
  }
};

std::vector<float> filled(int rows, int columns) {
  std::vector<float> values(static_cast<std::size_t>(rows) * columns);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i % 23) - 11;
  return values;
}

void time_quoth_product(benchmark::State& state, Precision precision) {
  const Shape shape(state);
  const std::vector<float> input = filled(shape.rows, shape.depth);
  const std::vector<float> weight = filled(shape.columns, shape.depth);
  Buffer<float> out;
  const Projection projection(dense(weight.data(), shape.columns, shape.depth), precision);
  while (state.KeepRunning())
    projection.apply(dense(input.data(), shape.rows, shape.depth),
                     out.matrix(shape.rows, shape.columns));
  shape.report(state);
}

void time_onednn_product(benchmark::State& state, Precision precision) {
  using dnnl::memory;
  using Type = memory::data_type;
  const Shape shape(state);
  const bool int8 = precision == Precision::int8;
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  const dnnl::stream stream(engine);
  const dnnl::matmul::primitive_desc plan(
      engine, {{shape.rows, shape.depth}, int8 ? Type::u8 : Type::f32, memory::format_tag::ab},
      {{shape.depth, shape.columns}, int8 ? Type::s8 : Type::f32, memory::format_tag::any},
      {{shape.rows, shape.columns}, Type::f32, memory::format_tag::ab});
  const auto zeros = [&](const memory::desc& layout) {
    memory values(layout, engine);
    std::fill_n(static_cast<char*>(values.get_data_handle()), layout.get_size(), 0);
    return values;
  };
  const std::unordered_map<int, memory> operands = {{DNNL_ARG_SRC, zeros(plan.src_desc())},
                                                    {DNNL_ARG_WEIGHTS, zeros(plan.weights_desc())},
                                                    {DNNL_ARG_DST, zeros(plan.dst_desc())}};
  const dnnl::matmul product(plan);
  while (state.KeepRunning()) product.execute(stream, operands);
  shape.report(state);
}

// The hardware's ceiling: its widest int8 multiplication, back to back on registers.
void multipliers(benchmark::State& state) {
  const bool wide = __builtin_cpu_supports("avx512vnni");
  const bool only_avx2 = __builtin_cpu_supports("avx2") && !__builtin_cpu_supports("avx512f");
  if (has_amx() || !(wide || only_avx2))
    return state.SkipWithMessage("this processor's widest is neither AVX-512 VNNI nor AVX2");
  constexpr int kRounds = 1000;
  constexpr int kSums = 12;
#define QUOTH_REPEAT(instruction)                                                            \
  for (int round = 0; round < kRounds; ++round)                                              \
  asm volatile(".irp sum,1,2,3,4,5,6,7,8,9,10,11,12\n" instruction "\n.endr" ::              \
                   : "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", \
                     "xmm10", "xmm11", "xmm12")
  while (state.KeepRunning()) {
    if (wide) {
      QUOTH_REPEAT("vpdpbusd %%zmm0,%%zmm0,%%zmm\\sum");
    } else {
      QUOTH_REPEAT("vpmaddubsw %%ymm0,%%ymm0,%%ymm\\sum");
    }
  }
#undef QUOTH_REPEAT
  state.counters["operations"] = benchmark::Counter(2.0 * (wide ? 64 : 32) * kSums * kRounds,
                                                    benchmark::Counter::kIsIterationInvariantRate);
}

// One step of a recurrence; an LSTM's input, for one passage and for a batch; a fusion.
void shapes(benchmark::Benchmark* run) {
  run->Args({1, 100, 400})->Args({140, 200, 400})->Args({640, 200, 400})->Args({640, 600, 400});
}

BENCHMARK(multipliers);
BENCHMARK_CAPTURE(time_quoth_product, int8, Precision::int8)->Apply(shapes);
BENCHMARK_CAPTURE(time_onednn_product, int8, Precision::int8)->Apply(shapes);
BENCHMARK_CAPTURE(time_quoth_product, fp32, Precision::fp32)->Apply(shapes);
BENCHMARK_CAPTURE(time_onednn_product, fp32, Precision::fp32)->Apply(shapes);

}  // namespace
}  // namespace quoth::kernels
