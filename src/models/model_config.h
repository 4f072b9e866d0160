// What a model is: one of the papers' architectures, or a pretrained transformer.
#pragma once

#include <variant>

#include "base/json.h"
#include "models/architecture.h"
#include "models/transformer.h"

namespace quoth {

using ModelConfig = std::variant<Architecture, Transformer>;

// What code outside src/models and the loader may know of a model, in place of its family.
struct ModelCapabilities {
  // False if only asking it can show whether it was trained to abstain.
  bool is_trained_to_abstain;
  // The storage type of its saved weights, which is otherwise fp32.
  bool stores_fp16;
  // The default recipe of `train --from`.
  const char* fine_tuning_recipe;
};

ModelCapabilities get_capabilities(const ModelConfig& model_config);
// The settings that `info` shows.
OrderedJson summarize_model_config(const ModelConfig& model_config);

// A preset, or a Hugging Face configuration. `name` says where it came from, for errors.
ModelConfig parse_model_config(const Json& json, std::string_view name);
Json serialize_model_config(const ModelConfig& model_config);

// `vector_width` is that of the frozen word vectors.
Graph build_graph(const ModelConfig& model_config, int vector_width);

}  // namespace quoth
