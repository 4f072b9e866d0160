// The vocabulary that models are written in. Each function adds nodes and checks their types.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graph/graph.h"

namespace quoth {

struct Value {
  Graph* graph;
  int id;

  [[nodiscard]] ValueType type() const { return graph->nodes[id].type; }
  [[nodiscard]] int width() const { return type().width; }
};

// Names parameters. Using a name again shares the parameter.
class Scope {
 public:
  explicit Scope(Graph& graph) : graph_(&graph) {}
  Scope operator/(std::string_view name) const;
  Scope operator/(int number) const { return *this / std::to_string(number); }

  [[nodiscard]] Value feed(Feature feature, int width = 1) const;
  // Noise scaled so that a product's outputs are `gain` times the size of its inputs.
  [[nodiscard]] Value matrix(std::string_view name, int outputs, int inputs, float gain = 1) const;
  [[nodiscard]] Value embedding(std::string_view name, int count, int width, float deviation) const;
  [[nodiscard]] Value bias(std::string_view name, int width, std::vector<float> means = {0}) const;

 private:
  [[nodiscard]] Value parameter(op::Parameter parameter, int rows, int columns) const;

  Graph* graph_;
  std::string prefix_;
};

Value gather(Value table, Ids index);
Value linear(Value input, Value weight, Value bias);
Value concat(const std::vector<Value>& parts);
Value stack(const std::vector<Value>& weights);
Value slice(Value input, int first, int width);
Value operator+(Value left, Value right);
Value operator-(Value left, Value right);
Value operator*(Value left, Value right);
Value gate(Value carried, Value logits);
Value bilstm(Value input, Value input_weight, Value recurrent_weight, Value bias);
Value similarity(Value rows, Value columns, op::Similarity options = {});
Value similarity(Value rows, Value columns, Value column_bias);
Value attend(Value pairs, Value values, op::Attend options = {});
Value unfold(Value input, int window);
Value max_pool(Value characters);
Value relu(Value input);
Value tanh(Value input);
Value gelu(Value input);
Value layer_norm(Value input, Value scale, Value shift, op::LayerNorm options = {});
Value depthwise(Value input, Value filters);
Value self_attention(Value projected, int heads);
Value self_attention(Value projected, Value of_positions, op::SelfAttention options);
// With the rows and width of `like`.
Value positions(Value like);
Value append_sentinel(Value input, Value sentinel);
Value residual(Value input, Value change, float depth);
Value dropout(Value input, op::Dropout kind = op::Dropout::hidden);

}  // namespace quoth
