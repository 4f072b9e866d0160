// Harder ways to ask a data set's questions, closer to how people do.
#pragma once

#include <vector>

#include "datasets/example.h"

namespace quoth {

// The answerable questions, each with all the contexts that share its title.
std::vector<Example> pair_with_own_article(const std::vector<Example>& examples);
// The same questions with another title's contexts, and so with no answer.
std::vector<Example> pair_with_other_article(const std::vector<Example>& examples);

}  // namespace quoth
