// Runs one node of a graph with the kernels.
#pragma once

#include <algorithm>
#include <span>

#include "base/thread_pool.h"
#include "graph/graph.h"
#include "kernels/matrix.h"
#include "kernels/projection.h"

namespace quoth::native {

// Calls body(first, count) over the rows. They are shared out only when the cores have nothing
// else to do and there is enough work, counted in multiplications, to repay the hand-over.
template <class Body>
void for_row_blocks(ThreadPool& pool, int rows, std::int64_t work_per_row, const Body& body) {
  constexpr std::int64_t kWorkPerBlock = 100'000;
  const auto blocks = static_cast<int>(
      std::clamp<std::int64_t>(rows * work_per_row / kWorkPerBlock, 1, pool.count_idle_threads()));
  const int block_rows = kernels::ceil_div(rows, blocks);
  pool.for_each(kernels::ceil_div(rows, block_rows), [&](std::size_t block) {
    const int first = static_cast<int>(block) * block_rows;
    body(first, std::min(block_rows, rows - first));
  });
}

// Pairs are held as one column: each example's matrix, row after row.
struct Call {
  const Graph& graph;
  const Node& node;
  const Batch& batch;
  // The value of every earlier node that is still needed, by id.
  std::span<const kernels::ConstMatrix> values;
  // What pack_weights made for this node.
  std::span<const kernels::Projection> projections;
  kernels::Matrix out;
  ThreadPool& pool;
  // Of products between two activations.
  kernels::Precision attention = kernels::Precision::fp32;

  [[nodiscard]] kernels::ConstMatrix input(std::size_t index) const {
    return values[node.inputs[index]];
  }
};

void run_node(const Call& call);

inline bool has_packed_weights(const Node& node) {
  return node.type.rows != Rows::weights && (std::holds_alternative<op::Linear>(node.operation) ||
                                             std::holds_alternative<op::BiLstm>(node.operation));
}

// The weights of such a node, ready for products.
std::vector<kernels::Projection> pack_weights(const Node& node,
                                              std::span<const kernels::ConstMatrix> values,
                                              bool int8);

}  // namespace quoth::native
