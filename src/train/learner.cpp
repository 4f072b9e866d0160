#include "train/learner.h"

#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engines/torch/forward.h"
#include "engines/torch/padding.h"
#include "train/optimizer.h"

namespace quoth {
namespace {

using at::Tensor;
using torch_engine::Values;
using Examples = std::vector<const TrainingExample*>;

// Enough passage rows to amortise each pass over the weights, and few enough to stay in cache.
constexpr std::size_t kCpuRows = 1200;
constexpr std::size_t kGpuRows = 100'000;
constexpr float kMaxFp16 = 65504;

[[noreturn]] void fail_diverged(std::string_view reason) {
  fail(
      "training diverged: {}. The last good checkpoint is kept; train again with a lower rate in "
      "the recipe",
      reason);
}

// Deterministically partitions examples into `count` groups of nearly equal token counts.
std::vector<Examples> partition_examples(Examples examples, std::size_t count) {
  std::ranges::stable_sort(examples, std::greater(),
                           [](const auto* example) { return example->passage.size(); });
  std::vector<Examples> groups(count);
  std::vector<std::size_t> loads(count);
  for (const TrainingExample* example : examples) {
    const auto least_loaded = std::ranges::min_element(loads);
    groups[least_loaded - loads.begin()].push_back(example);
    *least_loaded += example->passage.size() + 4;
  }
  return groups;
}

// The sum, over the examples, of the start's and the end's cross entropy: with the answer, and
// with the teacher's softened probabilities where there are any.
Tensor compute_span_loss(const Tensor& logits, const Batch& batch, const Examples& examples,
                         const Recipe& recipe) {
  const torch_engine::Padding padding(batch.offsets[Rows::passage], logits.device());
  const Tensor padded = padding.pad(logits, -1e9F);
  const Tensor targets = at::zeros({2, padded.size(0), padded.size(1), 2});
  auto target = targets.accessor<float, 4>();
  const auto temperature = static_cast<float>(recipe.teacher_temperature);
  for (std::int64_t i = 0; const TrainingExample* example : examples) {
    const auto teacher_weight =
        static_cast<float>(example->soft_targets[0].empty() ? 0 : recipe.teacher_share);
    for (const int side : {0, 1}) {
      target[0][i][side == 0 ? example->start : example->end][side] = 1 - teacher_weight;
      // Softening shrinks the gradient by the square of the temperature.
      for (const auto [row, weight] : example->soft_targets.at(side))
        target[1][i][row][side] += teacher_weight * temperature * temperature * weight;
    }
    ++i;
  }
  const Tensor both = at::stack({padded, padded / temperature});
  return -(both.log_softmax(2) * targets.to(logits.device())).sum();
}

// One thread's gradient accumulator.
struct GradientShard {
  Tensor gradient;
  Values parameters;
  double loss = 0;
};

}  // namespace

class Learner::Implementation {
 public:
  Implementation(const RunSettings& settings, const Encoder& encoder, const LearnerState& state,
                 const std::string& device, ThreadPool& pool, const Cluster& cluster)
      : settings_(settings),
        encoder_(encoder),
        pool_(pool),
        cluster_(cluster),
        device_(
            torch_engine::find_device(device, settings.recipe.precision(), cluster.local_rank())),
        graph_(build_graph(settings.model_config, encoder.vector_width())),
        parameters_(graph_.parameters()) {
    torch_engine::prepare_thread();
    // Largest first, so that threads finish their updates together.
    std::ranges::stable_sort(parameters_, std::greater(), &ParameterInfo::size);
    const auto load = [&](const Weights& weights) {
      return make_parameter_values(graph_, weights, device_);
    };
    const std::array values = {load(state.weights), load(state.average), load(state.first_moment),
                               load(state.second_moment)};
    for (const ParameterInfo& info : parameters_) {
      states_.push_back(
          {values[0][info.node], values[1][info.node], values[2][info.node], values[3][info.node]});
    }
    const int threads = device_.target.is_cuda() ? 1 : std::min(pool.size(), settings.recipe.batch);
    for (int i = 0; i < threads; ++i) shards_.push_back(make_shard());
  }

  double run_step(std::span<const TrainingExample> examples, std::int64_t step,
                  double rate_factor) {
    Examples all;
    for (const TrainingExample& example : examples) all.push_back(&example);
    const std::vector<Examples> partitions = partition_examples(all, shards_.size());
    pool_.for_each(shards_.size(),
                   [&](std::size_t i) { compute_gradient(shards_[i], partitions[i], step); });

    const double norm = sum_gradients() / settings_.recipe.batch;
    if (!std::isfinite(norm))
      fail_diverged(
          fmt::format("at step {} the loss or its gradient is NaN or infinite", step + 1));
    const UpdatePlan plan{step + 1, rate_factor,
                          std::min(1.0, settings_.recipe.clip / norm) / settings_.recipe.batch};
    pool_.for_each(parameters_.size(), [&](std::size_t i) {
      torch_engine::prepare_thread();
      const ParameterInfo& info = parameters_[i];
      update_parameter(settings_.recipe, info.parameter.role, states_[i],
                       shards_[0].parameters[info.node].grad(), plan);
    });
    return std::accumulate(shards_.begin(), shards_.end(), 0.0,
                           [](double sum, const GradientShard& shard) { return sum + shard.loss; });
  }

