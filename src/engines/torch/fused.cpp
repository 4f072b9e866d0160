#include <ATen/ops/empty.h>
#include <ATen/ops/empty_like.h>
#include <torch/csrc/autograd/custom_function.h>

#include <functional>

#include "engines/torch/operations.h"
#include "kernels/attention.h"
#include "kernels/depthwise.h"
#include "kernels/lstm.h"
#include "kernels/multihead.h"
#include "kernels/normalize.h"
#include "kernels/window.h"

namespace quoth::torch_engine {
namespace {

using kernels::ConstMatrix;
using kernels::Matrix;
using kernels::Precision;
using kernels::Sequences;
using Tensors = std::vector<Tensor>;

// From the output's gradient, that of each input.
using Backward = std::function<Tensors(const Tensor&)>;

struct KernelCall : torch::CustomClassHolder {
  Tensor out;
  Backward backward;
};

struct Kernel : torch::autograd::Function<Kernel> {
  static Tensor forward(torch::autograd::AutogradContext* context, at::TensorList /*inputs*/,
                        const c10::intrusive_ptr<KernelCall>& call) {
    context->saved_data["call"] = c10::IValue::make_capsule(call);
    return std::move(call->out);
  }

  static Tensors backward(torch::autograd::AutogradContext* context, const Tensors& gradients) {
    auto* call = static_cast<KernelCall*>(context->saved_data["call"].toCapsule().get());
    const Tensor& gradient = gradients[0];
    // Taking the function frees what it saved, while that memory is still in cache.
    Tensors found = std::exchange(
        call->backward, nullptr)(gradient.stride(1) == 1 ? gradient : gradient.contiguous());
    found.emplace_back();
    return found;
  }
};

// Tells autograd that `out` came from `inputs`. `backward` runs at most once.
Tensor record(Tensor out, at::TensorList inputs, Backward backward) {
  auto call = c10::make_intrusive<KernelCall>();
  call->out = std::move(out);
  call->backward = std::move(backward);
  return Kernel::apply(inputs, call);
}

Matrix view(const Tensor& tensor) {
  return {tensor.data_ptr<float>(), static_cast<int>(tensor.size(0)),
          static_cast<int>(tensor.size(1)), tensor.stride(0)};
}

Tensor allocate_tensor(std::int64_t rows, std::int64_t columns) {
  return at::empty({rows, columns});
}
Tensor allocate_like(const Tensor& tensor) { return at::empty(tensor.sizes()); }

Tensor project(const Tensor& input, const Tensor& weight, const Tensor& bias, Precision precision) {
  Tensor out = allocate_tensor(input.size(0), weight.size(0));
  const Matrix rows = view(out);
  multiply(view(input), kernels::transposed(view(weight)), rows,
           kernels::broadcast_row(bias.data_ptr<float>(), rows.rows, rows.columns), precision);
  return out;
}

// The gradients of input, weight and bias.
Tensors project_back(const Tensor& input, const Tensor& weight, const Tensor& gradient,
                     Precision precision) {
  Tensors found = {{}, allocate_like(weight), allocate_tensor(1, weight.size(0))};
  if (input.requires_grad()) {
    found[0] = allocate_like(input);
    multiply(view(gradient), view(weight), view(found[0]), {}, precision);
  }
  multiply(kernels::transposed(view(gradient)), view(input), view(found[1]), {}, precision);
  reduce_rows(kernels::Arithmetic::add, view(gradient), found[2].data_ptr<float>());
  return found;
}

// One direction's half of the columns, or of a weight's rows.
Matrix get_columns(kernels::Direction direction, const Tensor& both) {
  const Matrix all = view(both);
  return all.slice_columns(static_cast<int>(direction) * all.columns / 2, all.columns / 2);
}

Matrix get_rows(kernels::Direction direction, const Tensor& both) {
  const Matrix all = view(both);
  return all.slice_rows(static_cast<int>(direction) * all.rows / 2, all.rows / 2);
}

// Pairs are one column: each example's matrix, row after row.
struct PairLayout {
  Sequences rows;
  Sequences columns;
  std::vector<std::int32_t> begins;

  PairLayout(const Batch& batch, PairType type)
      : rows{batch.offsets[type.rows]},
        columns{batch.offsets[type.columns]},
        begins(batch.pair_offsets(type.rows, type.columns)) {}

  [[nodiscard]] Matrix of(const Tensor& pairs, int example) const {
    return kernels::dense(pairs.data_ptr<float>() + begins[example], rows.length(example),
                          columns.length(example));
  }
};

class Fused final : public Operations {
 public:
  Fused(const Batch& batch, Precision precision) : batch_(batch), precision_(precision) {}

  Tensor linear(const Tensor& input, const Tensor& weight, const Tensor& bias) override {
    return record(project(input, weight, bias, precision_), {input, weight, bias},
                  [=, precision = precision_](const Tensor& gradient) {
                    return project_back(input, weight, gradient, precision);
                  });
  }

