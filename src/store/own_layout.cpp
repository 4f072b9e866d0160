#include "inputs/word_encoder.h"
#include "kernels/convert.h"
#include "store/layouts.h"

namespace quoth::own_layout {
namespace {

namespace fs = std::filesystem;

// The weights record what they were trained with, so that parts cannot be mixed unnoticed.
void check_file_checksums(const TensorFile& weights, const Architecture& architecture,
                          const WordEncoder& encoder, const fs::path& directory) {
  const auto check = [&](bool belongs, const char* file) {
    if (!belongs) {
      fail("{} does not belong with {}; restore the directory from a copy",
           (directory / file).string(), kWeightsFile);
    }
  };
  const std::string name = (directory / kWeightsFile).string();
  const Json trained_as = parse_json(weights.metadata("architecture"), name);
  check(parse_architecture(trained_as, name) == architecture, kConfigFile);
  check(weights.metadata("lexicon") == encoder.lexicon.file().checksum(), kLexiconFile);
  check(weights.metadata("tagger") == encoder.tagger.file().checksum(), kTaggerFile);
}

std::string serialize_weights(const Model& model) {
  std::map<std::string, std::vector<Half>> halves;
  Tensors tensors;
  for (const ParameterInfo& info : model.build_graph().parameters()) {
    const std::string& name = info.parameter.name;
    std::vector<float> values(info.size());
    model.weights(info, values.data());
    halves[name].resize(info.size());
    kernels::narrow(values, halves[name].data());
    tensors[name] = make_tensor_view(halves[name], info.shape());
  }
  Metadata metadata = model.encoder->get_file_checksums();
  metadata["architecture"] = serialize_model_config(model.model_config).dump();
  return serialize_tensors(tensors, metadata);
}

}  // namespace

Model open(const fs::path& directory, const Json& config) {
  const std::string name = (directory / kConfigFile).string();
  Model model;
  read_notes(config, name, model);
  const Architecture architecture =
      parse_architecture(config.value("architecture", Json()), name + "'s architecture");
  const auto encoder = std::make_shared<WordEncoder>(directory, architecture.soft_matches);
  const TensorFile file(directory / kWeightsFile);
  check_file_checksums(file, architecture, *encoder, directory);
  model.model_config = architecture;
  model.encoder = encoder;
  for (const ParameterInfo& info : model.build_graph().parameters()) {
    file.require(file.tensor(info.parameter.name, kDtype<Half>).shape == info.shape(),
                 info.parameter.name + " has the wrong shape");
  }
  model.weights = [file](const ParameterInfo& info, float* out) {
    kernels::widen(file.tensors().at(info.parameter.name), 0, info.size(), out);
  };
  return model;
}

void save(const Model& model, const fs::path& directory) {
  model.encoder->save_vocabulary(directory);
  write_atomically(directory / kWeightsFile, serialize_weights(model));
  OrderedJson config = {{"format_version", kModelFormat},
                        {"architecture", serialize_model_config(model.model_config)}};
  config.update(serialize_notes(model));
  write_atomically(directory / kConfigFile, dump_json(config, 2) + '\n');
}

}  // namespace quoth::own_layout
