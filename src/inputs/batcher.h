// Lays examples of whole words end to end, as a graph's input.
#pragma once

#include <cstdint>
#include <span>

#include "graph/batch.h"
#include "inputs/encoder.h"
#include "inputs/lexicon.h"

namespace quoth {

bool matches_question(const EncodedToken& token, std::span<const EncodedToken> question);

Batch make_batch(std::span<const ExampleTokens> examples, const Lexicon& lexicon);

}  // namespace quoth
