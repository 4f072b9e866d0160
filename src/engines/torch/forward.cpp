#include "engines/torch/forward.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/gelu.h>

#include "base/random.h"
#include "engines/torch/operations.h"
#include "engines/torch/padding.h"
#include "kernels/positions.h"

namespace quoth::torch_engine {
namespace {

// LibTorch has no read-only tensors; nothing writes to these.
Tensor borrow(const std::vector<float>& values, std::int64_t columns) {
  return at::from_blob(const_cast<float*>(values.data()), {std::ssize(values) / columns, columns});
}

// The nodes that this step's logits depend on, once stochastic depth has skipped some sublayers.
std::vector<char> find_needed_nodes(const Graph& graph, DropoutRates rates) {
  std::vector<char> needed(graph.nodes.size());
  needed[graph.start_logits] = needed[graph.end_logits] = 1;
  for (std::size_t id = graph.nodes.size(); id-- > 0;) {
    if (needed[id] == 0) continue;
    std::span inputs = graph.nodes[id].inputs;
    const auto* residual = std::get_if<op::Residual>(&graph.nodes[id].operation);
    if (residual != nullptr &&
        Random(hash_mix(rates.seed, id)).draw_uniform() < rates.layers * residual->depth)
      inputs = inputs.first(1);
    for (const int input : inputs) needed[input] = 1;
  }
  return needed;
}

struct Step {
  const Graph& graph;
  const Batch& batch;
  const Values& values;
  Operations& operations;
  at::Device device;
  DropoutRates rates;
  std::size_t id;

  [[nodiscard]] const Node& node() const { return graph.nodes[id]; }
  [[nodiscard]] Tensor input(std::size_t index) const {
    return index < node().inputs.size() ? values[node().inputs[index]] : Tensor();
  }
  [[nodiscard]] std::vector<Tensor> inputs() const {
    std::vector<Tensor> all;
    for (const int part : node().inputs) all.push_back(values[part]);
    return all;
  }
  static PairType pair_type(const ValueType& type) {
    return {type.rows, type.paired.value_or(type.rows)};
  }

  Tensor operator()(const op::Feed& feed) const {
    return borrow(batch.features[feed.feature], node().type.width)
        .to(device, /*non_blocking=*/true);
  }
  Tensor operator()(const op::Parameter& /*parameter*/) const { return values[id]; }
  Tensor operator()(const op::Gather& gather) const {
    return input(0).index_select(0, to_tensor(batch.ids[gather.index], device));
  }
  Tensor operator()(const op::Linear& /*linear*/) const {
    return operations.linear(input(0), input(1), input(2));
  }
  Tensor operator()(const op::Concat& /*concat*/) const { return at::cat(inputs(), 1); }
  Tensor operator()(const op::Stack& /*stack*/) const { return at::cat(inputs()); }
  Tensor operator()(const op::Slice& slice) const {
    return input(0).narrow(1, slice.first, node().type.width);
  }
  Tensor operator()(op::Elementwise operation) const {
    if (operation == op::Elementwise::add) return input(0) + input(1);
    return operation == op::Elementwise::subtract ? input(0) - input(1) : input(0) * input(1);
  }
  Tensor operator()(const op::Gate& /*gate*/) const { return operations.gate(input(0), input(1)); }
  Tensor operator()(const op::BiLstm& /*lstm*/) const {
    return operations.bilstm(node().type.rows, input(0), {input(1), input(2), input(3)});
  }
  Tensor operator()(op::Similarity options) const {
    return operations.similarity(pair_type(node().type), input(0), input(1), input(2), options);
  }
  Tensor operator()(op::Attend options) const {
    return operations.attend(pair_type(graph.nodes[node().inputs[0]].type), input(0), input(1),
                             options);
  }
  Tensor operator()(const op::Unfold& unfold) const {
    return operations.unfold(node().type.rows, input(0), unfold.window);
  }
  Tensor operator()(const op::MaxPool& /*pool*/) const { return operations.max_pool(input(0)); }
  Tensor operator()(op::Activation activation) const {
    if (activation == op::Activation::gelu) return at::gelu(input(0));
    return activation == op::Activation::relu ? input(0).relu() : input(0).tanh();
  }
  Tensor operator()(const op::LayerNorm& norm) const {
    return operations.layer_norm(input(0), input(1), input(2), norm.epsilon);
  }
  Tensor operator()(const op::Depthwise& /*convolution*/) const {
    return operations.depthwise(node().type.rows, input(0), input(1));
  }
  Tensor operator()(const op::SelfAttention& attention) const {
    if (input(1).defined())
      return relative_attention(Padding(batch.offsets[node().type.rows], device), input(0),
                                input(1), attention);
    return operations.self_attention(node().type.rows, input(0), attention.heads);
  }
  Tensor operator()(const op::Positions& /*positions*/) const {
    const ValueType& type = node().type;
    const Tensor encoded = at::empty({batch.row_count(type.rows), type.width});
    kernels::encode_positions(
        {batch.offsets[type.rows]},
        kernels::dense(encoded.data_ptr<float>(), batch.row_count(type.rows), type.width));
    return encoded.to(device, /*non_blocking=*/true);
  }
  Tensor operator()(const op::AppendSentinel& /*append*/) const {
    const std::vector<std::int32_t>& offsets =
        batch.offsets[graph.nodes[node().inputs[0]].type.rows];
    std::vector<std::int32_t> rows;
    for (int i = 0; i < batch.examples(); ++i) {
      for (int row = offsets[i]; row < offsets[i + 1]; ++row) rows.push_back(row);
      rows.push_back(offsets.back());
    }
    return at::cat({input(0), input(1)}).index_select(0, to_tensor(rows, device));
  }
  Tensor operator()(const op::Residual& residual) const {
    return input(1).defined() ? input(0).add(input(1), 1 / (1 - (rates.layers * residual.depth)))
                              : input(0);
  }
  Tensor operator()(op::Dropout kind) const {
    const float rate = kind == op::Dropout::hidden ? rates.hidden : rates.characters;
    if (rate == 0) return input(0);
    const auto salt = static_cast<std::uint32_t>(hash_mix(rates.seed, id));
    return operations.dropout(input(0), {batch.row_keys[node().type.rows], salt, rate});
  }
};

}  // namespace

Values make_parameter_values(const Graph& graph, const Weights& weights, Device device) {
  Values values(graph.nodes.size());
  for (const ParameterInfo& info : graph.parameters()) {
    values[info.node] =
        borrow(weights.at(info.parameter.name), info.columns).clone().to(device.target);
  }
  return values;
}

Tensor forward(const Graph& graph, Values values, const Batch& batch, Device device,
               DropoutRates dropout) {
  const auto operations = device.fused ? make_fused_operations(batch, device.precision)
                                       : make_plain_operations(batch, device.target);
  const std::vector<int> last_use = graph.find_last_uses();
  const std::vector<char> needed = find_needed_nodes(graph, dropout);
  for (std::size_t id = 0; id < graph.nodes.size(); ++id) {
    if (needed[id] == 0) continue;
    values[id] = std::visit(Step{graph, batch, values, *operations, device.target, dropout, id},
                            graph.nodes[id].operation);
    for (const int input : graph.nodes[id].inputs) {
      if (std::cmp_equal(last_use[input], id)) values[input].reset();
    }
  }
  return at::cat({values[graph.start_logits], values[graph.end_logits]}, 1);
}

}  // namespace quoth::torch_engine
