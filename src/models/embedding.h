// Words, characters and token features (paper A, sections 3.2 and 3.3; paper B, 4.2).
#pragma once

#include "graph/builder.h"
#include "models/architecture.h"

namespace quoth {

struct Texts {
  Value passage;
  Value question;
};

Texts embed(const Scope& scope, const Architecture& architecture, int word_vector_width);

}  // namespace quoth
