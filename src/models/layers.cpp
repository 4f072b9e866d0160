#include "models/layers.h"

namespace quoth {

Value linear(const Scope& scope, Value input, int outputs, float gain) {
  const Value weight = scope.matrix("weight", outputs, input.width(), gain);
  return linear(input, weight, scope.bias("bias", outputs));
}

Value gate_bias(const Scope& scope, int width) { return scope.bias("bias", 2 * width, {0, -1.5F}); }

Value highway(const Scope& scope, Value input, int layers) {
  const int width = input.width();
  for (int layer = 0; layer < layers; ++layer) {
    const Value weight = (scope / layer).matrix("weight", 2 * width, width);
    input = gate(input, linear(input, weight, gate_bias(scope / layer, width)));
  }
  return input;
}

Value layer_norm(const Scope& scope, Value input, op::LayerNorm options) {
  const Value scale = scope.bias("weight", input.width(), {1});
  return layer_norm(input, scale, scope.bias("bias", input.width()), options);
}

Value bilstm(const Scope& scope, Value input, LstmShape shape) {
  constexpr float kRecurrentGain = 0.6F;
  const int gates = 8 * shape.hidden;
  for (int number = 0; number < shape.layers; ++number) {
    const Scope layer = scope / number;
    const Value input_weight = layer.matrix("input_weight", gates, input.width(), shape.input_gain);
    const Value recurrent_weight =
        layer.matrix("recurrent_weight", gates, shape.hidden, kRecurrentGain);
    input = dropout(bilstm(input, input_weight, recurrent_weight, layer.bias("bias", gates)));
  }
  return input;
}

}  // namespace quoth
