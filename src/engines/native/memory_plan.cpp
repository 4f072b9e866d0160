#include "engines/native/memory_plan.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace quoth::native {

std::vector<BufferSlice> plan_memory(const Graph& graph, std::span<const Stage> stages) {
  const int count = static_cast<int>(graph.nodes.size());
  // The last entry is for the logits, which are read after every stage.
  std::vector<std::size_t> stage_of(count + 1, stages.size());
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    for (const int id : stages[stage].nodes) stage_of[id] = stage;
  }
  std::vector<std::size_t> last_read;
  for (const int reader : graph.find_last_uses()) last_read.push_back(stage_of[reader]);

  std::vector<BufferSlice> slices(count);
  // The node whose buffer holds each value, which lives until the last of its values is read.
  std::vector<int> owners(count);
  std::iota(owners.begin(), owners.end(), 0);
  for (int id = 0; id < count; ++id) {
    const Node& node = graph.nodes[id];
    if (!is_computed(node)) continue;
    const bool is_stage_local = slices[id].is_stage_local = last_read[id] == stage_of[id];
    if (!std::holds_alternative<op::Concat>(node.operation)) continue;
    int column = 0;
    for (const int input : node.inputs) {
      const Node& part = graph.nodes[input];
      // Single columns are read as plain arrays.
      if (is_computed(part) && owners[input] == input && part.type.width > 1 &&
          !std::holds_alternative<op::Concat>(part.operation) &&
          (!is_stage_local || slices[input].is_stage_local)) {
        owners[input] = id;
        slices[input].column = column;
        slices[input].is_stage_local = is_stage_local;
        last_read[id] = std::max(last_read[id], last_read[input]);
      }
      column += part.type.width;
    }
  }

  std::vector<int> buffers(count, -1);
  std::vector<int> unused(count);
  std::iota(unused.rbegin(), unused.rend(), 0);
  for (std::size_t stage = 0; stage < stages.size(); ++stage) {
    for (const int id : stages[stage].nodes) {
      int& buffer = buffers[owners[id]];
      if (buffer < 0) {
        buffer = unused.back();
        unused.pop_back();
      }
      slices[id].buffer = buffer;
      slices[id].buffer_width = graph.nodes[owners[id]].type.width;
    }
    for (const int id : stages[stage].nodes) {
      for (const int input : graph.nodes[id].inputs) {
        if (const int owner = owners[input]; buffers[owner] >= 0 && last_read[owner] == stage)
          unused.push_back(std::exchange(buffers[owner], -1));
      }
    }
  }
  return slices;
}

}  // namespace quoth::native
