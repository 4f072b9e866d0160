// Holds the weights and optimiser state, and updates them one batch at a time.
#pragma once

#include <memory>
#include <span>

#include "base/thread_pool.h"
#include "train/checkpoint.h"
#include "train/cluster.h"
#include "train/data/sampler.h"

namespace quoth {

class Learner {
 public:
  // Keeps references to all but `state` and `device`.
  Learner(const RunSettings& settings, const Encoder& encoder, const LearnerState& state,
          const std::string& device, ThreadPool& pool, const Cluster& cluster);
  Learner(const Learner&) = delete;
  Learner& operator=(const Learner&) = delete;
  ~Learner();

  // Takes this process's part of batch number `step`, from 0, and returns that part's summed loss.
  // Throws, with the weights unchanged, if the gradient is not finite.
  double run_step(std::span<const TrainingExample> examples, std::int64_t step, double rate_factor);
  // Throws if the weights exceed the fp16 range.
  [[nodiscard]] LearnerState get_state() const;

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace quoth
