#include "graph/builder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.h"

namespace quoth {
namespace {

using Role = op::Parameter::Role;

Value append(Graph* graph, Node node) {
  graph->nodes.push_back(std::move(node));
  return {graph, static_cast<int>(graph->nodes.size()) - 1};
}

std::string describe(const ValueType& type) {
  constexpr auto kNames = std::to_array(
      {"passage", "question", "word", "character", "passage + 1", "question + 1", "example"});
  const auto name = [&](Rows rows) { return kNames.at(static_cast<std::size_t>(rows)); };
  if (type.rows == Rows::weights) return fmt::format("[{}, {}]", type.weight_rows, type.width);
  if (type.paired) return fmt::format("[{}, {}]", name(type.rows), name(*type.paired));
  return fmt::format("[{}, {}]", name(type.rows), type.width);
}

Value add_node(std::string_view name, Operation operation, const std::vector<Value>& inputs,
               bool inputs_fit, ValueType type) {
  Node node{std::move(operation), {}, type};
  std::string shapes;
  for (const Value input : inputs) {
    node.inputs.push_back(input.id);
    if (!inputs_fit) shapes += ' ' + describe(input.type());
  }
  if (!inputs_fit) fail("{} cannot take inputs of shapes{}", name, shapes);
  return append(inputs.front().graph, std::move(node));
}

bool have_same_rows(Value left, Value right) {
  const ValueType a = left.type();
  const ValueType b = right.type();
  return !a.paired && !b.paired && a.rows == b.rows && a.weight_rows == b.weight_rows;
}

bool is_weight(Value value, int rows, int columns) {
  return value.type().weight_rows == rows && value.width() == columns;
}

bool is_sequence(Value value) {
  const ValueType type = value.type();
  return !type.paired && type.rows != Rows::word && type.rows != Rows::weights;
}

ValueType with_width(Value value, int width) {
  ValueType type = value.type();
  type.width = width;
  return type;
}

Value elementwise(op::Elementwise operation, Value left, Value right) {
  const bool fit = is_weight(right, 1, left.width()) ||
                   (have_same_rows(left, right) && left.width() == right.width());
  return add_node("arithmetic", operation, {left, right}, fit, left.type());
}

Value add_similarity(const std::vector<Value>& inputs, op::Similarity options, bool bias_fits) {
  const Value rows = inputs[0];
  const Value columns = inputs[1];
  const bool fit = bias_fits && is_sequence(rows) && is_sequence(columns) &&
                   rows.width() == columns.width() &&
                   (!options.mask_diagonal || have_same_rows(rows, columns));
  return add_node("similarity", options, inputs, fit, {rows.type().rows, 1, columns.type().rows});
}

}  // namespace

Scope Scope::operator/(std::string_view name) const {
  Scope inner = *this;
  inner.prefix_.append(name).push_back('.');
  return inner;
}

Value Scope::feed(Feature feature, int width) const {
  Rows rows = feature == Feature::word_vectors ? Rows::word : Rows::passage;
  if (feature == Feature::question_matches) rows = Rows::question;
  return append(graph_, {op::Feed{feature}, {}, {rows, width}});
}

Value Scope::matrix(std::string_view name, int outputs, int inputs, float gain) const {
  const float deviation = gain / std::sqrt(static_cast<float>(inputs));
  return parameter({std::string(name), Role::matrix, deviation}, outputs, inputs);
}

Value Scope::embedding(std::string_view name, int count, int width, float deviation) const {
  return parameter({std::string(name), Role::embedding, deviation}, count, width);
}

Value Scope::bias(std::string_view name, int width, std::vector<float> means) const {
  return parameter({std::string(name), Role::bias, 0, std::move(means)}, 1, width);
}

Value Scope::parameter(op::Parameter parameter, int rows, int columns) const {
  parameter.name.insert(0, prefix_);
  for (int id = 0; id < std::ssize(graph_->nodes); ++id) {
    const auto* known = std::get_if<op::Parameter>(&graph_->nodes[id].operation);
    if (known == nullptr || known->name != parameter.name) continue;
    const Value shared{graph_, id};
    if (!is_weight(shared, rows, columns)) {
      fail("{} is used as {} and as [{}, {}]", known->name, describe(shared.type()), rows, columns);
    }
    return shared;
  }
  return append(graph_, {std::move(parameter), {}, {Rows::weights, columns, std::nullopt, rows}});
}

Value gather(Value table, Ids index) {
  const auto [from, to] = [index]() -> std::pair<Rows, Rows> {
    switch (index) {
      case Ids::passage_words:
        return {Rows::word, Rows::passage};
      case Ids::question_words:
        return {Rows::word, Rows::question};
      case Ids::characters:
        return {Rows::weights, Rows::character};
      case Ids::common_words:
        return {Rows::weights, Rows::word};
      case Ids::first_rows:
        return {Rows::passage, Rows::example};
      case Ids::examples:
        return {Rows::example, Rows::passage};
      default:
        return {Rows::weights, Rows::passage};
    }
  }();
  return add_node("gather", op::Gather{index}, {table}, table.type().rows == from,
                  {to, table.width()});
}

Value linear(Value input, Value weight, Value bias) {
  const int outputs = bias.width();
  const bool fit = is_weight(weight, outputs, input.width()) && is_weight(bias, 1, outputs);
  return add_node("linear", op::Linear{}, {input, weight, bias}, fit, with_width(input, outputs));
}

Value concat(const std::vector<Value>& parts) {
  int width = 0;
  bool fit = true;
  for (const Value part : parts) {
    width += part.width();
    fit = fit && have_same_rows(part, parts.front());
  }
  return add_node("concat", op::Concat{}, parts, fit, with_width(parts.front(), width));
}

Value stack(const std::vector<Value>& weights) {
  ValueType type{Rows::weights, weights.front().width()};
  bool fit = true;
  for (const Value weight : weights) {
    type.weight_rows += weight.type().weight_rows;
    fit = fit && weight.type().rows == Rows::weights && weight.width() == type.width;
  }
  return add_node("stack", op::Stack{}, weights, fit, type);
}

Value slice(Value input, int first, int width) {
  const bool fit = !input.type().paired && first + width <= input.width();
  return add_node("slice", op::Slice{first}, {input}, fit, with_width(input, width));
}

Value operator+(Value left, Value right) { return elementwise(op::Elementwise::add, left, right); }
Value operator-(Value left, Value right) {
  return elementwise(op::Elementwise::subtract, left, right);
}
Value operator*(Value left, Value right) {
  return elementwise(op::Elementwise::multiply, left, right);
}

Value gate(Value carried, Value logits) {
  const bool fit = have_same_rows(carried, logits) && logits.width() == 2 * carried.width();
  return add_node("gate", op::Gate{}, {carried, logits}, fit, carried.type());
}

Value bilstm(Value input, Value input_weight, Value recurrent_weight, Value bias) {
  const int hidden = recurrent_weight.width();
  const bool fit = is_sequence(input) && is_weight(input_weight, 8 * hidden, input.width()) &&
                   is_weight(recurrent_weight, 8 * hidden, hidden) &&
                   is_weight(bias, 1, 8 * hidden);
  return add_node("bilstm", op::BiLstm{}, {input, input_weight, recurrent_weight, bias}, fit,
                  with_width(input, 2 * hidden));
}

Value similarity(Value rows, Value columns, op::Similarity options) {
  return add_similarity({rows, columns}, options, true);
}

Value similarity(Value rows, Value columns, Value column_bias) {
  return add_similarity({rows, columns, column_bias}, {},
                        have_same_rows(columns, column_bias) && column_bias.width() == 1);
}

Value attend(Value pairs, Value values, op::Attend options) {
  const ValueType type = pairs.type();
  Rows asking = type.rows;
  Rows attended = type.paired.value_or(Rows::weights);
  if (options.by_column) std::swap(asking, attended);
  const bool fit = type.paired && is_sequence(values) && values.type().rows == attended;
  return add_node("attend", options, {pairs, values}, fit, {asking, values.width()});
}

Value unfold(Value input, int window) {
  const bool fit = window % 2 == 1 && is_sequence(input);
  return add_node("unfold", op::Unfold{window}, {input}, fit,
                  with_width(input, window * input.width()));
}

Value max_pool(Value characters) {
  return add_node("max_pool", op::MaxPool{}, {characters},
                  characters.type().rows == Rows::character, {Rows::word, characters.width()});
}

Value relu(Value input) {
  return add_node("relu", op::Activation::relu, {input}, !input.type().paired, input.type());
}

Value tanh(Value input) {
  return add_node("tanh", op::Activation::tanh, {input}, !input.type().paired, input.type());
}

Value gelu(Value input) {
  return add_node("gelu", op::Activation::gelu, {input}, !input.type().paired, input.type());
}

Value layer_norm(Value input, Value scale, Value shift, op::LayerNorm options) {
  const bool fit = is_weight(scale, 1, input.width()) && is_weight(shift, 1, input.width());
  return add_node("layer_norm", options, {input, scale, shift}, fit, input.type());
}

Value depthwise(Value input, Value filters) {
  const bool fit =
      is_sequence(input) && filters.type().weight_rows % 2 == 1 && filters.width() == input.width();
  return add_node("depthwise", op::Depthwise{}, {input, filters}, fit, input.type());
}

Value self_attention(Value projected, int heads) {
  const bool fit = is_sequence(projected) && projected.width() % (3 * heads) == 0;
  return add_node("self_attention", op::SelfAttention{heads}, {projected}, fit,
                  with_width(projected, projected.width() / 3));
}

Value self_attention(Value projected, Value of_positions, op::SelfAttention options) {
  const int rows = std::ranges::max(options.relative_rows) + 1;
  const bool fit = is_sequence(projected) && projected.width() % (3 * options.heads) == 0 &&
                   of_positions.type().weight_rows >= rows &&
                   of_positions.width() == projected.width();
  return add_node("self_attention", std::move(options), {projected, of_positions}, fit,
                  with_width(projected, projected.width() / 3));
}

Value positions(Value like) { return append(like.graph, {op::Positions{}, {}, like.type()}); }

Value append_sentinel(Value input, Value sentinel) {
  const Rows rows = input.type().rows;
  const bool fit =
      (rows == Rows::passage || rows == Rows::question) && is_weight(sentinel, 1, input.width());
  return add_node("append_sentinel", op::AppendSentinel{}, {input, sentinel}, fit,
                  {rows == Rows::passage ? Rows::passage_and_sentinel : Rows::question_and_sentinel,
                   input.width()});
}

Value residual(Value input, Value change, float depth) {
  const bool fit = have_same_rows(input, change) && input.width() == change.width();
  return add_node("residual", op::Residual{depth}, {input, change}, fit, input.type());
}

Value dropout(Value input, op::Dropout kind) {
  const bool fit = !input.type().paired && input.type().rows != Rows::weights;
  return add_node("dropout", kind, {input}, fit, input.type());
}

}  // namespace quoth
