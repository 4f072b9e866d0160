#include "engines/native/constants.h"

#include "engines/native/operations.h"
#include "engines/native/stages.h"

namespace quoth::native {

void ConstantEvaluator::fold(int id, kernels::Matrix out) {
  const Node& node = graph_.nodes[id];
  if (std::holds_alternative<op::Parameter>(node.operation))
    return weights_(graph_.parameter(id), out.data);
  run_node({graph_, node, Batch(), fold_inputs(node), {}, out, pool_});
}

std::span<const kernels::ConstMatrix> ConstantEvaluator::fold_inputs(const Node& node) {
  const std::size_t depth = depth_;
  std::vector<std::pair<int, kernels::Matrix>> folded;
  for (const int input : node.inputs) {
    const Node& source = graph_.nodes[input];
    if (!is_constant(source)) continue;
    if (depth_ == memory_.size()) memory_.emplace_back();
    folded.emplace_back(input,
                        memory_[depth_++].matrix(source.type.weight_rows, source.type.width));
    fold(input, folded.back().second);
  }
  // Only now, since a later input may have been made from its own copy of an earlier one.
  for (const auto& [input, value] : folded) values_[input] = value;
  depth_ = depth;
  return values_;
}

}  // namespace quoth::native
