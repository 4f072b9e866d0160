// Layers with parameters, shared by the models.
#pragma once

#include "graph/builder.h"

namespace quoth {

Value linear(const Scope& scope, Value input, int outputs, float gain = 1);

// The bias for gate()'s logits. Gates start nearly shut, so that deep stacks pass their input on.
Value gate_bias(const Scope& scope, int width);

Value highway(const Scope& scope, Value input, int layers);

Value layer_norm(const Scope& scope, Value input, op::LayerNorm options = {});

struct LstmShape {
  int hidden;
  int layers;
  // An untrained cell passes on about a third of its input, and BiDAF Pro Max stacks eight.
  float input_gain = 2.5F;
};

// Dropout follows each layer.
Value bilstm(const Scope& scope, Value input, LstmShape shape);

}  // namespace quoth
