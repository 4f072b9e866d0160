// Finds out whether a model was taught to abstain, which a checkpoint does not record.
#pragma once

#include "reader/passage_reader.h"

namespace quoth {

// Asks a few questions that their passages do not answer. A model that was trained on answerable
// questions alone gives "no answer" next to no probability.
bool can_abstain(const PassageReader& reader);

}  // namespace quoth
