#include "base/hash.h"
#include "inputs/subword_encoder.h"
#include "store/layouts.h"

namespace quoth::hub_layout {
namespace {

namespace fs = std::filesystem;

bool is_head(const ParameterInfo& info) { return info.parameter.name.starts_with("qa_outputs."); }

std::string get_vectors_name(const Transformer& model_config) {
  return model_config.prefix + ".embeddings.word_embeddings.weight";
}

// A bare encoder's names have no prefix, and the first BERTs call a norm's parts gamma and beta.
std::string find_stored_name(const TensorFile& file, const std::string& name, const Shape& shape) {
  const std::size_t dot = name.rfind('.');
  const std::string old = name.substr(0, dot) + (name.ends_with("bias") ? ".beta" : ".gamma");
  const std::size_t bare = name.find('.') + 1;
  for (std::string spelling : {name, old, name.substr(bare), old.substr(bare)}) {
    const auto found = file.tensors().find(spelling);
    if (found == file.tensors().end()) continue;
    file.require(found->second.shape == shape, name + " does not have the shape in config.json");
    return spelling;
  }
  file.require(false, "it has no " + name);
  return {};
}

TensorFile open_weights(const fs::path& directory) {
  if (!fs::exists(directory / kWeightsFile)) {
    if (const fs::path index = directory / kShardIndexFile; fs::exists(index)) {
      std::vector<TensorFile> shards;
      for (const std::string& name : read_shard_names(index))
        shards.emplace_back(directory / name, TensorFile::Writer::anyone);
      return {std::move(shards), index.string()};
    }
    if (fs::exists(directory / "pytorch_model.bin")) {
      fail(
          "{} has its weights only as a pickle, which can run code and is never opened; save it "
          "as safetensors with Transformers",
          directory.string());
    }
  }
  return TensorFile(directory / kWeightsFile, TensorFile::Writer::anyone);
}

// Ties the notes to the weights, which another program may go on to train in the same directory.
std::string compute_head_checksum(const Model& model) {
  std::uint64_t sum = 0;
  for (const ParameterInfo& info : model.build_graph().parameters()) {
    if (!is_head(info)) continue;
    std::vector<float> values(info.size());
    model.weights(info, values.data());
    sum = hash_bytes(make_tensor_view(values).bytes, sum);
  }
  return fmt::format("{:016x}", sum);
}

}  // namespace

std::set<std::string> read_shard_names(const fs::path& index_file) {
  const Json index = read_json(index_file);
  if (!index.contains("weight_map") || !index["weight_map"].is_object())
    fail("{} has no \"weight_map\" object; download it again", index_file.string());
  std::set<std::string> names;
  for (const Json& shard : index["weight_map"]) {
    const std::string name = shard.is_string() ? shard.get<std::string>() : "";
    if (!name.ends_with(".safetensors") || name.find_first_of({'/', '\0'}) != std::string::npos) {
      fail("{} lists the shard {}, which is not a .safetensors file in the same directory",
           index_file.string(), shard.dump());
    }
    names.insert(name);
  }
  return names;
}

std::shared_ptr<const Encoder> open_encoder(const fs::path& directory, const TensorFile& file,
                                            const Transformer& model_config) {
  subwords::Tokenizer tokenizer(directory);
  const subwords::PairTemplate& pair = tokenizer.get_pair_template();
  bool fits = std::cmp_less_equal(tokenizer.get_id_count(), model_config.vocabulary) &&
              std::cmp_less(pair.size() + 16, model_config.max_tokens);
  for (const auto [id, segment] : pair.list_tokens())
    fits =
        fits && (model_config.segments == 0 || (segment >= 0 && segment < model_config.segments));
  if (!fits)
    fail("the tokenizer in {} belongs to another model; restore its own", directory.string());
  return std::make_shared<SubwordEncoder>(
      std::move(tokenizer), file,
      find_stored_name(file, get_vectors_name(model_config),
                       {model_config.vocabulary, model_config.embedding_width}),
      SequenceLimits{model_config.max_tokens, model_config.first_position});
}

Model open(const fs::path& directory, const Json& config, std::optional<std::uint64_t> head_seed) {
  const Transformer model_config = parse_transformer(config, (directory / kConfigFile).string());
  const TensorFile file = open_weights(directory);
  const bool has_head = file.tensors().contains("qa_outputs.weight");
  if (!has_head && !head_seed) {
    fail(
        "{} has no answer head, so it cannot answer; choose a question-answering model, or give "
        "this one to `train --from`",
        directory.string());
  }
  Model model;
  model.model_config = model_config;
  model.encoder = open_encoder(directory, file, model_config);
  std::map<std::string, StoredWeights> stored;
  for (const ParameterInfo& info : model.build_graph().parameters()) {
    const std::string& name = info.parameter.name;
    if (has_head || !is_head(info))
      stored.try_emplace(name, file, find_stored_name(file, name, info.shape()));
  }
  model.weights = [file, stored, seed = head_seed.value_or(0)](const ParameterInfo& info,
                                                               float* out) {
    const auto found = stored.find(info.parameter.name);
    if (found == stored.end()) return initialize(info, seed, out);
    found->second.read_values(0, info.size(), out);
    file.release(found->second.get_tensor());
  };
  if (const fs::path path = directory / kNotesFile; fs::exists(path)) {
    const Json notes = read_json(path);
    Model noted = model;
    read_notes(notes, path.string(), noted);
    if (notes.value("head_checksum", Json()) == compute_head_checksum(model)) return noted;
  }
  return model;
}

void save(const Model& model, const fs::path& directory) {
  const auto& model_config = std::get<Transformer>(model.model_config);
  model.encoder->save_vocabulary(directory);
  const Graph graph = model.build_graph();
  const Weights weights = read_all(graph, model.weights);
  std::vector<float> vectors(static_cast<std::size_t>(model_config.vocabulary) *
                             model_config.embedding_width);
  model.encoder->read_vectors(vectors.data());
  Tensors tensors = {
      {get_vectors_name(model_config),
       make_tensor_view(vectors, {model_config.vocabulary, model_config.embedding_width})}};
  for (const ParameterInfo& info : graph.parameters())
    tensors[info.parameter.name] = make_tensor_view(weights.at(info.parameter.name), info.shape());
  write_atomically(directory / kWeightsFile, serialize_tensors(tensors, {{"format", "pt"}}));

  OrderedJson notes = serialize_notes(model);
  notes["head_checksum"] = compute_head_checksum(model);
  write_atomically(directory / kNotesFile, dump_json(notes, 2) + '\n');
  Json config = serialize_model_config(model_config);
  config["architectures"] = {model_config.reader_class};
  // What described the old head, the old precision, or its author's directories.
  for (const char* key : {"id2label", "label2id", "num_labels", "_num_labels", "dtype",
                          "torch_dtype", "_name_or_path"})
    config.erase(key);
  write_atomically(directory / kConfigFile, config.dump(2) + '\n');
}

}  // namespace quoth::hub_layout
