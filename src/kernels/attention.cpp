#include "kernels/attention.h"

#include "kernels/rowwise.h"

namespace quoth::kernels {

void similarity_forward(ConstMatrix left, ConstMatrix right, const float* bias, Matrix scores,
                        Precision precision) {
  multiply(left, transposed(right), scores, broadcast_row(bias, scores.rows, scores.columns),
           precision);
}

void similarity_backward(ConstMatrix left, ConstMatrix right, ConstMatrix score_gradient,
                         Matrix left_gradient, Matrix right_gradient, float* bias_gradient) {
  multiply(score_gradient, right, left_gradient);
  multiply(transposed(score_gradient), left, right_gradient);
  if (bias_gradient != nullptr) reduce_rows(Arithmetic::add, score_gradient, bias_gradient);
}

void fill_diagonal(Matrix scores, float value) {
  for (int i = 0; i < scores.rows; ++i) scores.row(i)[i] = value;
}

void attend_forward(ConstMatrix scores, ConstMatrix values, Matrix weights, Matrix out,
                    Precision precision) {
  softmax_forward(scores, weights);
  multiply(weights, values, out, {}, precision);
}

void attend_backward(ConstMatrix weights, ConstMatrix values, ConstMatrix out_gradient,
                     Matrix score_gradient, Matrix value_gradient) {
  multiply(transposed(weights), out_gradient, value_gradient);
  multiply(out_gradient, transposed(values), score_gradient);
  softmax_backward(weights, score_gradient);
}

}  // namespace quoth::kernels
