#include "kernels/rowwise.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/rowwise.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quoth::kernels::HWY_NAMESPACE {
namespace {

void combine_rows(Arithmetic operation, ConstMatrix left, ConstMatrix right, Matrix out) {
  const auto run = [&](const auto& function) HWY_ATTR {
    for (int row = 0; row < out.rows; ++row) {
      const float* a = left.row(row);
      const float* b = right.row(row);
      float* result = out.row(row);
      for_each_vector(out.columns, [=](auto d, int at) HWY_ATTR {
        hn::StoreU(function(hn::LoadU(d, a + at), hn::LoadU(d, b + at)), d, result + at);
      });
    }
  };
  switch (operation) {
    case Arithmetic::add:
      return run([](auto a, auto b) HWY_ATTR { return hn::Add(a, b); });
    case Arithmetic::subtract:
      return run([](auto a, auto b) HWY_ATTR { return hn::Sub(a, b); });
    case Arithmetic::multiply:
      return run([](auto a, auto b) HWY_ATTR { return hn::Mul(a, b); });
    case Arithmetic::maximum:
      return run([](auto a, auto b) HWY_ATTR { return hn::Max(a, b); });
  }
}

void activate_rows(Activation function, ConstMatrix input, Matrix out) {
  const auto run = [&](const auto& of) HWY_ATTR {
    for (int row = 0; row < out.rows; ++row) {
      const float* source = input.row(row);
      float* target = out.row(row);
      for_each_vector(out.columns, [=](auto d, int at) HWY_ATTR {
        hn::StoreU(of(d, hn::LoadU(d, source + at)), d, target + at);
      });
    }
  };
  switch (function) {
    case Activation::relu:
      return run([](auto d, auto x) HWY_ATTR { return hn::Max(x, hn::Zero(d)); });
    case Activation::tanh:
      return run([](auto d, auto x) HWY_ATTR { return tanh(d, x); });
    case Activation::gelu:
      return run([](auto d, auto x) HWY_ATTR { return gelu(d, x); });
  }
}

void apply_gate_rows(ConstMatrix carried, ConstMatrix logits, Matrix out) {
  const int width = out.columns;
  for (int row = 0; row < out.rows; ++row) {
    for_each_vector(width, [&](auto d, int at) HWY_ATTR {
      const auto kept = hn::LoadU(d, carried.row(row) + at);
      const auto fresh = hn::Max(hn::LoadU(d, logits.row(row) + at), hn::Zero(d));
      const auto gate = sigmoid(d, hn::LoadU(d, logits.row(row) + width + at));
      hn::StoreU(hn::MulAdd(gate, hn::Sub(fresh, kept), kept), d, out.row(row) + at);
    });
  }
}

void backpropagate_gate_rows(ConstMatrix carried, ConstMatrix logits, ConstMatrix out_gradient,
                             Matrix carried_gradient, Matrix logit_gradient) {
  const int width = carried.columns;
  for (int row = 0; row < carried.rows; ++row) {
    for_each_vector(width, [&](auto d, int at) HWY_ATTR {
      const auto fresh = hn::Max(hn::LoadU(d, logits.row(row) + at), hn::Zero(d));
      const auto change = hn::Sub(fresh, hn::LoadU(d, carried.row(row) + at));
      const auto gate = sigmoid(d, hn::LoadU(d, logits.row(row) + width + at));
      const auto gradient = hn::LoadU(d, out_gradient.row(row) + at);
      const auto of_fresh = hn::Mul(gradient, gate);
      hn::StoreU(hn::Sub(gradient, of_fresh), d, carried_gradient.row(row) + at);
      hn::StoreU(hn::IfThenElseZero(hn::Gt(fresh, hn::Zero(d)), of_fresh), d,
                 logit_gradient.row(row) + at);
      hn::StoreU(hn::Mul(hn::Mul(gradient, change), compute_sigmoid_derivative(gate)), d,
                 logit_gradient.row(row) + width + at);
    });
  }
}

HWY_FLATTEN void apply_softmax_rows(ConstMatrix logits, Matrix out, float scale) {
  for (int row = 0; row < out.rows; ++row) {
    const float* source = logits.row(row);
    float* target = out.row(row);
    const float high = find_min_max(source, out.columns).high;
    const float factor = 1 / sum_over(out.columns, [&](auto d, int at) HWY_ATTR {
                           const auto below = hn::Sub(hn::LoadU(d, source + at), hn::Set(d, high));
                           const auto weight =
                               compute_exp2(d, hn::Mul(below, hn::Set(d, scale * kLog2E)));
                           hn::StoreU(weight, d, target + at);
                           return weight;
                         });
    for_each_vector(out.columns, [&](auto d, int at) HWY_ATTR {
      hn::StoreU(hn::Mul(hn::LoadU(d, target + at), hn::Set(d, factor)), d, target + at);
    });
  }
}

void backpropagate_softmax_rows(ConstMatrix out, Matrix gradient) {
  for (int row = 0; row < out.rows; ++row) {
    float* target = gradient.row(row);
    const float mean = sum_over(out.columns, [&](auto d, int at) HWY_ATTR {
      return hn::Mul(hn::LoadU(d, out.row(row) + at), hn::LoadU(d, target + at));
    });
    for_each_vector(out.columns, [&](auto d, int at) HWY_ATTR {
      const auto centred = hn::Sub(hn::LoadU(d, target + at), hn::Set(d, mean));
      hn::StoreU(hn::Mul(centred, hn::LoadU(d, out.row(row) + at)), d, target + at);
    });
  }
}

void drop_rows(ConstMatrix input, const DropoutMask& mask, Matrix out) {
  const float factor = 1 / (1 - mask.rate);
  const std::int32_t bound = mask.bound();
  for (int row = 0; row < out.rows; ++row) {
    const std::uint32_t key = mask.row_keys[row] ^ mask.salt;
    for_each_vector(out.columns, [&](auto d, int at) HWY_ATTR {
      const hn::RebindToUnsigned<decltype(d)> words;
      const hn::RebindToSigned<decltype(d)> ints;
      auto bits = hn::Mul(hn::Iota(words, at), hn::Set(words, DropoutMask::kColumnStep));
      bits = hn::Add(bits, hn::Set(words, key));
      bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<16>(bits)),
                     hn::Set(words, DropoutMask::kFirstMultiplier));
      bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<15>(bits)),
                     hn::Set(words, DropoutMask::kSecondMultiplier));
      const auto dropped = hn::Lt(hn::BitCast(ints, hn::ShiftRight<8>(bits)), hn::Set(ints, bound));
      const auto scaled = hn::Mul(hn::LoadU(d, input.row(row) + at), hn::Set(d, factor));
      hn::StoreU(hn::IfThenZeroElse(hn::RebindMask(d, dropped), scaled), d, out.row(row) + at);
    });
  }
}

}  // namespace
}  // namespace quoth::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quoth::kernels {

