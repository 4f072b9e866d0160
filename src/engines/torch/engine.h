// Answers with LibTorch, in fp32.
#pragma once

#include <memory>
#include <string>

#include "graph/engine.h"

namespace quoth {

std::unique_ptr<Engine> make_torch_engine(Graph graph, const WeightSource& weights,
                                          const std::string& device);

}  // namespace quoth
