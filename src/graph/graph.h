// A model as a plain list of typed nodes, each after its inputs.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "graph/batch.h"

namespace quoth {

struct ValueType {
  Rows rows;
  // For pairs, the width is 1.
  int width;
  // Set for pairs: each example has a matrix of its `rows` by its `paired` rows.
  std::optional<Rows> paired = std::nullopt;
  // The row count of Rows::weights.
  int weight_rows = 0;
};

namespace op {

struct Feed {
  Feature feature;
};

struct Parameter {
  enum class Role : std::uint8_t { matrix, embedding, bias };
  std::string name;
  Role role;
  // Training starts from uniform noise of this standard deviation. Equal parts of the parameter
  // are centred on each of the means.
  float deviation = 0;
  std::vector<float> means = {0};
};

// (table): the table's row for each id.
struct Gather {
  Ids index;
};
// (x, weight, bias): x * weight^T + bias.
struct Linear {};
// (x...): side by side.
struct Concat {};
// (weights...): one below another.
struct Stack {};
// (x): the node's width of columns, from `first`.
struct Slice {
  int first;
};
// (x, y), element by element. A one-row weight as y applies to every row.
enum class Elementwise : std::uint8_t { add, subtract, multiply };
// (x, [t; h]): sigmoid(h) * relu(t) + (1 - sigmoid(h)) * x.
struct Gate {};
// (x, input weight, recurrent weight, bias), each weight with the forward direction first.
struct BiLstm {};
// (x, y, optional one-column bias over y's rows): dot products of all pairs in an example.
struct Similarity {
  bool mask_diagonal = false;
};
// (pairs, values): each row's softmax-weighted mean of the values; or each column's.
struct Attend {
  bool by_column = false;
};
// (x): each row beside its neighbours in its sequence, with zeros past the ends.
struct Unfold {
  int window;
};
// (characters): each word's maximum.
struct MaxPool {};
// (x), element by element.
enum class Activation : std::uint8_t { relu, tanh, gelu };
// (x, scale, shift): standardises each row.
struct LayerNorm {
  float epsilon = 1e-5F;
};
// (x, filters): convolves each column within its sequence. The filters have a row for each tap.
struct Depthwise {};
// ([queries; keys; values]): scaled dot-product attention within each sequence.
// DeBERTa's has a second input, the same three for each relative position, and adds the products
// of each query with that position's key, and of each key with that position's query.
struct SelfAttention {
  int heads;
  // The row of the second input for each query's place minus key's place, with 0 in the middle.
  std::vector<std::int32_t> relative_rows = {};
};
// (): the sinusoidal encoding of each row's place in its sequence.
struct Positions {};
// (x, row): each sequence, with that row after its last.
struct AppendSentinel {};
// (x, y): x + y. Training leaves y out of a step, with a chance of `depth` times the recipe's.
struct Residual {
  float depth;
};
// (x): active in training only, at a rate that the recipe sets.
enum class Dropout : std::uint8_t { hidden, characters };

}  // namespace op

using Operation =
    std::variant<op::Feed, op::Parameter, op::Gather, op::Linear, op::Concat, op::Stack, op::Slice,
                 op::Elementwise, op::Gate, op::BiLstm, op::Similarity, op::Attend, op::Unfold,
                 op::MaxPool, op::Activation, op::LayerNorm, op::Depthwise, op::SelfAttention,
                 op::Positions, op::AppendSentinel, op::Residual, op::Dropout>;

struct Node {
  Operation operation;
  std::vector<int> inputs;
  ValueType type;
};

struct ParameterInfo {
  int node;
  op::Parameter parameter;
  int rows;
  int columns;

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(rows) * columns; }
  // In a checkpoint, a single row of bias has one dimension.
  [[nodiscard]] std::vector<std::int64_t> shape() const;
};

struct Graph {
  std::vector<Node> nodes;
  // One logit for each passage row.
  int start_logits = -1;
  int end_logits = -1;

  [[nodiscard]] ParameterInfo parameter(int node) const;
  [[nodiscard]] std::vector<ParameterInfo> parameters() const;
  // For each node, the last node that reads it. The logits last beyond the end.
  [[nodiscard]] std::vector<int> find_last_uses() const;
};

// Row-major values by parameter name.
using Weights = std::map<std::string, std::vector<float>>;

// Writes one parameter's values. Safe to call from several threads.
using WeightSource = std::function<void(const ParameterInfo&, float*)>;

WeightSource make_weight_source(Weights weights);
Weights read_all(const Graph& graph, const WeightSource& source);

void initialize(const ParameterInfo& info, std::uint64_t seed, float* out);
Weights make_initial_weights(const Graph& graph, std::uint64_t seed);

}  // namespace quoth