HWY_EXPORT(combine_rows);
HWY_EXPORT(activate_rows);
HWY_EXPORT(apply_gate_rows);
HWY_EXPORT(backpropagate_gate_rows);
HWY_EXPORT(apply_softmax_rows);
HWY_EXPORT(backpropagate_softmax_rows);
HWY_EXPORT(drop_rows);

void combine(Arithmetic operation, ConstMatrix left, ConstMatrix right, Matrix out) {
  HWY_DYNAMIC_DISPATCH(combine_rows)(operation, left, right, out);
}

void copy(ConstMatrix from, Matrix to) {
  for (int row = 0; row < to.rows; ++row) std::copy_n(from.row(row), to.columns, to.row(row));
}

void reduce_rows(Arithmetic operation, ConstMatrix rows, float* out) {
  std::copy_n(rows.data, rows.columns, out);
  const Matrix total{out, rows.rows - 1, rows.columns, 0};
  combine(operation, total, rows.slice_rows(1, total.rows), total);
}

void activate(Activation function, ConstMatrix input, Matrix out) {
  HWY_DYNAMIC_DISPATCH(activate_rows)(function, input, out);
}

void gate_forward(ConstMatrix carried, ConstMatrix logits, Matrix out) {
  HWY_DYNAMIC_DISPATCH(apply_gate_rows)(carried, logits, out);
}

void gate_backward(ConstMatrix carried, ConstMatrix logits, ConstMatrix out_gradient,
                   Matrix carried_gradient, Matrix logit_gradient) {
  HWY_DYNAMIC_DISPATCH(backpropagate_gate_rows)(carried, logits, out_gradient, carried_gradient,
                                                logit_gradient);
}

void softmax_forward(ConstMatrix logits, Matrix out, float scale) {
  HWY_DYNAMIC_DISPATCH(apply_softmax_rows)(logits, out, scale);
}

void softmax_backward(ConstMatrix out, Matrix gradient) {
  HWY_DYNAMIC_DISPATCH(backpropagate_softmax_rows)(out, gradient);
}

void dropout(ConstMatrix input, const DropoutMask& mask, Matrix out) {
  HWY_DYNAMIC_DISPATCH(drop_rows)(input, mask, out);
}

}  // namespace quoth::kernels
#endif
