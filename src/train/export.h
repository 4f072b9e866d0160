// Makes a run's averaged weights into a model.
#pragma once

#include "store/model.h"
#include "train/setup.h"

namespace quoth {

struct Export {
  Model model;
  // Null if the run has no questions to score on.
  OrderedJson dev_scores;
  // If false, the model has its parent's calibration, or none.
  bool is_calibration_fitted = false;
};

// Scores and calibrates it in int8, exactly as it will answer once saved.
Export export_model(const Run& run, double epochs, ThreadPool& pool);

// The scores of the averaged weights on the dev questions, or else on the training sample.
OrderedJson score_run(const Run& run, ThreadPool& pool);

}  // namespace quoth
