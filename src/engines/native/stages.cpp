#include "engines/native/stages.h"

#include <limits>

namespace quoth::native {
namespace {

constexpr int kBlockRows = 48;
// Each block reads all of its stage's weights, so they must stay in the L2 cache.
constexpr std::int64_t kCachedWork = 400'000;
// Moving an element costs about as much as this many multiplications.
constexpr std::int64_t kCopyWork = 16;

template <class... Kinds>
bool is_any_of(const Node& node) {
  return (std::holds_alternative<Kinds>(node.operation) || ...);
}

// 0 for a node whose rows depend on one another.
std::int64_t work_per_row(const Graph& graph, const Node& node) {
  if (is_any_of<op::Linear>(node))
    return std::int64_t{node.type.width} * graph.nodes[node.inputs[0]].type.width;
  const bool by_rows = is_any_of<op::Concat, op::Slice, op::Elementwise, op::Gate, op::Activation,
                                 op::LayerNorm, op::Residual>(node);
  return by_rows ? kCopyWork * node.type.width : 0;
}

}  // namespace

std::vector<Stage> plan_stages(const Graph& graph) {
  std::vector<Stage> stages;
  for (int id = 0; id < std::ssize(graph.nodes); ++id) {
    const Node& node = graph.nodes[id];
    if (!is_computed(node)) continue;
    const std::int64_t work = work_per_row(graph, node);
    const bool joins = work > 0 && !stages.empty() && stages.back().block_rows > 0 &&
                       graph.nodes[stages.back().nodes[0]].type.rows == node.type.rows &&
                       stages.back().work_per_row + work <= kCachedWork;
    if (!joins) stages.emplace_back();
    Stage& stage = stages.back();
    stage.nodes.push_back(id);
    stage.work_per_row += work;
    if (work > 0)
      stage.block_rows = work <= kCachedWork ? kBlockRows : std::numeric_limits<int>::max();
  }
  return stages;
}

}  // namespace quoth::native
