// How closely each word of a passage is echoed in the question, and the other way round.
#pragma once

#include <span>

#include "graph/batch.h"
#include "inputs/encoder.h"

namespace quoth {

// Fills the two features of kMatchKinds columns: the same word, the same stem, the same stem beside
// the same neighbour, and the likeness of the nearest vector. All else of the batch must be there.
void add_matches(std::span<const ExampleTokens> examples, Batch& batch);

}  // namespace quoth
