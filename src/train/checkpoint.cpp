#include "train/checkpoint.h"

#include <algorithm>
#include <array>

#include "base/safetensors.h"

namespace quoth {
namespace {

constexpr std::array kParts = {std::pair{"weights/", &LearnerState::weights},
                               std::pair{"average/", &LearnerState::average},
                               std::pair{"first_moment/", &LearnerState::first_moment},
                               std::pair{"second_moment/", &LearnerState::second_moment}};

template <class T>
void write_optional(Json& object, const char* key, const std::optional<T>& value) {
  if (value) object[key] = *value;
}

template <class T>
void read_optional(const Json& object, const char* key, std::optional<T>& value) {
  if (object.contains(key)) value = object[key].get<T>();
}

Json serialize_run(const RunSettings& settings, RunPosition position) {
  Json run = {{"architecture", serialize_model_config(settings.model_config)},
              {"recipe", settings.recipe},
              {"seed", settings.seed},
              {"dev", settings.dev},
              {"data_fingerprint", settings.data_fingerprint},
              {"encoder_checksum", settings.encoder_checksum},
              {"teacher", settings.teacher},
              {"teacher_identity", settings.teacher_identity},
              {"parent_identity", settings.parent_identity},
              {"parent_calibration", settings.parent_calibration},
              {"parent_scores", settings.parent_scores},
              {"data_weights", settings.data_weights},
              {"step", position.step},
              {"seconds", position.seconds}};
  write_optional(run, "epochs", settings.length.epochs);
  write_optional(run, "max_steps", settings.length.steps);
  write_optional(run, "max_minutes", settings.length.minutes);
  return run;
}

void read_run(const Json& run, const std::string& name, Checkpoint& checkpoint) {
  RunSettings& settings = checkpoint.settings;
  settings.model_config = parse_model_config(run.at("architecture"), name);
  settings.recipe = parse_recipe(run.at("recipe"), name);
  run.at("seed").get_to(settings.seed);
  run.at("dev").get_to(settings.dev);
  run.at("data_fingerprint").get_to(settings.data_fingerprint);
  run.at("encoder_checksum").get_to(settings.encoder_checksum);
  settings.teacher = run.value("teacher", "");
  settings.teacher_identity = run.value("teacher_identity", std::uint64_t{0});
  settings.parent_identity = run.value("parent_identity", std::uint64_t{0});
  if (run.contains("parent_calibration"))
    settings.parent_calibration = parse_calibration(run["parent_calibration"], name);
  settings.parent_scores = run.value("parent_scores", Json());
  settings.data_weights = run.value("data_weights", std::vector{1.0});
  run.at("step").get_to(checkpoint.position.step);
  run.at("seconds").get_to(checkpoint.position.seconds);
  read_optional(run, "epochs", settings.length.epochs);
  read_optional(run, "max_steps", settings.length.steps);
  read_optional(run, "max_minutes", settings.length.minutes);
}

}  // namespace

LearnerState make_initial_state(Weights weights) {
  Weights zeros = weights;
  for (auto& [name, values] : zeros) std::ranges::fill(values, 0.0F);
  return {weights, std::move(weights), zeros, std::move(zeros)};
}

void save_checkpoint(const Checkpoint& checkpoint, const std::filesystem::path& path) {
  Tensors tensors;
  for (const auto& [prefix, part] : kParts) {
    for (const auto& [name, values] : checkpoint.state.*part)
      tensors[prefix + name] = make_tensor_view(values);
  }
  write_atomically(
      path,
      serialize_tensors(
          tensors, {{"format_version", std::to_string(kCheckpointFormat)},
                    {"run", dump_json(serialize_run(checkpoint.settings, checkpoint.position))},
                    {"parent", dump_json(checkpoint.settings.parent)},
                    {"metrics", dump_json(checkpoint.metrics)}}));
}

Checkpoint open_checkpoint(const std::filesystem::path& path) {
  const TensorFile file(path);
  const std::string name = path.string();
  if (file.metadata("format_version") != std::to_string(kCheckpointFormat)) {
    fail("{} has format {}, and this Quoth reads format {}; update Quoth", name,
         file.metadata("format_version"), kCheckpointFormat);
  }
  Checkpoint checkpoint;
  try {
    read_run(parse_json(file.metadata("run"), name), name, checkpoint);
    checkpoint.settings.parent = OrderedJson::parse(file.metadata("parent"));
    checkpoint.metrics = OrderedJson::parse(file.metadata("metrics"));
  } catch (const Json::exception& error) {
    file.require(false, get_error_message(error));
  }
  return checkpoint;
}

LearnerState open_state(const std::filesystem::path& path, const Graph& graph) {
  const TensorFile file(path);
  LearnerState state;
  for (const ParameterInfo& info : graph.parameters()) {
    for (const auto& [prefix, part] : kParts) {
      const auto values = file.values<float>(prefix + info.parameter.name);
      file.require(values.size() == info.size(), info.parameter.name + " has the wrong size");
      (state.*part)[info.parameter.name].assign(values.begin(), values.end());
    }
  }
  return state;
}

}  // namespace quoth
