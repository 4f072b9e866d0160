#include "kernels/lstm.h"

#include <algorithm>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/lstm.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quoth::kernels::HWY_NAMESPACE {
namespace {

// Activates the gates in place. The hidden state also goes to `out`.
// Two passes keep each chain of dependent instructions short enough to overlap with the next.
HWY_FLATTEN void step_cell(float* gates, const float* recurrent, float* cell, float* hidden,
                           float* out, std::ptrdiff_t size) {
  for_each_vector(size, [=](auto d, int at) HWY_ATTR {
    const auto sum = [&](int gate) HWY_ATTR {
      return hn::Add(hn::LoadU(d, gates + (gate * size) + at),
                     hn::LoadU(d, recurrent + (gate * size) + at));
    };
    const auto input = sigmoid(d, sum(0));
    const auto forget = sigmoid(d, sum(1));
    const auto candidate = tanh(d, sum(2));
    const auto output = sigmoid(d, sum(3));
    hn::StoreU(hn::MulAdd(forget, hn::LoadU(d, cell + at), hn::Mul(input, candidate)), d,
               cell + at);
    hn::StoreU(input, d, gates + at);
    hn::StoreU(forget, d, gates + size + at);
    hn::StoreU(candidate, d, gates + (2 * size) + at);
    hn::StoreU(output, d, gates + (3 * size) + at);
  });
  for_each_vector(size, [=](auto d, int at) HWY_ATTR {
    const auto state =
        hn::Mul(hn::LoadU(d, gates + (3 * size) + at), tanh(d, hn::LoadU(d, cell + at)));
    hn::StoreU(state, d, hidden + at);
    hn::StoreU(state, d, out + at);
  });
}

// tanh(x / kStretch), left as a fraction so that several can share one division.
template <int kStretch, class D>
HWY_INLINE void approximate_tanh(D d, hn::Vec<D> x, hn::Vec<D>& above, hn::Vec<D>& below) {
  constexpr float kOnce = kStretch;
  constexpr float kTwice = kOnce * kOnce;
  // The minimax fit that reaches 1 at this bound.
  x = hn::Clamp(x, hn::Set(d, -4.2F * kOnce), hn::Set(d, 4.2F * kOnce));
  const auto square = hn::Mul(x, x);
  above = hn::Mul(x, hn::Add(square, hn::Set(d, 12.875293F * kTwice)));
  below =
      hn::MulAdd(hn::MulAdd(square, hn::Set(d, 0.07378076F / kOnce), hn::Set(d, 5.232478F * kOnce)),
                 square, hn::Set(d, 12.904988F * kTwice * kOnce));
}

// sigmoid(x) is (1 + tanh(x / 2)) / 2, so this gives twice the sigmoid.
template <class D>
HWY_INLINE void approximate_gate(D d, const float* logits, hn::Vec<D>& above, hn::Vec<D>& below) {
  approximate_tanh<2>(d, hn::LoadU(d, logits), above, below);
  above = hn::Add(above, below);
}

template <class V>
HWY_INLINE V approximate_quotient(V above, V below) {
  // Only AVX-512's reciprocal has as many as 14 bits.
  if constexpr (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3)
    return hn::Mul(above, hn::ApproximateReciprocal(below));
  return hn::Div(above, below);
}

HWY_FLATTEN void step_rough_cells(ConstMatrix gates, Matrix cells, Matrix hidden,
                                  float* const* outs) {
  const std::ptrdiff_t size = cells.columns;
  for (int row = 0; row < cells.rows; ++row) {
    for_each_vector(
        size, [gate = gates.row(row), cell = cells.row(row), size](auto d, int at) HWY_ATTR {
          hn::Vec<decltype(d)> input, input_below, forget, forget_below, fresh, fresh_below;
          approximate_gate(d, gate + at, input, input_below);
          approximate_gate(d, gate + size + at, forget, forget_below);
          approximate_tanh<1>(d, hn::LoadU(d, gate + (2 * size) + at), fresh, fresh_below);
          const auto added_below = hn::Mul(input_below, fresh_below);
          const auto above = hn::MulAdd(hn::Mul(forget, hn::LoadU(d, cell + at)), added_below,
                                        hn::Mul(hn::Mul(input, fresh), forget_below));
          hn::StoreU(approximate_quotient(
                         above, hn::Mul(hn::Add(forget_below, forget_below), added_below)),
                     d, cell + at);
        });
  }
  for (int row = 0; row < cells.rows; ++row) {
    for_each_vector(size, [gate = gates.row(row) + (3 * size), cell = cells.row(row),
                           state = hidden.row(row), out = outs[row]](auto d, int at) HWY_ATTR {
      hn::Vec<decltype(d)> output, output_below, squashed, squashed_below;
      approximate_gate(d, gate + at, output, output_below);
      approximate_tanh<1>(d, hn::LoadU(d, cell + at), squashed, squashed_below);
      const auto value = approximate_quotient(
          hn::Mul(output, squashed), hn::Mul(hn::Add(output_below, output_below), squashed_below));
      hn::StoreU(value, d, state + at);
      hn::StoreU(value, d, out + at);
    });
  }
}

// `carried` and `cell_gradient` come from the following step; the latter is updated for the next.
HWY_FLATTEN void step_cell_back(const float* gates, const float* cell, const float* previous_cell,
                                const float* hidden_gradient, const float* carried,
                                float* cell_gradient, float* gate_gradients, int size) {
  for_each_vector(size, [&](auto d, int at) HWY_ATTR {
    const auto gate = [&](std::ptrdiff_t index)
                          HWY_ATTR { return hn::LoadU(d, gates + (index * size) + at); };
    const auto store = [&](std::ptrdiff_t index, auto gradient, auto factor, auto slope) HWY_ATTR {
      hn::StoreU(hn::Mul(hn::Mul(gradient, factor), slope), d,
                 gate_gradients + (index * size) + at);
    };
    const auto input = gate(0);
    const auto forget = gate(1);
    const auto candidate = gate(2);
    const auto output = gate(3);
    const auto squashed = tanh(d, hn::LoadU(d, cell + at));
    const auto of_hidden = hn::Add(hn::LoadU(d, hidden_gradient + at), hn::LoadU(d, carried + at));
    const auto of_cell = hn::MulAdd(hn::Mul(of_hidden, output), compute_tanh_derivative(squashed),
                                    hn::LoadU(d, cell_gradient + at));
    store(0, of_cell, candidate, compute_sigmoid_derivative(input));
    store(1, of_cell, hn::LoadU(d, previous_cell + at), compute_sigmoid_derivative(forget));
    store(2, of_cell, input, compute_tanh_derivative(candidate));
    store(3, of_hidden, squashed, compute_sigmoid_derivative(output));
    hn::StoreU(hn::Mul(of_cell, forget), d, cell_gradient + at);
  });
}

}  // namespace
}  // namespace quoth::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quoth::kernels {

