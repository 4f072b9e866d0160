// Turns the options into a run: a new one, or one restored from its checkpoint.
#pragma once

#include <vector>

#include "train/checkpoint.h"
#include "train/data/corpus.h"
#include "train/trainer.h"

namespace quoth {

struct Run {
  std::shared_ptr<const Encoder> encoder;
  Checkpoint checkpoint;
  bool is_resumed = false;
  Corpus corpus = {};
  std::vector<Example> dev = {};
  // Without dev questions, a fine-tune is compared with its parent on these.
  std::vector<Example> training_sample = {};
};

// Reads everything, and writes nothing to the run's directory.
Run set_up_run(const TrainOptions& options, ThreadPool& pool);

}  // namespace quoth
