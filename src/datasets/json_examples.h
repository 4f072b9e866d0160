// Examples from JSON: SQuAD, MRQA and flat rows, told apart by their keys.
#pragma once

#include <deque>
#include <string>

#include "base/json.h"
#include "datasets/example.h"

namespace quoth {

// `value` is a whole file or one line of it. What is wrong with a row goes into its example.
void add_json_examples(const Json& value, const std::string& location,
                       std::deque<Example>& examples);

}  // namespace quoth
