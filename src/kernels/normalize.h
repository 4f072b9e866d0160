// Layer normalisation, row by row.
#pragma once

#include "kernels/matrix.h"

namespace quoth::kernels {

void layer_norm_forward(ConstMatrix input, float epsilon, const float* scale, const float* shift,
                        Matrix out);
// The shift's gradient is the sum of the rows of `out_gradient`.
void layer_norm_backward(ConstMatrix input, float epsilon, const float* scale,
                         ConstMatrix out_gradient, Matrix input_gradient, float* scale_gradient);

}  // namespace quoth::kernels