  Tensor gate(const Tensor& carried, const Tensor& logits) override {
    const Tensor out = allocate_like(carried);
    kernels::gate_forward(view(carried), view(logits), view(out));
    return record(out, {carried, logits}, [=](const Tensor& gradient) {
      Tensors found = {allocate_like(carried), allocate_like(logits)};
      kernels::gate_backward(view(carried), view(logits), view(gradient), view(found[0]),
                             view(found[1]));
      return found;
    });
  }

  Tensor bilstm(Rows rows, const Tensor& input, const LstmWeights& weights) override {
    constexpr std::array kDirections = {kernels::Direction::forward, kernels::Direction::backward};
    const Sequences sequences{batch_.offsets[rows]};
    // The inputs to the gates become the gates, and then their gradients.
    const Tensor gates = project(input, weights.input, weights.bias, precision_);
    const Tensor out = allocate_tensor(input.size(0), 2 * weights.recurrent.size(1));
    const auto trace_of = [gates, cells = allocate_like(out),
                           previous = allocate_like(out)](kernels::Direction direction) {
      return kernels::LstmTrace{get_columns(direction, gates), get_columns(direction, cells),
                                get_columns(direction, previous)};
    };
    for (const auto direction : kDirections) {
      const kernels::Projection recurrent(get_rows(direction, weights.recurrent), precision_);
      lstm_forward(trace_of(direction), recurrent, sequences, direction,
                   get_columns(direction, out));
    }
    return record(out, {input, weights.input, weights.bias, weights.recurrent},
                  [=, precision = precision_](const Tensor& gradient) {
                    const Tensor of_recurrent = allocate_like(weights.recurrent);
                    for (const auto direction : kDirections) {
                      const kernels::LstmTrace trace = trace_of(direction);
                      const kernels::Projection back(
                          kernels::transposed(get_rows(direction, weights.recurrent)), precision);
                      lstm_backward(get_columns(direction, gradient), back, trace, sequences,
                                    direction, trace.gates);
                      multiply(kernels::transposed(trace.gates), trace.previous_hidden,
                               get_rows(direction, of_recurrent), {}, precision);
                    }
                    Tensors found = project_back(input, weights.input, gates, precision);
                    found.push_back(of_recurrent);
                    return found;
                  });
  }

  Tensor similarity(PairType type, const Tensor& left, const Tensor& right, const Tensor& bias,
                    op::Similarity options) override {
    const PairLayout layout(batch_, type);
    const auto part_of = [columns = layout.columns](const Tensor& column, int example) {
      return column.defined() ? columns.of(view(column), example).data : nullptr;
    };
    const Tensor out = allocate_tensor(layout.begins.back(), 1);
    for (int i = 0; i < layout.rows.count(); ++i) {
      kernels::similarity_forward(layout.rows.of(view(left), i), layout.columns.of(view(right), i),
                                  part_of(bias, i), layout.of(out, i));
      if (options.mask_diagonal) kernels::fill_diagonal(layout.of(out, i), kernels::kMaskedScore);
    }
    Tensors inputs = {left, right};
    if (bias.defined()) inputs.push_back(bias);
    return record(out, inputs, [=](const Tensor& gradient) {
      const Tensor of_scores = options.mask_diagonal ? gradient.clone() : gradient;
      Tensors found = {allocate_like(left), allocate_like(right),
                       bias.defined() ? allocate_like(bias) : Tensor()};
      for (int i = 0; i < layout.rows.count(); ++i) {
        if (options.mask_diagonal) kernels::fill_diagonal(layout.of(of_scores, i), 0);
        kernels::similarity_backward(layout.rows.of(view(left), i),
                                     layout.columns.of(view(right), i), layout.of(of_scores, i),
                                     layout.rows.of(view(found[0]), i),
                                     layout.columns.of(view(found[1]), i), part_of(found[2], i));
      }
      found.resize(inputs.size());
      return found;
    });
  }

  Tensor attend(PairType type, const Tensor& pairs, const Tensor& values,
                op::Attend options) override {
    if (options.by_column)
      return attend({type.columns, type.rows}, transpose(type, pairs), values, {});
    const PairLayout layout(batch_, type);
    const Tensor weights = allocate_like(pairs);
    const Tensor out = allocate_tensor(layout.rows.offsets.back(), values.size(1));
    for (int i = 0; i < layout.rows.count(); ++i) {
      kernels::attend_forward(layout.of(pairs, i), layout.columns.of(view(values), i),
                              layout.of(weights, i), layout.rows.of(view(out), i));
    }
    return record(out, {pairs, values}, [=](const Tensor& gradient) {
      Tensors found = {allocate_like(weights), allocate_like(values)};
      for (int i = 0; i < layout.rows.count(); ++i) {
        kernels::attend_backward(layout.of(weights, i), layout.columns.of(view(values), i),
                                 layout.rows.of(view(gradient), i), layout.of(found[0], i),
                                 layout.columns.of(view(found[1]), i));
      }
      return found;
    });
  }

