// Moves between unpadded rows and padded tensors.
#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <span>

namespace quoth::torch_engine {

// Copies, so the values need not outlive the tensor.
at::Tensor to_tensor(std::span<const std::int32_t> values, at::Device device);

class Padding {
 public:
  Padding(std::span<const std::int32_t> offsets, at::Device device);

  // [rows, width] to [sequences, longest, width], and back.
  [[nodiscard]] at::Tensor pad(const at::Tensor& rows, float filler = 0) const;
  [[nodiscard]] at::Tensor unpad(const at::Tensor& padded) const;
  // [sequences, 1, longest]: true past each sequence's end.
  [[nodiscard]] const at::Tensor& get_padding_mask() const { return padding_mask_; }

 private:
  std::int64_t sequences_;
  std::int64_t max_length_ = 0;
  at::Tensor slots_;
  at::Tensor padding_mask_;
};

}  // namespace quoth::torch_engine
