#include "models/qanet.h"

#include <cmath>

#include "models/attention_flow.h"
#include "models/embedding.h"
#include "models/layers.h"

namespace quoth {
namespace {

// Sublayers start small beside their input, since there may be a hundred in a row.
constexpr float kSublayerGain = 0.3F;

struct Stack {
  int blocks;
  int convolutions;
  int window;
};

Value separable_convolution(const Scope& scope, Value x, int window) {
  const Value filters =
      scope.embedding("filters", window, x.width(), 1 / std::sqrt(static_cast<float>(window)));
  return relu(linear(scope / "pointwise", depthwise(x, filters), x.width(), kSublayerGain));
}

Value multihead_attention(const Scope& scope, Value x, int heads) {
  const Value attended = self_attention(linear(scope / "input", x, 3 * x.width()), heads);
  return linear(scope / "output", attended, x.width(), kSublayerGain);
}

Value feed_forward(const Scope& scope, Value x) {
  return linear(scope / "output", relu(linear(scope / "input", x, x.width())), x.width(),
                kSublayerGain);
}

Value encode(const Scope& scope, Value x, const Architecture& architecture, Stack stack) {
  const auto sublayers = static_cast<float>(stack.blocks * (stack.convolutions + 2));
  float depth = 0;
  const auto add_sublayer = [&](const Scope& inner, const auto& sublayer, auto... settings) {
    const Value change = dropout(sublayer(inner, layer_norm(inner / "norm", x), settings...));
    x = residual(x, change, ++depth / sublayers);
  };
  if (architecture.positions) x = x + positions(x);
  for (int number = 0; number < stack.blocks; ++number) {
    const Scope block = scope / "blocks" / number;
    for (int i = 0; i < stack.convolutions; ++i)
      add_sublayer(block / "convolutions" / i, separable_convolution, stack.window);
    add_sublayer(block / "attention", multihead_attention, architecture.heads);
    add_sublayer(block / "feed_forward", feed_forward);
  }
  return layer_norm(scope / "norm", x);
}

Value compute_logits(const Scope& scope, Value first, Value second, bool additive) {
  if (!additive) return linear(scope, concat({first, second}), 1);
  const Value of_first = linear(scope / 0, first, 1);
  return of_first + linear(scope / 1, second, 1);
}

}  // namespace

SpanLogits qanet(const Scope& scope, const Architecture& architecture, int word_vector_width) {
  const Texts embedded = embed(scope / "embedding", architecture, word_vector_width);
  const Stack first{.blocks = 1, .convolutions = architecture.embedding_convolutions, .window = 7};
  const Value passage = encode(scope / "encoder", embedded.passage, architecture, first);
  const Value question =
      encode(scope / (architecture.shared_encoder ? "encoder" : "question_encoder"),
             embedded.question, architecture, first);
  const float product_weight = 1 / std::sqrt(static_cast<float>(architecture.hidden));
  const Value flow = attention_flow(scope / "flow", passage, question, product_weight);

  const auto model = [&](Value x) {
    return encode(scope / "modelling", x, architecture,
                  {.blocks = architecture.model_blocks,
                   .convolutions = architecture.model_convolutions,
                   .window = 5});
  };
  const Value m0 = model(linear(scope / "resize", flow, architecture.hidden));
  if (architecture.model_passes == 1)
    return {linear(scope / "start", m0, 1), linear(scope / "end", m0, 1)};
  const Value m1 = model(m0);
  const Value m2 = model(m1);
  return {compute_logits(scope / "start", m0, m1, architecture.additive_output),
          compute_logits(scope / "end", m0, m2, architecture.additive_output)};
}

}  // namespace quoth
