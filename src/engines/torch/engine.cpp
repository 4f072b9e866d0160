#include "engines/torch/engine.h"

#include <ATen/core/grad_mode.h>

#include "engines/torch/forward.h"

namespace quoth {
namespace {

class TorchEngine final : public Engine {
 public:
  TorchEngine(Graph graph, const WeightSource& weights, torch_engine::Device device)
      : graph_(std::move(graph)),
        device_(device),
        parameters_(make_parameter_values(graph_, read_all(graph_, weights), device)) {}

  [[nodiscard]] Logits run(const Batch& batch) const override {
    torch_engine::prepare_thread();
    const at::NoGradGuard no_gradients;
    const at::Tensor logits = forward(graph_, parameters_, batch, device_).t().contiguous().cpu();
    const float* start = logits.const_data_ptr<float>();
    const float* end = start + logits.size(1);
    return {{start, end}, {end, end + logits.size(1)}};
  }

  [[nodiscard]] int get_preferred_batch_rows() const override {
    return device_.target.is_cuda() ? 32768 : 2048;
  }

 private:
  Graph graph_;
  torch_engine::Device device_;
  torch_engine::Values parameters_;
};

}  // namespace

std::unique_ptr<Engine> make_torch_engine(Graph graph, const WeightSource& weights,
                                          const std::string& device) {
  return std::make_unique<TorchEngine>(std::move(graph), weights,
                                       torch_engine::find_device(device));
}

}  // namespace quoth
