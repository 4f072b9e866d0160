// Groups a graph's nodes into the steps that the engine takes.
#pragma once

#include <cstdint>
#include <vector>

#include "graph/graph.h"

namespace quoth::native {

inline bool is_constant(const Node& node) { return node.type.rows == Rows::weights; }

inline bool is_computed(const Node& node) {
  return !is_constant(node) && !std::holds_alternative<op::Feed>(node.operation) &&
         !std::holds_alternative<op::Dropout>(node.operation);
}

// One node, or a run of nodes in which each row depends on that row alone. Such a run takes a block
// of rows from end to end while they are in cache, and threads need not wait for one another in it.
struct Stage {
  std::vector<int> nodes;
  // 0 if the node needs all its rows at once.
  int block_rows = 0;
  // In multiplications.
  std::int64_t work_per_row = 0;
};

// Every computed node, in order.
std::vector<Stage> plan_stages(const Graph& graph);

}  // namespace quoth::native
