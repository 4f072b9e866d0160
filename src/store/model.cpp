#include "store/model.h"

#include "base/directory_update.h"
#include "inputs/subword_encoder.h"
#include "inputs/word_encoder.h"
#include "kernels/convert.h"
#include "store/bundled.h"
#include "store/hub_cache.h"
#include "store/layouts.h"

namespace quoth {

namespace fs = std::filesystem;

void read_notes(const Json& notes, const std::string& name, Model& model) {
  if (!notes.contains("format_version") || !notes["format_version"].is_number_integer())
    fail("{} has no format_version or model_type, so it is not a model that Quoth knows", name);
  if (notes["format_version"] != kModelFormat) {
    fail("{} has format {}, and this Quoth reads format {}; update Quoth", name,
         notes["format_version"].dump(), kModelFormat);
  }
  model.calibration = parse_calibration(notes.value("calibration", Json()), name);
  if (const Json about = notes.value("about", Json()); about.is_object())
    model.about = about.dump();
}

OrderedJson serialize_notes(const Model& model) {
  return {{"format_version", kModelFormat},
          {"calibration", Json(model.calibration)},
          {"about", OrderedJson::parse(model.about)}};
}

fs::path find_model(const std::string& name) {
  if (name == "default" || name == kFastModel)
    return get_bundled_directory() / "models" / "default";
  // A mistyped directory, such as runs/bmp, is not asked of the hub.
  std::error_code unreadable;
  if (is_hub_name(name) && !fs::exists(*fs::path(name).begin(), unreadable))
    return fetch_hub_snapshot(name);
  return name;
}

Model open_model(const fs::path& directory, std::optional<std::uint64_t> head_seed) {
  recover_directory(directory);
  if (std::error_code unreadable; !fs::exists(directory / kConfigFile, unreadable)) {
    fail(
        "{} is not a model, since it has no {}; give a model's directory, or a hub name as "
        "owner/model",
        directory.string(), kConfigFile);
  }
  const Json config = read_json(directory / kConfigFile);
  return config.contains("model_type") ? hub_layout::open(directory, config, head_seed)
                                       : own_layout::open(directory, config);
}

std::shared_ptr<const Encoder> open_saved_encoder(const fs::path& directory,
                                                  const ModelConfig& model_config) {
  if (const auto* pretrained = std::get_if<Transformer>(&model_config))
    return hub_layout::open_encoder(directory, TensorFile(directory / kSubwordVectorsFile),
                                    *pretrained);
  return std::make_shared<WordEncoder>(directory,
                                       std::get<Architecture>(model_config).soft_matches);
}

Weights round_to_storage_type(Weights weights, const ModelConfig& model_config) {
  if (!get_capabilities(model_config).stores_fp16) return weights;
  for (auto& [name, values] : weights) {
    std::vector<Half> halves(values.size());
    kernels::narrow(values, halves.data());
    kernels::widen(halves, values.data());
  }
  return weights;
}

void write_model_files(const Model& model, const fs::path& directory) {
  (std::holds_alternative<Transformer>(model.model_config) ? hub_layout::save : own_layout::save)(
      model, directory);
}

}  // namespace quoth
