// Something that can run a graph.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "graph/batch.h"
#include "graph/graph.h"

namespace quoth {

// One value for each passage row.
struct Logits {
  std::vector<float> start;
  std::vector<float> end;
};

class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  // Safe to call from several threads at once.
  [[nodiscard]] virtual Logits run(const Batch& batch) const = 0;
  // About how many passage rows make an efficient batch.
  [[nodiscard]] virtual int get_preferred_batch_rows() const = 0;
};

// The plug-in's entry point, "quoth_make_torch_engine".
using MakeTorchEngine = void(const Graph& graph, const WeightSource& weights,
                             const std::string& device, std::unique_ptr<Engine>& engine);

}  // namespace quoth
