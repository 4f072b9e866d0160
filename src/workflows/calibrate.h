// Fits a model's scores and threshold to labelled questions, and saves the calibrated model.
#pragma once

#include <filesystem>

#include "base/json.h"
#include "workflows/question_source.h"

namespace quoth {

struct CalibrateRequest {
  std::filesystem::path data;
  std::filesystem::path output_directory;
  ReaderOptions reader = {};
  SourceOptions source = {};
  std::optional<double> target_precision = std::nullopt;
  bool overwrite = false;
  Deadline deadline = std::nullopt;
};

// Returns the threshold and the cross-validated metrics.
QUOTH_API OrderedJson run_calibration(const CalibrateRequest& request, const WarningHandler& warn);

}  // namespace quoth
