#include "engines/native/operations.h"

#include <algorithm>

#include "kernels/attention.h"
#include "kernels/depthwise.h"
#include "kernels/lstm.h"
#include "kernels/multihead.h"
#include "kernels/normalize.h"
#include "kernels/positions.h"
#include "kernels/rowwise.h"
#include "kernels/window.h"

namespace quoth::native {
namespace {

using kernels::ConstMatrix;
using kernels::Matrix;
using kernels::Sequences;

ConstMatrix on_every_row(ConstMatrix value, int rows) {
  return value.rows == 1 ? kernels::broadcast_row(value.data, rows, value.columns) : value;
}

// The engine itself supplies these.
void run(const op::Feed& /*feed*/, const Call& /*call*/) {}
void run(const op::Parameter& /*parameter*/, const Call& /*call*/) {}
void run(op::Dropout /*kind*/, const Call& /*call*/) {}

void run(const op::Gather& gather, const Call& call) {
  const ConstMatrix table = call.input(0);
  const std::vector<std::int32_t>& ids = call.batch.ids[gather.index];
  for (int row = 0; row < call.out.rows; ++row) {
    std::copy_n(table.row(ids[row]), table.columns, call.out.row(row));
  }
}

void run(const op::Linear& /*linear*/, const Call& call) {
  const ConstMatrix bias = on_every_row(call.input(2), call.out.rows);
  if (call.projections.empty())
    return multiply(call.input(0), kernels::transposed(call.input(1)), call.out, bias);
  call.projections[0].apply(call.input(0), call.out, bias);
}

void run(const op::Concat& /*concat*/, const Call& call) {
  int column = 0;
  for (const int id : call.node.inputs) {
    const ConstMatrix part = call.values[id];
    const Matrix target = call.out.slice_columns(column, part.columns);
    if (part.data != target.data) kernels::copy(part, target);
    column += part.columns;
  }
}

void run(const op::Stack& /*stack*/, const Call& call) {
  int row = 0;
  for (const int id : call.node.inputs) {
    kernels::copy(call.values[id], call.out.slice_rows(row, call.values[id].rows));
    row += call.values[id].rows;
  }
}

void run(const op::Slice& slice, const Call& call) {
  kernels::copy(call.input(0).slice_columns(slice.first, call.out.columns), call.out);
}

void run(op::Elementwise operation, const Call& call) {
  auto arithmetic = kernels::Arithmetic::add;
  if (operation == op::Elementwise::subtract) arithmetic = kernels::Arithmetic::subtract;
  if (operation == op::Elementwise::multiply) arithmetic = kernels::Arithmetic::multiply;
  combine(arithmetic, call.input(0), on_every_row(call.input(1), call.out.rows), call.out);
}

void run(const op::Gate& /*gate*/, const Call& call) {
  gate_forward(call.input(0), call.input(1), call.out);
}

void run(const op::BiLstm& /*lstm*/, const Call& call) {
  const int rows = call.out.rows;
  const int hidden = call.out.columns / 2;
  thread_local kernels::QuantizedMemory memory;
  const kernels::ProjectionInput input{call.input(0), memory.allocate_rows(call.input(0))};
  for_row_blocks(
      call.pool, rows, std::int64_t{32} * input.values.columns,
      [&](int first, int count) { call.projections[0].prepare(input.slice_rows(first, count)); });
  call.pool.for_each(2, [&](std::size_t direction) {
    const int first = static_cast<int>(direction) * hidden;
    const ConstMatrix bias = on_every_row(call.input(3), rows).slice_columns(4 * first, 4 * hidden);
    run_lstm_inference(input, {call.projections[direction], call.projections[2 + direction], bias},
                       {call.batch.offsets[call.node.type.rows]},
                       static_cast<kernels::Direction>(direction),
                       call.out.slice_columns(first, hidden));
  });
}

// Calls body(example, its matrix of pairs).
template <class T, class Body>
void for_each_example(const Batch& batch, const ValueType& type, T* pairs, const Body& body) {
  const Sequences rows{batch.offsets[type.rows]};
  const Sequences columns{batch.offsets[type.paired.value_or(type.rows)]};
  for (int example = 0; example < rows.count(); ++example) {
    const auto matrix = kernels::dense(pairs, rows.length(example), columns.length(example));
    body(example, matrix);
    pairs = matrix.row(matrix.rows);
  }
}

ConstMatrix get_example_input(const Call& call, std::size_t index, int example) {
  const Rows rows = call.graph.nodes[call.node.inputs[index]].type.rows;
  return Sequences{call.batch.offsets[rows]}.of(call.input(index), example);
}

void run(const op::Similarity& similarity, const Call& call) {
  for_each_example(call.batch, call.node.type, call.out.data, [&](int example, Matrix scores) {
    const ConstMatrix left = get_example_input(call, 0, example);
    const ConstMatrix right = get_example_input(call, 1, example);
    const float* bias =
        call.node.inputs.size() > 2 ? get_example_input(call, 2, example).data : nullptr;
    for_row_blocks(call.pool, left.rows, std::int64_t{right.rows} * right.columns,
                   [&](int first, int count) {
                     kernels::similarity_forward(left.slice_rows(first, count), right, bias,
                                                 scores.slice_rows(first, count), call.attention);
                   });
    if (similarity.mask_diagonal) kernels::fill_diagonal(scores, kernels::kMaskedScore);
  });
}

void run(const op::Attend& attend, const Call& call) {
  thread_local kernels::Buffer<float> memory;
  const ValueType& pairs = call.graph.nodes[call.node.inputs[0]].type;
  const Sequences out_rows{call.batch.offsets[call.node.type.rows]};
  for_each_example(call.batch, pairs, call.input(0).data, [&](int example, ConstMatrix scores) {
    const ConstMatrix values = get_example_input(call, 1, example);
    const Matrix out = out_rows.of(call.out, example);
    const Matrix weights = memory.matrix(out.rows, values.rows);
    if (attend.by_column) {
      kernels::transpose(scores, weights);
      scores = weights;
    }
    for_row_blocks(call.pool, out.rows, std::int64_t{values.rows} * values.columns,
                   [&](int first, int count) {
                     kernels::attend_forward(scores.slice_rows(first, count), values,
                                             weights.slice_rows(first, count),
                                             out.slice_rows(first, count), call.attention);
                   });
  });
}

void run(const op::Unfold& unfold, const Call& call) {
  const Sequences sequences{call.batch.offsets[call.node.type.rows]};
  for (int i = 0; i < sequences.count(); ++i) {
    kernels::unfold_forward(sequences.of(call.input(0), i), unfold.window,
                            sequences.of(call.out, i));
  }
}

void run(const op::MaxPool& /*pool*/, const Call& call) {
  const Sequences words{call.batch.offsets[Rows::character]};
  for (int word = 0; word < words.count(); ++word) {
    kernels::reduce_rows(kernels::Arithmetic::maximum, words.of(call.input(0), word),
                         call.out.row(word));
  }
}

void run(op::Activation activation, const Call& call) {
  auto function = kernels::Activation::relu;
  if (activation == op::Activation::tanh) function = kernels::Activation::tanh;
  if (activation == op::Activation::gelu) function = kernels::Activation::gelu;
  activate(function, call.input(0), call.out);
}

void run(const op::LayerNorm& norm, const Call& call) {
  layer_norm_forward(call.input(0), norm.epsilon, call.input(1).data, call.input(2).data, call.out);
}

void run(const op::Depthwise& /*convolution*/, const Call& call) {
  const Sequences sequences{call.batch.offsets[call.node.type.rows]};
  for (int i = 0; i < sequences.count(); ++i)
    depthwise_forward(sequences.of(call.input(0), i), call.input(1), sequences.of(call.out, i));
}

void run(const op::SelfAttention& attention, const Call& call) {
  const Sequences sequences{call.batch.offsets[call.node.type.rows]};
  const int heads = attention.heads;
  call.pool.for_each(std::size_t{1} * sequences.count() * heads, [&](std::size_t task) {
    const int sequence = static_cast<int>(task) / heads;
    const int head = static_cast<int>(task) % heads;
    const auto parts = get_head(sequences.of(call.input(0), sequence), head, heads);
    const Matrix out = get_head_columns(sequences.of(call.out, sequence), head, heads);
    if (!attention.relative_rows.empty()) {
      relative_head_forward(parts, get_head(call.input(1), head, heads), attention.relative_rows,
                            out, call.attention);
    } else if (out.columns >= 32) {
      wide_head_forward(parts, out, call.attention);
    } else {
      head_forward(parts, out);
    }
  });
}

void run(const op::Positions& /*positions*/, const Call& call) {
  kernels::encode_positions({call.batch.offsets[call.node.type.rows]}, call.out);
}

void run(const op::AppendSentinel& /*append*/, const Call& call) {
  const Sequences longer{call.batch.offsets[call.node.type.rows]};
  for (int i = 0; i < longer.count(); ++i) {
    const ConstMatrix rows = get_example_input(call, 0, i);
    kernels::copy(rows, longer.of(call.out, i).slice_rows(0, rows.rows));
    kernels::copy(call.input(1), longer.of(call.out, i).slice_rows(rows.rows, 1));
  }
}

void run(const op::Residual& /*residual*/, const Call& call) { run(op::Elementwise::add, call); }

}  // namespace

void run_node(const Call& call) {
  std::visit([&](const auto& operation) { run(operation, call); }, call.node.operation);
}

std::vector<kernels::Projection> pack_weights(const Node& node, std::span<const ConstMatrix> values,
                                              bool int8) {
  std::vector<kernels::Projection> projections;
  const auto pack = [&](ConstMatrix weight) {
    // Narrow layers cost little, and are where rounding hurts: raw features in, logits out.
    const bool wide = weight.rows >= kernels::kPanelWidth && weight.columns >= 32;
    projections.emplace_back(weight,
                             int8 && wide ? kernels::Precision::int8 : kernels::Precision::fp32);
  };
  if (std::holds_alternative<op::Linear>(node.operation)) pack(values[node.inputs[1]]);
  if (std::holds_alternative<op::BiLstm>(node.operation)) {
    for (const ConstMatrix both : {values[node.inputs[1]], values[node.inputs[2]]}) {
      pack(both.slice_rows(0, both.rows / 2));
      pack(both.slice_rows(both.rows / 2, both.rows / 2));
    }
  }
  return projections;
}

}  // namespace quoth::native
