// Runs a graph on tensors, so that autograd can follow it.
#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <vector>

#include "engines/torch/device.h"
#include "graph/batch.h"
#include "graph/graph.h"

namespace quoth::torch_engine {

struct DropoutRates {
  float hidden = 0;
  float characters = 0;
  // The chance that a step skips the deepest residual sublayer.
  float layers = 0;
  // Chooses the masks, together with the batch's row keys.
  std::uint64_t seed = 0;
};

// By node id; undefined for nodes that have no value yet.
using Values = std::vector<at::Tensor>;

Values make_parameter_values(const Graph& graph, const Weights& weights, Device device);

// [passage rows, 2]: the start and end logits. `values` holds at least the parameters. The batch
// must outlive the backward pass.
at::Tensor forward(const Graph& graph, Values values, const Batch& batch, Device device,
                   DropoutRates dropout = {});

}  // namespace quoth::torch_engine