  [[nodiscard]] LearnerState get_state() const {
    const auto values = [](const Tensor& tensor) {
      const Tensor on_cpu = tensor.cpu();
      return std::vector(on_cpu.const_data_ptr<float>(),
                         on_cpu.const_data_ptr<float>() + on_cpu.numel());
    };
    LearnerState state;
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      const std::string& name = parameters_[i].parameter.name;
      if (!(states_[i].weights.abs().max().item<float>() <= kMaxFp16))
        fail_diverged(name + " has grown without bound");
      state.weights[name] = values(states_[i].weights);
      state.average[name] = values(states_[i].average);
      state.first_moment[name] = values(states_[i].first_moment);
      state.second_moment[name] = values(states_[i].second_moment);
    }
    return state;
  }

 private:
  // Autograd adds into each parameter's part of one flat tensor, which is one message to send.
  [[nodiscard]] GradientShard make_shard() const {
    std::vector<std::int64_t> sizes;
    sizes.reserve(states_.size());
    for (const ParameterState& state : states_) sizes.push_back(state.weights.numel());
    GradientShard shard{at::zeros({std::reduce(sizes.begin(), sizes.end())}, device_.target),
                        Values(graph_.nodes.size())};
    const std::vector<Tensor> parts = shard.gradient.split_with_sizes(sizes);
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      Tensor& leaf = shard.parameters[parameters_[i].node];
      leaf = states_[i].weights.detach().requires_grad_();
      leaf.mutable_grad() = parts[i].view_as(states_[i].weights);
    }
    return shard;
  }

  void compute_gradient(GradientShard& shard, const Examples& examples, std::int64_t step) const {
    torch_engine::prepare_thread();
    const torch_engine::DropoutRates dropout{static_cast<float>(settings_.recipe.dropout),
                                             static_cast<float>(settings_.recipe.character_dropout),
                                             static_cast<float>(settings_.recipe.layer_dropout),
                                             hash_mix(settings_.seed, step)};
    std::size_t rows = 0;
    for (const TrainingExample* example : examples) rows += example->passage.size();
    const std::size_t limit = device_.target.is_cuda() ? kGpuRows : kCpuRows;
    shard.gradient.zero_();
    shard.loss = 0;
    for (const Examples& group : partition_examples(examples, (rows + limit - 1) / limit)) {
      std::vector<ExampleTokens> tokens;
      for (const TrainingExample* example : group)
        tokens.push_back({example->passage, example->question, example->key});
      const Batch batch = encoder_.make_batch(tokens);
      const Tensor loss =
          compute_span_loss(forward(graph_, shard.parameters, batch, device_, dropout), batch,
                            group, settings_.recipe);
      loss.backward();
      shard.loss += loss.item<double>();
    }
  }

  // Leaves the sum over all threads and processes in the first shard, and returns its L2 norm.
  double sum_gradients() {
    const Tensor& total = shards_[0].gradient;
    const auto chunk_count = static_cast<std::int64_t>(shards_.size());
    pool_.for_each(chunk_count, [&](std::size_t chunk) {
      torch_engine::prepare_thread();
      const Tensor sum = total.tensor_split(chunk_count)[chunk];
      for (const GradientShard& other : std::span(shards_).subspan(1))
        sum.add_(other.gradient.tensor_split(chunk_count)[chunk]);
    });
    if (cluster_.size() > 1) {
      const Tensor on_cpu = total.cpu();
      cluster_.all_reduce_sum(std::span(on_cpu.data_ptr<float>(), on_cpu.numel()));
      total.copy_(on_cpu);
    }
    return std::sqrt(total.dot(total).item<double>());
  }

  const RunSettings& settings_;
  const Encoder& encoder_;
  ThreadPool& pool_;
  const Cluster& cluster_;
  torch_engine::Device device_;
  Graph graph_;
  std::vector<ParameterInfo> parameters_;
  std::vector<ParameterState> states_;
  std::vector<GradientShard> shards_;
};

Learner::Learner(const RunSettings& settings, const Encoder& encoder, const LearnerState& state,
                 const std::string& device, ThreadPool& pool, const Cluster& cluster)
    : implementation_(
          std::make_unique<Implementation>(settings, encoder, state, device, pool, cluster)) {}

Learner::~Learner() = default;

double Learner::run_step(std::span<const TrainingExample> examples, std::int64_t step,
                         double rate_factor) {
  return implementation_->run_step(examples, step, rate_factor);
}

LearnerState Learner::get_state() const { return implementation_->get_state(); }

}  // namespace quoth
