// Decides, once, where each node's value will be kept while a graph runs.
#pragma once

#include <span>
#include <vector>

#include "engines/native/stages.h"

namespace quoth::native {

// Columns of a buffer whose rows are `buffer_width` wide.
struct BufferSlice {
  int buffer = -1;
  int buffer_width = 0;
  int column = 0;
  // Nothing reads it after its stage, so each block may overwrite the last one's rows.
  bool is_stage_local = false;
};

// By node id. A value that will be concatenated is computed where it will end up. Buffers are
// reused, the latest freed first, since that is the likeliest to be in cache.
std::vector<BufferSlice> plan_memory(const Graph& graph, std::span<const Stage> stages);

}  // namespace quoth::native
