// The state needed to resume a run, in one file that is replaced atomically.
#pragma once

#include <filesystem>

#include "base/json.h"
#include "models/model_config.h"
#include "store/calibration.h"
#include "train/data/recipe.h"
#include "train/schedule.h"

namespace quoth {

constexpr int kCheckpointFormat = 1;

// Each has a value for every parameter.
struct LearnerState {
  Weights weights;
  Weights average;
  // The optimiser state.
  Weights first_moment;
  Weights second_moment;
};

struct RunSettings {
  ModelConfig model_config;
  Recipe recipe;
  std::uint64_t seed = 1;
  RunLength length;
  // One for each data file.
  std::vector<double> data_weights;
  // The file to score on; empty if part of the training data is held out instead.
  std::string dev;
  // Of the corpus, and of the encoder, to detect a change on resume.
  std::uint64_t data_fingerprint = 0;
  std::string encoder_checksum;
  // The model to distil, as a directory or a hub name, and a hash of its weights; empty for none.
  std::string teacher;
  std::uint64_t teacher_identity = 0;
  // A hash of the weights that --from gave; 0 in checkpoints of the first release.
  std::uint64_t parent_identity = 0;
  // The "about" object of the model that was fine-tuned.
  OrderedJson parent;
  // Its calibration, which is kept unless one can be fitted, and its result from score_run.
  Calibration parent_calibration;
  Json parent_scores;
};

struct Checkpoint {
  RunSettings settings;
  RunPosition position;
  OrderedJson metrics = OrderedJson::array();
  LearnerState state;
};

LearnerState make_initial_state(Weights weights);

void save_checkpoint(const Checkpoint& checkpoint, const std::filesystem::path& path);
// All but the state, which needs the graph, and so the encoder that the settings name.
Checkpoint open_checkpoint(const std::filesystem::path& path);
LearnerState open_state(const std::filesystem::path& path, const Graph& graph);

}  // namespace quoth
