#include "graph/graph.h"

#include <algorithm>
#include <memory>
#include <numbers>

#include "base/random.h"

namespace quoth {

std::vector<std::int64_t> ParameterInfo::shape() const {
  if (parameter.role == op::Parameter::Role::bias) return {columns};
  return {rows, columns};
}

ParameterInfo Graph::parameter(int node) const {
  const ValueType& type = nodes[node].type;
  return {node, std::get<op::Parameter>(nodes[node].operation), type.weight_rows, type.width};
}

std::vector<ParameterInfo> Graph::parameters() const {
  std::vector<ParameterInfo> found;
  for (int id = 0; id < std::ssize(nodes); ++id) {
    if (std::holds_alternative<op::Parameter>(nodes[id].operation)) found.push_back(parameter(id));
  }
  return found;
}

std::vector<int> Graph::find_last_uses() const {
  std::vector<int> last(nodes.size());
  for (int id = 0; id < std::ssize(nodes); ++id) {
    for (const int input : nodes[id].inputs) last[input] = id;
  }
  last[start_logits] = last[end_logits] = static_cast<int>(nodes.size());
  return last;
}

WeightSource make_weight_source(Weights weights) {
  return [held = std::make_shared<const Weights>(std::move(weights))](const ParameterInfo& info,
                                                                      float* out) {
    std::ranges::copy(held->at(info.parameter.name), out);
  };
}

Weights read_all(const Graph& graph, const WeightSource& source) {
  Weights weights;
  for (const ParameterInfo& info : graph.parameters()) {
    std::vector<float>& values = weights[info.parameter.name];
    values.resize(info.size());
    source(info, values.data());
  }
  return weights;
}

void initialize(const ParameterInfo& info, std::uint64_t seed, float* out) {
  const op::Parameter& parameter = info.parameter;
  // Keyed by name, so that switching one part on leaves the others' starting points alone.
  Random random(hash_bytes(parameter.name, seed));
  const float bound = std::numbers::sqrt3_v<float> * parameter.deviation;
  for (std::size_t i = 0; i < info.size(); ++i) {
    const float mean = parameter.means[i * parameter.means.size() / info.size()];
    out[i] = mean + (bound * ((2 * random.draw_uniform()) - 1));
  }
}

Weights make_initial_weights(const Graph& graph, std::uint64_t seed) {
  return read_all(graph,
                  [seed](const ParameterInfo& info, float* out) { initialize(info, seed, out); });
}

}  // namespace quoth
