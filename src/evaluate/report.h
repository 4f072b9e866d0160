// A self-contained page that shows where a model is right and wrong.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "evaluate/error_analysis.h"

namespace quoth {

// Text from the data stays text in it. There is one prediction for each example.
std::string render_report_page(std::string_view title, std::span<const Example> examples,
                               std::span<const Prediction> predictions);

}  // namespace quoth
