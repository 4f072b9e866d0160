// Writes predictions.json and report.html, without replacing an input or an unrelated file.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace quoth {

class EvaluationOutput {
 public:
  // Creates `directory`, and throws if a file in it cannot be replaced. `predictions_input` is the
  // file being scored, if any: when that is the directory's predictions.json, it is left as it is.
  EvaluationOutput(std::filesystem::path directory,
                   const std::optional<std::filesystem::path>& predictions_input);

  // Replaces both files, or neither.
  void write(std::string_view predictions, std::string report) const;

 private:
  [[nodiscard]] bool owns_predictions() const;
  void check_files() const;

  std::filesystem::path directory_;
  bool keeps_predictions_ = false;
};

}  // namespace quoth
