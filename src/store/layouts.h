// The two layouts of a model directory. Only model.cpp chooses between them.
#pragma once

#include <set>

#include "store/model.h"

namespace quoth {

// Reads, or writes, the format version, the calibration and "about".
void read_notes(const Json& notes, const std::string& name, Model& model);
OrderedJson serialize_notes(const Model& model);

// config.json, and the weights (in fp16), lexicon and tagger as safetensors.
namespace own_layout {

constexpr const char* kWeightsFile = "weights.safetensors";

Model open(const std::filesystem::path& directory, const Json& config);
void save(const Model& model, const std::filesystem::path& directory);

}  // namespace own_layout

// config.json, model.safetensors and a tokenizer, with Quoth's notes in a file of their own.
namespace hub_layout {

constexpr const char* kWeightsFile = "model.safetensors";
constexpr const char* kShardIndexFile = "model.safetensors.index.json";
constexpr const char* kNotesFile = "quoth.json";

// The files that a kShardIndexFile lists, all in its own directory.
std::set<std::string> read_shard_names(const std::filesystem::path& index_file);

Model open(const std::filesystem::path& directory, const Json& config,
           std::optional<std::uint64_t> head_seed);
std::shared_ptr<const Encoder> open_encoder(const std::filesystem::path& directory,
                                            const TensorFile& file,
                                            const Transformer& model_config);
void save(const Model& model, const std::filesystem::path& directory);

}  // namespace hub_layout
}  // namespace quoth
