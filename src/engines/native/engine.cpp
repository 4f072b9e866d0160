#include "engines/native/engine.h"

#include <algorithm>

#include "engines/native/constants.h"
#include "engines/native/memory_plan.h"
#include "engines/native/operations.h"

namespace quoth {
namespace {

using kernels::Buffer;
using kernels::ConstMatrix;
using kernels::Matrix;
using native::is_computed;
using native::is_constant;

// Points every user of a dropout node at that node's input.
void bypass_dropout(Graph& graph) {
  for (Node& node : graph.nodes) {
    for (int& input : node.inputs) {
      const Node& source = graph.nodes[input];
      if (std::holds_alternative<op::Dropout>(source.operation)) input = source.inputs[0];
    }
  }
  for (Node& node : graph.nodes) {
    if (std::holds_alternative<op::Dropout>(node.operation)) node.inputs.clear();
  }
}

// All but the weights of a packed node, whose bias comes last.
std::vector<char> find_runtime_constants(const Graph& graph) {
  std::vector<char> read(graph.nodes.size());
  for (const Node& node : graph.nodes) {
    if (!is_computed(node)) continue;
    for (const int input :
         std::span(node.inputs).last(native::has_packed_weights(node) ? 1 : node.inputs.size()))
      read[input] = is_constant(graph.nodes[input]) ? 1 : 0;
  }
  return read;
}

class NativeEngine final : public Engine {
 public:
  NativeEngine(Graph graph, const WeightSource& weights, Compute compute, ThreadPool& pool)
      : graph_(std::move(graph)),
        pool_(pool),
        attention_(compute == Compute::int8 ? kernels::Precision::bf16 : kernels::Precision::fp32),
        projections_(graph_.nodes.size()),
        constants_(graph_.nodes.size()),
        constant_memory_(graph_.nodes.size()) {
    bypass_dropout(graph_);
    stages_ = native::plan_stages(graph_);
    slices_ = native::plan_memory(graph_, stages_);
    const std::vector<char> kept = find_runtime_constants(graph_);
    std::atomic<std::size_t> next = 0;
    pool.for_each(pool.size(), [&](std::size_t /*thread*/) {
      native::ConstantEvaluator evaluator(graph_, weights, pool);
      for (std::size_t id = next++; id < graph_.nodes.size(); id = next++) {
        const Node& node = graph_.nodes[id];
        if (kept[id] != 0) {
          const Matrix out = constant_memory_[id].matrix(node.type.weight_rows, node.type.width);
          evaluator.fold(static_cast<int>(id), out);
          constants_[id] = out;
        } else if (native::has_packed_weights(node)) {
          projections_[id] =
              native::pack_weights(node, evaluator.fold_inputs(node), compute == Compute::int8);
        }
      }
    });
  }

  [[nodiscard]] Logits run(const Batch& batch) const override {
    thread_local std::vector<Buffer<float>> memory;
    memory.resize(std::max(memory.size(), graph_.nodes.size()));
    std::vector<ConstMatrix> values = constants_;
    std::vector<Matrix> outs(values.size());
    for (std::size_t id = 0; id < graph_.nodes.size(); ++id) {
      const Node& node = graph_.nodes[id];
      if (const auto* feed = std::get_if<op::Feed>(&node.operation)) {
        values[id] = kernels::dense(batch.features[feed->feature].data(),
                                    batch.row_count(node.type.rows), node.type.width);
      }
    }
    for (const native::Stage& stage : stages_) {
      const ValueType& type = graph_.nodes[stage.nodes[0]].type;
      const int rows = type.paired ? batch.pair_offsets(type.rows, *type.paired).back()
                                   : batch.row_count(type.rows);
      for (const int id : stage.nodes) {
        const native::BufferSlice& slice = slices_[id];
        values[id] = outs[id] = memory[slice.buffer]
                                    .matrix(rows, slice.buffer_width)
                                    .slice_columns(slice.column, graph_.nodes[id].type.width);
      }
      if (stage.block_rows == 0) {
        run_node(stage.nodes[0], batch, values, outs[stage.nodes[0]]);
        continue;
      }
      native::for_row_blocks(pool_, rows, stage.work_per_row, [&](int first, int count) {
        run_rows(stage, batch, values, outs, first, count);
      });
    }
    const ConstMatrix start = values[graph_.start_logits];
    const ConstMatrix end = values[graph_.end_logits];
    return {{start.data, start.row(start.rows)}, {end.data, end.row(end.rows)}};
  }

  [[nodiscard]] int get_preferred_batch_rows() const override { return 640; }

 private:
  void run_node(int id, const Batch& batch, std::span<const ConstMatrix> values, Matrix out) const {
    native::run_node(
        {graph_, graph_.nodes[id], batch, values, projections_[id], out, pool_, attention_});
  }

  void run_rows(const native::Stage& stage, const Batch& batch, std::span<const ConstMatrix> values,
                std::span<const Matrix> outs, int first, int count) const {
    thread_local std::vector<ConstMatrix> blocks;
    blocks.resize(std::max(blocks.size(), values.size()));
    for (int done = 0, rows = 0; done < count; done += rows) {
      rows = std::min(stage.block_rows, count - done);
      const auto block_of = [&](auto value, int id) {
        if (is_constant(graph_.nodes[id])) return value;
        return value.slice_rows(slices_[id].is_stage_local ? first : first + done, rows);
      };
      for (const int id : stage.nodes) {
        for (const int input : graph_.nodes[id].inputs)
          blocks[input] = block_of(values[input], input);
        run_node(id, batch, blocks, block_of(outs[id], id));
      }
    }
  }

  Graph graph_;
  ThreadPool& pool_;
  kernels::Precision attention_;
  std::vector<native::Stage> stages_;
  // Each by node id.
  std::vector<native::BufferSlice> slices_;
  std::vector<std::vector<kernels::Projection>> projections_;
  std::vector<ConstMatrix> constants_;
  std::vector<Buffer<float>> constant_memory_;
};

}  // namespace

std::unique_ptr<Engine> make_native_engine(Graph graph, const WeightSource& weights,
                                           Compute compute, ThreadPool& pool) {
  return std::make_unique<NativeEngine>(std::move(graph), weights, compute, pool);
}

}  // namespace quoth
