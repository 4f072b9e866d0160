// A head that weighs the likeliest span against the question, and speaks for "no answer".
#pragma once

#include "models/pointers.h"

namespace quoth {

// Without it, the "no answer" row sees the passage only through the end of a backward LSTM.
SpanLogits apply_answerability_head(const Scope& scope, SpanLogits logits, Value modelled,
                                    Value question);

}  // namespace quoth