HWY_EXPORT(step_cell);
HWY_EXPORT(step_rough_cells);
HWY_EXPORT(step_cell_back);

namespace {

// One row for each sequence, all zero.
struct State {
  Matrix gates;
  Matrix cells;
  Matrix hidden;
};

State make_initial_lstm_state(int sequences, int size) {
  thread_local Buffer<float> memory;
  const Matrix all = memory.matrix(sequences, ceil_div(6 * size, kPanelWidth) * kPanelWidth);
  std::fill(all.data, all.row(sequences), 0.0F);
  return {all.slice_columns(0, 4 * size), all.slice_columns(4 * size, size),
          all.slice_columns(5 * size, size)};
}

// Rows that are far apart in memory defeat the hardware's own prefetching.
void prefetch(const float* row, int count) {
  for (int at = 0; at < count; at += 16) __builtin_prefetch(row + at, 0, 2);
  __builtin_prefetch(row + count - 1, 0, 2);
}

}  // namespace

void run_lstm_inference(const ProjectionInput& prepared, const LstmLayer& layer,
                        Sequences sequences, Direction direction, Matrix hidden) {
  constexpr int kStepsAhead = 24;
  const int size = hidden.columns;
  const Timeline timeline(sequences, direction);
  const State state = make_initial_lstm_state(sequences.count(), size);
  thread_local Buffer<float> memory;
  // A step's rows are neighbours.
  Matrix ahead;
  int slots = 0;
  std::vector<float*> outs(sequences.count());
  const auto project_from = [&](int step) {
    slots = timeline.running(step);
    ahead = memory.matrix(slots * std::min(kStepsAhead, timeline.steps() - step), 4 * size);
    for (int slot = 0; slot < slots; ++slot) {
      const int count = std::min(kStepsAhead, timeline.length(slot) - step);
      Matrix gates{ahead.row(slot), count, ahead.columns, slots * ahead.stride};
      if (direction == Direction::backward) gates = gates.reverse_rows();
      const int first = std::min(timeline.row(slot, step), timeline.row(slot, step + count - 1));
      layer.input.apply(prepared.slice_rows(first, count), gates,
                        layer.bias.slice_rows(first, count));
    }
  };
  for (int step = 0; step < timeline.steps(); ++step) {
    if (step % kStepsAhead == 0) project_from(step);
    const int running = timeline.running(step);
    const Matrix gates = ahead.slice_rows(step % kStepsAhead * slots, running);
    const Matrix states = state.hidden.slice_rows(0, running);
    for (int slot = 0; slot < running; ++slot) {
      outs[slot] = hidden.row(timeline.row(slot, step));
      prefetch(outs[slot], size);
    }
    if (layer.recurrent.is_int8()) {
      if (step > 0) layer.recurrent.apply(states, gates, gates);
      HWY_DYNAMIC_DISPATCH(step_rough_cells)(gates, state.cells.slice_rows(0, running), states,
                                             outs.data());
      continue;
    }
    if (step > 0) layer.recurrent.apply(states, state.gates.slice_rows(0, running));
    for (int slot = 0; slot < running; ++slot)
      HWY_DYNAMIC_DISPATCH(step_cell)(gates.row(slot), state.gates.row(slot), state.cells.row(slot),
                                      states.row(slot), outs[slot], size);
  }
}

