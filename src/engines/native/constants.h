// Works out the values that depend on the weights alone, a few at a time, so that a large model is
// never whole in memory in fp32.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "base/thread_pool.h"
#include "graph/graph.h"
#include "kernels/matrix.h"

namespace quoth::native {

class ConstantEvaluator {
 public:
  ConstantEvaluator(const Graph& graph, const WeightSource& weights, ThreadPool& pool)
      : graph_(graph), weights_(weights), pool_(pool), values_(graph.nodes.size()) {}

  void fold(int id, kernels::Matrix out);
  // By node id, and valid until the next call.
  std::span<const kernels::ConstMatrix> fold_inputs(const Node& node);

 private:
  const Graph& graph_;
  const WeightSource& weights_;
  ThreadPool& pool_;
  std::vector<kernels::ConstMatrix> values_;
  // A stack, whose buffers are reused.
  std::deque<kernels::Buffer<float>> memory_;
  std::size_t depth_ = 0;
};

}  // namespace quoth::native