  Tensor unfold(Rows rows, const Tensor& input, int window) override {
    const Sequences sequences{batch_.offsets[rows]};
    const Tensor out = allocate_tensor(input.size(0), window * input.size(1));
    for (int i = 0; i < sequences.count(); ++i) {
      kernels::unfold_forward(sequences.of(view(input), i), window, sequences.of(view(out), i));
    }
    return record(out, {input}, [=](const Tensor& gradient) {
      const Tensor found = allocate_like(input);
      for (int i = 0; i < sequences.count(); ++i) {
        kernels::unfold_backward(sequences.of(view(gradient), i), window,
                                 sequences.of(view(found), i));
      }
      return Tensors{found};
    });
  }

  Tensor max_pool(const Tensor& characters) override {
    const Sequences words{batch_.offsets[Rows::character]};
    const Tensor maxima = allocate_tensor(words.count(), characters.size(1));
    for (int i = 0; i < words.count(); ++i) {
      reduce_rows(kernels::Arithmetic::maximum, words.of(view(characters), i), view(maxima).row(i));
    }
    // An alias, or the output would keep its own backward function alive for ever.
    return record(maxima.detach(), {characters}, [=](const Tensor& gradient) {
      const Tensor found = allocate_like(characters);
      for (int i = 0; i < words.count(); ++i) {
        kernels::maximum_backward(words.of(view(characters), i), view(maxima).row(i),
                                  view(gradient).row(i), words.of(view(found), i));
      }
      return Tensors{found};
    });
  }

  Tensor layer_norm(const Tensor& input, const Tensor& scale, const Tensor& shift,
                    float epsilon) override {
    const Tensor out = allocate_like(input);
    kernels::layer_norm_forward(view(input), epsilon, view(scale).data, view(shift).data,
                                view(out));
    return record(out, {input, scale, shift}, [=](const Tensor& gradient) {
      Tensors found = {allocate_like(input), allocate_like(scale), allocate_like(scale)};
      kernels::layer_norm_backward(view(input), epsilon, view(scale).data, view(gradient),
                                   view(found[0]), view(found[1]).data);
      reduce_rows(kernels::Arithmetic::add, view(gradient), view(found[2]).data);
      return found;
    });
  }

  Tensor depthwise(Rows rows, const Tensor& input, const Tensor& filters) override {
    const Sequences sequences{batch_.offsets[rows]};
    const Tensor out = allocate_like(input);
    for (int i = 0; i < sequences.count(); ++i) {
      kernels::depthwise_forward(sequences.of(view(input), i), view(filters),
                                 sequences.of(view(out), i));
    }
    return record(out, {input, filters}, [=](const Tensor& gradient) {
      Tensors found = {allocate_like(input), allocate_like(filters).zero_()};
      for (int i = 0; i < sequences.count(); ++i) {
        kernels::depthwise_backward(sequences.of(view(input), i), view(filters),
                                    sequences.of(view(gradient), i),
                                    sequences.of(view(found[0]), i), view(found[1]));
      }
      return found;
    });
  }

  Tensor self_attention(Rows rows, const Tensor& projected, int heads) override {
    const Sequences sequences{batch_.offsets[rows]};
    const Tensor out = allocate_tensor(projected.size(0), projected.size(1) / 3);
    for (int i = 0; i < sequences.count(); ++i) {
      const ConstMatrix input = sequences.of(view(projected), i);
      for (int head = 0; head < heads; ++head)
        head_forward(get_head(input, head, heads),
                     get_head_columns(sequences.of(view(out), i), head, heads));
    }
    return record(out, {projected}, [=](const Tensor& gradient) {
      const Tensor found = allocate_like(projected);
      for (int i = 0; i < sequences.count(); ++i) {
        const ConstMatrix input = sequences.of(view(projected), i);
        for (int head = 0; head < heads; ++head) {
          head_backward(get_head(input, head, heads),
                        get_head_columns(sequences.of(view(gradient), i), head, heads),
                        get_head(sequences.of(view(found), i), head, heads));
        }
      }
      return Tensors{found};
    });
  }

  Tensor dropout(const Tensor& input, const kernels::DropoutMask& mask) override {
    const auto drop = [mask](const Tensor& values) {
      Tensor out = allocate_like(values);
      kernels::dropout(view(values), mask, view(out));
      return out;
    };
    return record(drop(input), {input},
                  [=](const Tensor& gradient) { return Tensors{drop(gradient)}; });
  }

 private:
  Tensor transpose(PairType type, const Tensor& pairs) {
    const PairLayout straight(batch_, type);
    const PairLayout flipped(batch_, {type.columns, type.rows});
    const auto flip = [](const Tensor& values, const PairLayout& from, const PairLayout& to) {
      Tensor out = allocate_like(values);
      for (int i = 0; i < from.rows.count(); ++i)
        kernels::transpose(from.of(values, i), to.of(out, i));
      return out;
    };
    return record(flip(pairs, straight, flipped), {pairs}, [=](const Tensor& gradient) {
      return Tensors{flip(gradient, flipped, straight)};
    });
  }

  const Batch& batch_;
  Precision precision_;
};

}  // namespace

std::unique_ptr<Operations> make_fused_operations(const Batch& batch, Precision precision) {
  return std::make_unique<Fused>(batch, precision);
}

}  // namespace quoth::torch_engine
