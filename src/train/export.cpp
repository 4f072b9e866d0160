#include "train/export.h"

#include "engines/native/engine.h"
#include "evaluate/assessment.h"
#include "reader/decoder.h"
#include "train/data/sampler.h"

namespace quoth {
namespace {

// The training loss, without dropout, on a fixed sample.
double compute_dev_loss(std::span<const Example> dev, const Encoder& encoder, const Engine& engine,
                        ThreadPool& pool) {
  constexpr std::size_t kSampleSize = 2000;
  const Corpus corpus = prepare_corpus(dev, encoder, pool);
  Sampler sampler(corpus, Recipe(), 1);
  std::vector<TrainingExample> examples;
  while (examples.size() < std::min(kSampleSize, sampler.get_epoch_size()))
    examples.push_back(sampler.draw(examples.size(), 1));
  std::vector<double> losses(examples.size());
  pool.for_each(examples.size(), [&](std::size_t i) {
    const TrainingExample& example = examples[i];
    const Logits logits = engine.run(
        encoder.make_batch(std::array{ExampleTokens{example.passage, example.question}}));
    losses[i] = log_sum_exp(logits.start) - logits.start[example.start] + log_sum_exp(logits.end) -
                logits.end[example.end];
  });
  return std::accumulate(losses.begin(), losses.end(), 0.0) / static_cast<double>(losses.size());
}

Model make_model(const Run& run) {
  const RunSettings& settings = run.checkpoint.settings;
  return {settings.model_config, run.encoder,
          make_weight_source(
              round_to_storage_type(run.checkpoint.state.average, settings.model_config)),
          settings.parent_calibration};
}

// Base names only, since a model may be shared.
std::string join_file_names(const Corpus& corpus) {
  std::string names;
  for (const CorpusFile& file : corpus.files)
    names += (names.empty() ? "" : ", ") + std::filesystem::path(file.path).filename().string();
  return names;
}

}  // namespace

OrderedJson score_run(const Run& run, ThreadPool& pool) {
  const Model model = make_model(run);
  const auto engine = make_native_engine(model.build_graph(), model.weights, Compute::int8, pool);
  const bool has_dev = !run.dev.empty();
  return assess_model({*model.encoder, model.calibration, *engine, pool},
                      has_dev ? run.dev : run.training_sample,
                      has_dev ? std::optional<std::string>("dev") : std::nullopt)
      .scores;
}

Export export_model(const Run& run, double epochs, ThreadPool& pool) {
  const RunSettings& settings = run.checkpoint.settings;
  Export exported{make_model(run), {}};
  Model& model = exported.model;
  const std::string data = join_file_names(run.corpus);
  OrderedJson about = {{"training_data", data},
                       {"training_examples", run.corpus.questions.size()},
                       {"epochs", std::round(100 * epochs) / 100},
                       {"steps", run.checkpoint.position.step},
                       {"seed", settings.seed},
                       {"recipe", Json(settings.recipe)}};
  if (settings.data_weights != std::vector{1.0}) about["data_weights"] = settings.data_weights;
  if (const std::filesystem::path teacher = settings.teacher; !teacher.empty())
    about["teacher"] = (teacher.is_absolute() ? teacher.filename() : teacher).string();
  if (!run.dev.empty()) {
    const auto engine = make_native_engine(model.build_graph(), model.weights, Compute::int8, pool);
    const std::string dev = settings.dev.empty()
                                ? "a held-out part of " + data
                                : std::filesystem::path(settings.dev).filename().string();
    Assessment assessment =
        assess_model({*model.encoder, model.calibration, *engine, pool}, run.dev, dev);
    // There is none if no dev answer could be found in its context.
    if (const double loss = compute_dev_loss(run.dev, *model.encoder, *engine, pool);
        std::isfinite(loss))
      assessment.scores["loss"] = loss;
    model.calibration = assessment.calibration;
    exported.is_calibration_fitted = assessment.fitted;
    about["dev_data"] = dev;
    about["dev_scores"] = exported.dev_scores = assessment.scores;
  }
  if (!settings.parent.is_null()) about["fine_tuned_from"] = settings.parent;
  model.about = dump_json(about);
  return exported;
}

}  // namespace quoth
