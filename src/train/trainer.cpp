#include "train/trainer.h"

#include <array>
#include <chrono>

#include "base/terminal.h"
#include "engines/torch/device.h"
#include "store/model_directory.h"
#include "train/curves.h"
#include "train/display.h"
#include "train/export.h"
#include "train/learner.h"
#include "train/process.h"
#include "train/run_directory.h"

namespace quoth {
namespace {

namespace fs = std::filesystem;

using Clock = std::chrono::steady_clock;

constexpr std::int64_t kStepsPerRow = 20;

double get_elapsed_seconds(Clock::time_point start_time) {
  return std::chrono::duration<double>(Clock::now() - start_time).count();
}

void save_progress(const Checkpoint& checkpoint, const fs::path& directory) {
  save_checkpoint(checkpoint, directory / kCheckpointFile);
  write_metrics(checkpoint.metrics, directory);
}

class TrainingLoop {
 public:
  // `directory` is null except in the leader.
  TrainingLoop(Run& run, const TrainOptions& options, RunDirectory* directory, ThreadPool& pool,
               const Cluster& cluster, Clock::time_point start_time)
      : run_(run),
        options_(options),
        directory_(directory),
        pool_(pool),
        cluster_(cluster),
        position_(run.checkpoint.position),
        start_time_(start_time),
        earlier_seconds_(position_.seconds),
        sampler_(run.corpus, settings().recipe, settings().seed),
        schedule_(settings().recipe, settings().length, sampler_.get_epoch_size(), run.dev.size()),
        learner_(settings(), *run.encoder, run.checkpoint.state, options.device, pool, cluster) {}

  void run() {
    install_stop_handlers();
    while (!is_finished() && !stopping_ && !pausing_) {
      run_step();
      if (is_finished() || stopping_ || pausing_) break;
      if (!cluster_.is_leader()) continue;
      if (get_elapsed_seconds(last_score_time_) >= 60 * options_.dev_minutes) {
        save_with_model();
      } else if (get_elapsed_seconds(last_save_time_) >= 60 * options_.save_minutes) {
        save_state();
      }
    }
    if (stopping_) {
      save_state();
    } else if (cluster_.is_leader()) {
      publish_result();
    }
    cluster_.wait_at_barrier();
    if (stopping_)
      fail("stopped at step {}, which is saved; add --resume to continue", position_.step);
    if (!cluster_.is_leader()) return;
    display_.print_line(fmt::format("{} at step {}; use the model with --model {}",
                                    is_finished() ? "finished" : "paused (--resume continues)",
                                    position_.step, options_.out.string()));
  }

 private:
  [[nodiscard]] const RunSettings& settings() const { return run_.checkpoint.settings; }
  [[nodiscard]] bool is_finished() const { return schedule_.get_progress(position_) >= 1; }

  void run_step() {
    const auto step_start_time = Clock::now();
    const int batch = settings().recipe.batch;
    std::vector<TrainingExample> examples;
    for (int i = cluster_.rank(); i < batch; i += cluster_.size()) {
      examples.push_back(
          sampler_.draw((position_.step * batch) + i, schedule_.get_progress(position_)));
    }
    const double loss =
        learner_.run_step(examples, position_.step, schedule_.get_rate_factor(position_));

    // All processes follow the leader's clock, and stop together.
    std::array<double, 3> shared = {loss,
                                    cluster_.is_leader() ? get_elapsed_seconds(start_time_) : 0,
                                    is_is_stop_requested() ? 1.0 : 0.0};
    cluster_.all_reduce_sum(shared);
    const auto [total_loss, seconds, stop_requests] = shared;
    position_ = {position_.step + 1, earlier_seconds_ + seconds};
    stopping_ = stop_requests > 0;
    pausing_ = options_.pause_after_minutes && seconds >= 60 * *options_.pause_after_minutes;
    if (cluster_.is_leader()) record_metrics(total_loss, get_elapsed_seconds(step_start_time));
  }

  [[nodiscard]] OrderedJson make_metrics_row() const {
    return {{"step", position_.step},
            {"epoch", schedule_.get_epochs(position_)},
            {"seconds", position_.seconds}};
  }

