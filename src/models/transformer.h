// BERT and its relatives, with the parameter names of Hugging Face checkpoints.
#pragma once

#include <string>

#include "models/pointers.h"

namespace quoth {

struct Transformer {
  // config.json, whole.
  std::string config;
  std::string type;
  // The Transformers class that loads it as a reader, and what its encoder's names begin with.
  std::string reader_class;
  std::string prefix;

  int vocabulary = 0;
  int embedding_width = 0;
  int hidden = 0;
  int layers = 0;
  int heads = 0;
  int feed_forward = 0;
  bool relu = false;
  float epsilon = 0;
  // The rows of each table; 0 where there is none.
  int segments = 0;
  int positions = 0;
  int first_position = 0;
  // The longest input, special tokens included.
  int max_tokens = 0;

  // For DeBERTa: distances fall into this many buckets each way, the last ending at the reach.
  int position_buckets = 0;
  int position_reach = 0;

  bool operator==(const Transformer&) const = default;
};

// Throws for an architecture or a setting that is not supported. `name` is for errors.
Transformer parse_transformer(const nlohmann::json& config, std::string_view name);

// The table of subword vectors is not in the graph: like word vectors, it is fed, and stays frozen.
SpanLogits transformer(const Scope& scope, const Transformer& model_config);

}  // namespace quoth
