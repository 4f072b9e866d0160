// A teacher model's output for each training question, computed once and cached.
#pragma once

#include "reader/passage_reader.h"
#include "train/data/corpus.h"

namespace quoth {

// Sets teacher_distributions. `examples` are those that the corpus was made from, and `identity`
// changes with the teacher's weights. Progress goes to standard error.
void add_teacher_distributions(const PassageReader& teacher, std::uint64_t identity,
                               std::span<const Example> examples, Corpus& corpus);

}  // namespace quoth
