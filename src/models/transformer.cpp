#include "models/transformer.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "models/layers.h"

namespace quoth {
namespace {

struct LayerNames {
  const char* layers;
  std::array<const char*, 3> projections;
  const char* attended = "attention.output.dense";
  const char* attended_norm = "attention.output.LayerNorm";
  const char* widen = "intermediate.dense";
  const char* narrow = "output.dense";
  const char* narrow_norm = "output.LayerNorm";
};

LayerNames get_layer_names(const Transformer& model_config) {
  if (model_config.type == "distilbert") {
    return {"transformer.layer", {"attention.q_lin", "attention.k_lin", "attention.v_lin"},
            "attention.out_lin", "sa_layer_norm",
            "ffn.lin1",          "ffn.lin2",
            "output_layer_norm"};
  }
  if (model_config.position_buckets > 0) {
    return {"encoder.layer",
            {"attention.self.query_proj", "attention.self.key_proj", "attention.self.value_proj"}};
  }
  return {"encoder.layer", {"attention.self.query", "attention.self.key", "attention.self.value"}};
}

// Near distances have a row each, and far ones share rows on a logarithmic scale.
std::vector<std::int32_t> relative_rows(const Transformer& model_config) {
  const int buckets = model_config.position_buckets;
  const int near = buckets / 2;
  const auto log_ratio = [&](int distance) {
    return std::log(static_cast<float>(distance) / static_cast<float>(near));
  };
  std::vector<std::int32_t> rows;
  for (int offset = 1 - model_config.max_tokens; offset < model_config.max_tokens; ++offset) {
    int bucket = std::abs(offset);
    if (bucket > near) {
      bucket = near + static_cast<int>(
                          std::ceil(log_ratio(bucket) / log_ratio(model_config.position_reach - 1) *
                                    static_cast<float>(near - 1)));
    }
    rows.push_back(std::clamp(buckets + (offset < 0 ? -bucket : bucket), 0, (2 * buckets) - 1));
  }
  return rows;
}

Value table(const Scope& scope, int rows, int width) {
  return scope.embedding("weight", rows, width, 0.02F);
}

Value embed(const Scope& scope, const Transformer& model_config) {
  const Scope tables = scope / "embeddings";
  const int width = model_config.embedding_width;
  Value x = scope.feed(Feature::subword_vectors, width);
  if (model_config.segments > 0)
    x = x +
        gather(table(tables / "token_type_embeddings", model_config.segments, width), Ids::segment);
  if (model_config.positions > 0)
    x = x +
        gather(table(tables / "position_embeddings", model_config.positions, width), Ids::position);
  x = dropout(layer_norm(tables / "LayerNorm", x, {model_config.epsilon}));
  return width == model_config.hidden
             ? x
             : linear(scope / "embeddings_project", x, model_config.hidden);
}

Value attention(const Scope& encoder, const Scope& layer, Value x,
                const Transformer& model_config) {
  std::vector<Value> weights;
  std::vector<Value> biases;
  for (const char* name : get_layer_names(model_config).projections) {
    weights.push_back((layer / name).matrix("weight", x.width(), x.width()));
    biases.push_back((layer / name).bias("bias", x.width()));
  }
  const Value weight = stack(weights);
  const Value bias = concat(biases);
  const Value projected = linear(x, weight, bias);
  if (model_config.position_buckets == 0) return self_attention(projected, model_config.heads);
  const Value distances =
      table(encoder / "encoder.rel_embeddings", 2 * model_config.position_buckets, x.width());
  const Value normal = layer_norm(encoder / "encoder.LayerNorm", distances, {model_config.epsilon});
  return self_attention(projected, linear(normal, weight, bias),
                        {model_config.heads, relative_rows(model_config)});
}

}  // namespace

SpanLogits transformer(const Scope& scope, const Transformer& model_config) {
  const Scope encoder = scope / model_config.prefix;
  const LayerNames names = get_layer_names(model_config);
  Value x = embed(encoder, model_config);
  for (int number = 0; number < model_config.layers; ++number) {
    const Scope layer = encoder / names.layers / number;
    const auto add = [&](const char* projection, const char* norm, Value change) {
      const Value sum = dropout(linear(layer / projection, change, model_config.hidden)) + x;
      x = layer_norm(layer / norm, sum, {model_config.epsilon});
    };
    add(names.attended, names.attended_norm, attention(encoder, layer, x, model_config));
    const Value wide = linear(layer / names.widen, x, model_config.feed_forward);
    add(names.narrow, names.narrow_norm, model_config.relu ? relu(wide) : gelu(wide));
  }
  const Value both = linear(scope / "qa_outputs", x, 2, 0.3F);
  return {slice(both, 0, 1), slice(both, 1, 1)};
}

}  // namespace quoth
