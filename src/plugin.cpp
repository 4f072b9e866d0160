// The entry points of the LibTorch plug-in.
#include "base/plugin.h"

#include <type_traits>

#include "engines/torch/engine.h"
#include "train/trainer.h"

QUOTH_PLUGIN_ENTRY void quoth_make_torch_engine(const quoth::Graph& graph,
                                                const quoth::WeightSource& weights,
                                                const std::string& device,
                                                std::unique_ptr<quoth::Engine>& engine) {
  engine = quoth::make_torch_engine(graph, weights, device);
}
static_assert(std::is_same_v<decltype(quoth_make_torch_engine), quoth::MakeTorchEngine>);

QUOTH_PLUGIN_ENTRY void quoth_train(const quoth::TrainOptions& options) { quoth::train(options); }
static_assert(std::is_same_v<decltype(quoth_train), decltype(quoth::train)>);
