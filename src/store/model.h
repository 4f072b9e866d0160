// Model directories, in Quoth's own layout or in that of Hugging Face.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "graph/graph.h"
#include "inputs/encoder.h"
#include "models/model_config.h"
#include "store/calibration.h"

namespace quoth {

constexpr int kModelFormat = 1;
// The bundled model that is built on word vectors.
constexpr const char* kFastModel = "fast";
constexpr const char* kConfigFile = "config.json";

struct Model {
  ModelConfig model_config;
  std::shared_ptr<const Encoder> encoder;
  WeightSource weights;
  Calibration calibration = {};
  // A JSON object for people: how the model was trained, and what it scored.
  std::string about = "{}";

  [[nodiscard]] Graph build_graph() const {
    return quoth::build_graph(model_config, encoder->vector_width());
  }
};

// The directory that a --model value means. A hub name is downloaded, unless it is in the cache.
std::filesystem::path find_model(const std::string& name);

// With a seed, an encoder that has no answer head gets a random one, to be trained.
Model open_model(const std::filesystem::path& directory,
                 std::optional<std::uint64_t> head_seed = {});
// Opens what Encoder::save wrote.
std::shared_ptr<const Encoder> open_saved_encoder(const std::filesystem::path& directory,
                                                  const ModelConfig& model_config);

// Rounds the weights as saving would.
Weights round_to_storage_type(Weights weights, const ModelConfig& model_config);
// `directory` is a new, empty directory; save_model writes to any other.
void write_model_files(const Model& model, const std::filesystem::path& directory);

}  // namespace quoth