  void record_metrics(double loss, double seconds) {
    recent_ = {recent_.examples + settings().recipe.batch, recent_.loss + loss,
               recent_.seconds + seconds};
    if (position_.step > kStepsPerRow && position_.step % kStepsPerRow != 0 && !is_finished())
      return;
    OrderedJson row = make_metrics_row();
    row["loss"] = recent_.loss / recent_.examples;
    row["examples_per_second"] = recent_.examples / recent_.seconds;
    recent_ = {};
    display_.show_training(schedule_.get_progress(position_),
                           schedule_.estimate_remaining_seconds(position_, token_growth_), row);
    run_.checkpoint.metrics.push_back(std::move(row));
  }

  void save_state() {
    if (!cluster_.is_leader()) return;
    run_.checkpoint.state = learner_.get_state();
    save_progress(run_.checkpoint, directory_->path());
    last_save_time_ = Clock::now();
  }

  // The checkpoint comes first, so that a kill during scoring loses no training.
  Export save_with_model() {
    save_state();
    Export exported = export_model(run_, schedule_.get_epochs(position_), pool_);
    save_model(exported.model, directory_->path());
    last_score_time_ = Clock::now();
    if (exported.dev_scores.is_null()) return exported;
    OrderedJson row = make_metrics_row();
    row["dev"] = exported.dev_scores;
    display_.show_dev(row);
    run_.checkpoint.metrics.push_back(std::move(row));
    save_state();
    return exported;
  }

  void publish_result() {
    const Export exported = save_with_model();
    directory_->commit();
    if (const Json& before = settings().parent_scores; !before.is_null()) {
      const bool has_dev = !run_.dev.empty();
      display_.show_comparison(before, has_dev ? exported.dev_scores : score_run(run_, pool_),
                               has_dev);
    }
    if (exported.is_calibration_fitted) return;
    display_.print_line(fmt::format("too few dev questions to fit a calibration; {}",
                                    exported.model.calibration.fitted_on.empty()
                                        ? "the model is uncalibrated"
                                        : "kept the base model's"));
  }

  Run& run_;
  const TrainOptions& options_;
  RunDirectory* directory_;
  ThreadPool& pool_;
  const Cluster& cluster_;
  RunPosition& position_;
  Clock::time_point start_time_;
  double earlier_seconds_;
  Sampler sampler_;
  double token_growth_ = sampler_.estimate_token_growth();
  Schedule schedule_;
  Learner learner_;
  Display display_;
  Clock::time_point last_save_time_ = Clock::now();
  Clock::time_point last_score_time_ = Clock::now();
  bool stopping_ = false;
  bool pausing_ = false;
  // Since the last row of metrics.
  struct {
    double examples;
    double loss;
    double seconds;
  } recent_{};
};

void prepare_directory(const Run& run, const RunDirectory& directory) {
  const std::size_t held_out = run.checkpoint.settings.dev.empty() ? run.dev.size() : 0;
  const std::string summary = describe_corpus(run.corpus, held_out, false);
  const std::string report = describe_corpus(run.corpus, held_out, true);
  if (run.is_resumed) {
    check_no_foreign_files(directory.path(), directory.path());
    write_atomically(directory.path() / kDataReportFile, report);
  } else {
    directory.initialize([&](const fs::path& staging) {
      run.encoder->save(staging);
      write_atomically(staging / kDataReportFile, report);
      save_progress(run.checkpoint, staging);
    });
  }
  fmt::print(stderr, "{}", summary);
  if (summary != report) fmt::println(stderr, "every id is in {}", kDataReportFile);
  if (directory.is_replacement()) {
    fmt::println(stderr, "writing to {} until the run finishes or pauses",
                 sanitize_line(directory.path().string()));
  }
}

}  // namespace

void train(const TrainOptions& options) {
  const auto start_time = Clock::now();
  configure_allocator();
  const Cluster cluster;
  torch_engine::find_device(options.device);
  ThreadPool pool(options.threads == 0 ? cluster.count_cores() : options.threads);
  Run run = set_up_run(options, pool);
  for (const CorpusFile& file : run.corpus.files) {
    if (file.question_count > 0) continue;
    fmt::print(stderr, "{}", describe_corpus(run.corpus, 0, false));
    fail("{} holds nothing to train on", file.path);
  }
  if (cluster.is_leader() && options.from && !run.is_resumed)
    run.checkpoint.settings.parent_scores = score_run(run, pool);
  // No process may still be reading the directory when the leader starts to write.
  cluster.wait_at_barrier();
  std::optional<RunDirectory> directory;
  if (cluster.is_leader()) prepare_directory(run, directory.emplace(options));
  TrainingLoop(run, options, directory ? &*directory : nullptr, pool, cluster, start_time).run();
}

}  // namespace quoth
