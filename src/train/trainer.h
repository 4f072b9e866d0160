// Trains or fine-tunes a model, and leaves it in a directory.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace quoth {

// What is unset comes from the checkpoint when resuming, and otherwise from the defaults.
struct TrainOptions {
  std::vector<std::string> data;
  // Empty, or one for each file in `data`.
  std::vector<double> weights;
  std::filesystem::path out;
  std::optional<std::string> dev;
  std::optional<std::string> preset;
  std::optional<std::string> from;
  std::optional<std::string> teacher;
  std::optional<std::string> vectors;
  std::optional<std::string> recipe;
  std::optional<std::uint64_t> seed;
  std::optional<double> epochs;
  std::optional<std::int64_t> max_steps;
  std::optional<double> max_minutes;
  // Ends this command early, as a slice of the run, without changing the schedule.
  std::optional<double> pause_after_minutes;
  double save_minutes = 2;
  double dev_minutes = 5;
  bool resume = false;
  bool overwrite = false;
  std::string device = "cpu";
  int threads = 0;
};

// The plug-in offers this as "quoth_train". Progress goes to standard error.
void train(const TrainOptions& options);

}  // namespace quoth
