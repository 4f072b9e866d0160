// The recurrence of one LSTM direction over unpadded sequences. Gates are in PyTorch's order:
// input, forget, cell, output.
#pragma once

#include "kernels/matrix.h"
#include "kernels/projection.h"
#include "kernels/timeline.h"

namespace quoth::kernels {

// What the gradient needs, with a row for each token.
struct LstmTrace {
  Matrix gates;  // After activation.
  Matrix cells;
  Matrix previous_hidden;
};

struct LstmLayer {
  const Projection& input;
  const Projection& recurrent;
  // A row for each token.
  ConstMatrix bias;
};

// For answering: projects a few steps at a time, so that the gates never leave the cache. With int8
// weights, the activations are taken to 6e-4, which is far finer than their inputs.
void run_lstm_inference(const ProjectionInput& prepared, const LstmLayer& layer,
                        Sequences sequences, Direction direction, Matrix hidden);

// For training. trace.gates begins as each token's input projection and bias.
void lstm_forward(const LstmTrace& trace, const Projection& recurrent, Sequences sequences,
                  Direction direction, Matrix hidden);

// Gives the gradient of the projected inputs, which may overwrite trace.gates. That of the
// recurrent weights is its transpose times trace.previous_hidden.
void lstm_backward(ConstMatrix hidden_gradient, const Projection& recurrent_transposed,
                   const LstmTrace& trace, Sequences sequences, Direction direction,
                   Matrix input_gradient);

}  // namespace quoth::kernels
