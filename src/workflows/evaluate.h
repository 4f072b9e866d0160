// Scores a model, or a file of predictions, on labelled questions.
#pragma once

#include <filesystem>

#include "base/json.h"
#include "workflows/question_source.h"

namespace quoth {

struct EvaluateRequest {
  std::string data;
  ReaderOptions reader = {};
  AskOptions ask = {};
  SourceOptions source = {};
  // Scored in place of the model's.
  std::optional<std::string> predictions = std::nullopt;
  // For predictions.json and report.html.
  std::optional<std::filesystem::path> output_directory = std::nullopt;
  // "context", "article" or "other-article".
  std::string against = "context";
  bool casual = false;
};

// Returns the official scorer's metrics; and with an index or documents, also the accuracy,
// precision, recall and calibration error of the whole pipeline.
QUOTH_API OrderedJson run_evaluation(const EvaluateRequest& request, const WarningHandler& warn);

}  // namespace quoth
