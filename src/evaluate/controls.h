// Questions off the topic, for data that has too few unanswerable ones. Without them, the best fit
// to such data is never to abstain.
#pragma once

#include <span>
#include <vector>

#include "datasets/example.h"

namespace quoth {

// Each is asked of one of the examples' contexts. With the examples' own unanswerable questions,
// they number a third as many as the examples, and 20 at least.
std::vector<Example> make_control_questions(std::span<const Example> examples);

}  // namespace quoth
