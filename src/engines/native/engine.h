// The engine that answers: Quoth's own kernels, in int8 or fp32, with no LibTorch.
#pragma once

#include <memory>

#include "base/thread_pool.h"
#include "graph/engine.h"
#include "quoth/reader.h"

namespace quoth {

// Folds, quantises and packs the weights. The pool must outlive the engine.
std::unique_ptr<Engine> make_native_engine(Graph graph, const WeightSource& weights,
                                           Compute compute, ThreadPool& pool);

}  // namespace quoth
