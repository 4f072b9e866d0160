// The examples of one or more weighted data files, and the dev split.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "datasets/example.h"

namespace quoth {

struct DataFile {
  std::string path;
  // How many times an epoch draws each of the file's questions, on average.
  double weight = 1;
  std::size_t example_count = 0;
};

struct TrainingData {
  std::vector<DataFile> files;
  // Concatenated in the order of `files`.
  std::vector<Example> examples;
};

// Every weight is 1.
TrainingData read_training_data(std::span<const std::string> paths);

// Removes and returns the questions of about 5% of the contexts, for scoring and calibration. No
// context is in both parts, even if several files contain it. Returns none from a small set.
std::vector<Example> split_off_dev(TrainingData& data);

}  // namespace quoth
