// The graph's operations on one batch, as differentiable tensors.
#pragma once

#include <ATen/core/Tensor.h>

#include <memory>
#include <span>

#include "engines/torch/padding.h"
#include "graph/batch.h"
#include "graph/graph.h"
#include "kernels/matmul.h"
#include "kernels/rowwise.h"

namespace quoth::torch_engine {

using at::Tensor;

struct PairType {
  Rows rows;
  Rows columns;
};

struct LstmWeights {
  Tensor input;
  Tensor recurrent;
  Tensor bias;
};

// Values are matrices with the batch's rows; each form lays out pairs in its own way. The batch
// must outlive any backward pass. graph.h says what each operation computes.
class Operations {
 public:
  Operations() = default;
  Operations(const Operations&) = delete;
  Operations& operator=(const Operations&) = delete;
  virtual ~Operations() = default;

  virtual Tensor linear(const Tensor& input, const Tensor& weight, const Tensor& bias) = 0;
  virtual Tensor gate(const Tensor& carried, const Tensor& logits) = 0;
  virtual Tensor bilstm(Rows rows, const Tensor& input, const LstmWeights& weights) = 0;
  // `bias` may be undefined.
  virtual Tensor similarity(PairType type, const Tensor& left, const Tensor& right,
                            const Tensor& bias, op::Similarity options) = 0;
  virtual Tensor attend(PairType type, const Tensor& pairs, const Tensor& values,
                        op::Attend options) = 0;
  virtual Tensor unfold(Rows rows, const Tensor& input, int window) = 0;
  virtual Tensor max_pool(const Tensor& characters) = 0;
  virtual Tensor layer_norm(const Tensor& input, const Tensor& scale, const Tensor& shift,
                            float epsilon) = 0;
  virtual Tensor depthwise(Rows rows, const Tensor& input, const Tensor& filters) = 0;
  virtual Tensor self_attention(Rows rows, const Tensor& projected, int heads) = 0;
  virtual Tensor dropout(const Tensor& input, const kernels::DropoutMask& mask) = 0;
};

// DeBERTa's self-attention, which has only the plain form.
Tensor relative_attention(const Padding& layout, const Tensor& projected,
                          const Tensor& of_positions, const op::SelfAttention& options);

// LibTorch's own operations, padded and masked: the GPU path, and the reference for the kernels.
std::unique_ptr<Operations> make_plain_operations(const Batch& batch, at::Device device);
// Quoth's kernels with hand-written gradients, on the CPU. Attention is always in fp32.
std::unique_ptr<Operations> make_fused_operations(const Batch& batch, kernels::Precision precision);

}  // namespace quoth::torch_engine