void lstm_forward(const LstmTrace& trace, const Projection& recurrent, Sequences sequences,
                  Direction direction, Matrix hidden) {
  const int size = hidden.columns;
  const Timeline timeline(sequences, direction);
  const State state = make_initial_lstm_state(sequences.count(), size);
  const auto step_cell = HWY_DYNAMIC_POINTER(step_cell);
  for (int step = 0; step < timeline.steps(); ++step) {
    const int running = timeline.running(step);
    for (int slot = 0; slot < running; ++slot) {
      prefetch(trace.gates.row(timeline.row(slot, step)), 4 * size);
    }
    if (step > 0) {
      recurrent.apply(state.hidden.slice_rows(0, running), state.gates.slice_rows(0, running));
    }
    for (int slot = 0; slot < running; ++slot) {
      const int row = timeline.row(slot, step);
      std::copy_n(state.hidden.row(slot), size, trace.previous_hidden.row(row));
      step_cell(trace.gates.row(row), state.gates.row(slot), state.cells.row(slot),
                state.hidden.row(slot), hidden.row(row), size);
      std::copy_n(state.cells.row(slot), size, trace.cells.row(row));
    }
  }
}

void lstm_backward(ConstMatrix hidden_gradient, const Projection& recurrent_transposed,
                   const LstmTrace& trace, Sequences sequences, Direction direction,
                   Matrix input_gradient) {
  const int size = hidden_gradient.columns;
  const Timeline timeline(sequences, direction);
  const State gradient = make_initial_lstm_state(sequences.count(), size);
  const std::vector<float> first_cell(size);
  const auto step_cell_back = HWY_DYNAMIC_POINTER(step_cell_back);
  for (int step = timeline.steps() - 1; step >= 0; --step) {
    const int running = timeline.running(step);
    for (int slot = 0; slot < running; ++slot) {
      const int row = timeline.row(slot, step);
      const float* previous_cell = first_cell.data();
      if (step > 0) {
        const int previous = timeline.row(slot, step - 1);
        previous_cell = trace.cells.row(previous);
        prefetch(trace.gates.row(previous), 4 * size);
        prefetch(hidden_gradient.row(previous), size);
      }
      step_cell_back(trace.gates.row(row), trace.cells.row(row), previous_cell,
                     hidden_gradient.row(row), gradient.hidden.row(slot), gradient.cells.row(slot),
                     gradient.gates.row(slot), size);
      std::copy_n(gradient.gates.row(slot), 4 * size, input_gradient.row(row));
    }
    if (step > 0) {
      recurrent_transposed.apply(gradient.gates.slice_rows(0, running),
                                 gradient.hidden.slice_rows(0, running));
    }
  }
}

}  // namespace quoth::kernels
#endif
