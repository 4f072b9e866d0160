// Scores a model on labelled questions, and calibrates it to them.
#pragma once

#include <span>

#include "base/json.h"
#include "evaluate/calibration.h"
#include "evaluate/example_queries.h"
#include "reader/passage_reader.h"

namespace quoth {

// Runs the pipeline with its default options: one outcome for each example, and then one for each
// control question. They are grouped by collection or title if there are enough, or by context.
std::vector<Outcome> collect_outcomes(const PassageReader& reader, std::span<const Example> given,
                                      const QueryTarget& target = {},
                                      const Deadline& deadline = std::nullopt);

struct Assessment {
  // The reader's own, if the questions were too few to fit to.
  Calibration calibration;
  bool fitted = false;
  // The official scorer's metrics under that calibration, and some that do not depend on it.
  OrderedJson scores;
};

// With a `data_name` to record, it first fits a calibration to the examples.
Assessment assess_model(const PassageReader& reader, std::span<const Example> examples,
                        const std::optional<std::string>& data_name);

}  // namespace quoth
