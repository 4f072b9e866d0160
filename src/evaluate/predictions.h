// Files of predictions, as the official scorer takes them: an object of ids and answers.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "datasets/example.h"

namespace quoth {

// One for each example. A missing one is an error, because it would skew the scores.
std::vector<std::string> read_predictions(const std::filesystem::path& path,
                                          std::span<const Example> examples);
std::string format_predictions(std::span<const Example> examples,
                               std::span<const std::string> predictions);

}  // namespace quoth
