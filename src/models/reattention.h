// Iterative reattention (paper A, section 3.4).
#pragma once

#include "models/embedding.h"

namespace quoth {

// Lets each passage word look at the question, then at the passage (eq. 1-6).
Texts reattention_block(const Scope& scope, const Architecture& architecture, Texts texts);

}  // namespace quoth
