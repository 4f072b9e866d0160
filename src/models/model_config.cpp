#include "models/model_config.h"

#include "models/bidaf.h"
#include "models/qanet.h"

namespace quoth {
namespace {

SpanLogits build(const Scope& scope, const ModelConfig& model_config, int vector_width) {
  if (const auto* pretrained = std::get_if<Transformer>(&model_config))
    return transformer(scope, *pretrained);
  const auto& architecture = std::get<Architecture>(model_config);
  return (architecture.family == "qanet" ? qanet : bidaf)(scope, architecture, vector_width);
}

}  // namespace

ModelCapabilities get_capabilities(const ModelConfig& model_config) {
  if (std::holds_alternative<Transformer>(model_config))
    return {.is_trained_to_abstain = false,
            .stores_fp16 = false,
            .fine_tuning_recipe = "fine-tune-transformer"};
  return {.is_trained_to_abstain = true, .stores_fp16 = true, .fine_tuning_recipe = "fine-tune"};
}

OrderedJson summarize_model_config(const ModelConfig& model_config) {
  const auto* pretrained = std::get_if<Transformer>(&model_config);
  if (pretrained == nullptr) return serialize_model_config(model_config);
  return {{"name", pretrained->type},     {"family", "transformer"},
          {"hidden", pretrained->hidden}, {"layers", pretrained->layers},
          {"heads", pretrained->heads},   {"max_tokens", pretrained->max_tokens}};
}

ModelConfig parse_model_config(const Json& json, std::string_view name) {
  if (json.contains("model_type")) return parse_transformer(json, name);
  return parse_architecture(json, name);
}

Json serialize_model_config(const ModelConfig& model_config) {
  if (const auto* pretrained = std::get_if<Transformer>(&model_config))
    return Json::parse(pretrained->config);
  return std::get<Architecture>(model_config);
}

Graph build_graph(const ModelConfig& model_config, int vector_width) {
  Graph graph;
  const SpanLogits logits = build(Scope(graph), model_config, vector_width);
  graph.start_logits = logits.start.id;
  graph.end_logits = logits.end.id;
  return graph;
}

}  // namespace quoth
