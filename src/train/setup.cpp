#include "train/setup.h"

#include <utility>

#include "base/hash.h"
#include "datasets/example_reader.h"
#include "inputs/lexicon_builder.h"
#include "inputs/word_encoder.h"
#include "pipeline/loaded_model.h"
#include "store/bundled.h"
#include "store/model_directory.h"
#include "train/data/teacher.h"
#include "train/run_directory.h"

namespace quoth {
namespace {

namespace fs = std::filesystem;

Architecture find_preset(const std::string& name) {
  const fs::path file = find_settings(name, "presets", "preset");
  return parse_architecture(read_json(file), file.string());
}

Recipe find_recipe(const std::string& name) {
  const fs::path file = find_settings(name, "presets/recipes", "recipe");
  return parse_recipe(read_json(file), file.string());
}

std::uint64_t hash_model(const Model& model) {
  std::uint64_t hash = hash_bytes(model.encoder->compute_checksum());
  for (const auto& [name, values] : read_all(model.build_graph(), model.weights))
    hash = hash_bytes(make_tensor_view(values).bytes, hash);
  return hash;
}

Run start_from_model(const std::string& name, std::uint64_t seed) {
  const Model model = open_model(find_model(name), seed);
  Run run{model.encoder, {}};
  RunSettings& settings = run.checkpoint.settings;
  settings.model_config = model.model_config;
  settings.parent_identity = hash_model(model);
  settings.parent_calibration = model.calibration;
  settings.parent = OrderedJson::parse(model.about);
  if (!fs::exists(name)) settings.parent["model"] = name;
  run.checkpoint.state = make_initial_state(read_all(model.build_graph(), model.weights));
  return run;
}

Run start_from_preset(const TrainOptions& options, const std::vector<Example>& examples,
                      std::uint64_t seed) {
  const Architecture architecture = find_preset(options.preset.value_or("bpm"));
  const auto encoder =
      std::make_shared<WordEncoder>(find_model(kFastModel), architecture.soft_matches);
  Lexicon& lexicon = encoder->lexicon;
  if (options.vectors) {
    lexicon = build_lexicon(*options.vectors, get_frequencies(lexicon),
                            list_distinct_contexts(examples), kDefaultLexiconWords);
  }
  Run run{encoder, {}};
  run.checkpoint.settings.model_config = architecture;
  run.checkpoint.state =
      make_initial_state(make_initial_weights(build_graph(architecture, lexicon.width()), seed));
  return run;
}

Run begin_run(const TrainOptions& options, const std::vector<Example>& examples) {
  const std::uint64_t seed = options.seed.value_or(RunSettings().seed);
  Run run = options.from ? start_from_model(*options.from, seed)
                         : start_from_preset(options, examples, seed);
  RunSettings& settings = run.checkpoint.settings;
  const std::string default_recipe =
      options.from ? get_capabilities(settings.model_config).fine_tuning_recipe : "default";
  settings.recipe = find_recipe(options.recipe.value_or(default_recipe));
  settings.seed = seed;
  settings.data_weights = options.weights;
  settings.data_weights.resize(options.data.size(), 1);
  settings.encoder_checksum = run.encoder->compute_checksum();
  return run;
}

void require_unchanged(bool unchanged, std::string_view setting, const TrainOptions& options) {
  if (!unchanged) {
    fail(
        "the run in {} began with another {}; give the same one to resume it, or choose another "
        "--out",
        options.out.string(), setting);
  }
}

bool is_parent(const Model& model, const RunSettings& settings) {
  if (settings.parent_identity != 0) return hash_model(model) == settings.parent_identity;
  if (settings.parent.is_null()) return false;
  Json about = settings.parent;
  about.erase("model");
  return model.model_config == settings.model_config &&
         model.encoder->compute_checksum() == settings.encoder_checksum &&
         Json::parse(model.about) == about;
}

Run reopen_run(const TrainOptions& options, const fs::path& directory,
               const std::vector<Example>& examples) {
  Checkpoint checkpoint = open_checkpoint(directory / kCheckpointFile);
  const RunSettings& settings = checkpoint.settings;
  auto encoder = open_saved_encoder(directory, settings.model_config);
  checkpoint.state = open_state(directory / kCheckpointFile,
                                build_graph(settings.model_config, encoder->vector_width()));
  require_unchanged(settings.encoder_checksum == encoder->compute_checksum(),
                    "lexicon, tagger or tokenizer", options);
  require_unchanged(
      !options.preset || ModelConfig(find_preset(*options.preset)) == settings.model_config,
      "preset", options);
  require_unchanged(!options.recipe || find_recipe(*options.recipe) == settings.recipe, "recipe",
                    options);
  require_unchanged(options.seed.value_or(settings.seed) == settings.seed, "seed", options);
  require_unchanged(options.weights.empty() || options.weights == settings.data_weights,
                    "--weights", options);
  // A run that fine-tunes in place has already replaced its parent.
  if (std::error_code missing; options.from && !fs::equivalent(*options.from, directory, missing)) {
    require_unchanged(is_parent(open_model(find_model(*options.from), settings.seed), settings),
                      "--from", options);
  }
  require_unchanged(
      !options.vectors ||
          start_from_preset(options, examples, settings.seed).encoder->compute_checksum() ==
              settings.encoder_checksum,
      "--vectors", options);
  return {std::move(encoder), std::move(checkpoint), true};
}

void add_teacher(Run& run, std::span<const Example> examples, const TrainOptions& options,
                 ThreadPool& pool) {
  RunSettings& settings = run.checkpoint.settings;
  if (const auto& name = options.teacher)
    settings.teacher = fs::exists(*name) ? fs::canonical(*name).string() : *name;
  if (settings.teacher.empty()) return;
  const LoadedModel teacher({.model = settings.teacher, .device = options.device}, pool);
  const std::uint64_t identity = hash_model(teacher.get_model());
  require_unchanged(!run.is_resumed || identity == settings.teacher_identity, "teacher", options);
  settings.teacher_identity = identity;
  add_teacher_distributions(teacher.get_reader(), identity, examples, run.corpus);
}

void check_data_options(const TrainOptions& options) {
  constexpr double kMaxWeight = 100;
  if (options.data.empty()) fail<UsageError>("give one or more data files to train on");
  if (!options.weights.empty() && options.weights.size() != options.data.size()) {
    fail<UsageError>("--weights needs one value for each data file ({}), not {}",
                     options.data.size(), options.weights.size());
  }
  for (const double weight : options.weights) {
    if (weight > kMaxWeight)
      fail<UsageError>("--weights must be at most {}, not {}", kMaxWeight, weight);
  }
}

std::vector<Example> sample_examples(std::span<const Example> examples, const Corpus& corpus) {
  constexpr std::size_t kMaxSampleSize = 200;
  const std::size_t count = std::min(kMaxSampleSize, corpus.questions.size());
  std::vector<Example> sample;
  sample.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    sample.push_back(examples[corpus.questions[i * corpus.questions.size() / count].example]);
  return sample;
}

}  // namespace

Run set_up_run(const TrainOptions& options, ThreadPool& pool) {
  check_data_options(options);
  const std::optional<fs::path> resumed = find_resumed_directory(options);
  TrainingData data = read_training_data(options.data);
  const std::vector<Example>& examples = data.examples;
  Run run = resumed ? reopen_run(options, *resumed, examples) : begin_run(options, examples);
  RunSettings& settings = run.checkpoint.settings;
  require_unchanged(settings.data_weights.size() == data.files.size(), "training set", options);
  for (std::size_t i = 0; i < data.files.size(); ++i)
    data.files[i].weight = settings.data_weights[i];
  if (options.epochs || options.max_steps || options.max_minutes) {
    settings.length = {options.epochs, options.max_steps, options.max_minutes};
  }
  if (options.dev) {
    const std::string dev = fs::absolute(*options.dev).string();
    // The parent was scored on the previous file.
    if (std::exchange(settings.dev, dev) != dev) settings.parent_scores = nullptr;
  }
  run.dev = settings.dev.empty() ? split_off_dev(data) : read_evaluation_examples(settings.dev);
  // Reports an invalid dev question now, not at the first scoring.
  for (const Example& example : run.dev) {
    try {
      std::ignore = run.encoder->encode_question(example.question);
    } catch (const UsageError& error) {
      fail("{}: {}", example.name(), error.what());
    }
  }
  run.corpus = prepare_corpus(examples, data.files, *run.encoder, pool);
  require_unchanged(!run.is_resumed || settings.data_fingerprint == run.corpus.fingerprint,
                    "training set", options);
  settings.data_fingerprint = run.corpus.fingerprint;
  if (run.dev.empty()) run.training_sample = sample_examples(examples, run.corpus);
  add_teacher(run, examples, options, pool);
  return run;
}

}  // namespace quoth
