#include "engines/torch/padding.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/full.h>
#include <ATen/ops/ones.h>

#include <algorithm>
#include <vector>

#include "kernels/matrix.h"

namespace quoth::torch_engine {

at::Tensor to_tensor(std::span<const std::int32_t> values, at::Device device) {
  const at::Tensor tensor = at::empty({std::ssize(values)}, at::kLong);
  std::ranges::copy(values, tensor.data_ptr<std::int64_t>());
  return tensor.to(device, /*non_blocking=*/true);
}

Padding::Padding(std::span<const std::int32_t> offsets, at::Device device)
    : sequences_(std::ssize(offsets) - 1) {
  const kernels::Sequences sequences{offsets};
  for (int i = 0; i < sequences_; ++i)
    max_length_ = std::max<std::int64_t>(max_length_, sequences.length(i));
  std::vector<std::int32_t> slots;
  for (int i = 0; i < sequences_; ++i) {
    for (int at = 0; at < sequences.length(i); ++at)
      slots.push_back((i * static_cast<int>(max_length_)) + at);
  }
  slots_ = to_tensor(slots, device);
  padding_mask_ = at::ones({sequences_ * max_length_}, at::device(device).dtype(at::kBool))
                      .index_fill_(0, slots_, false)
                      .view({sequences_, 1, max_length_});
}

at::Tensor Padding::pad(const at::Tensor& rows, float filler) const {
  return at::full({sequences_ * max_length_, rows.size(1)}, filler, rows.options())
      .index_copy_(0, slots_, rows)
      .view({sequences_, max_length_, -1});
}

at::Tensor Padding::unpad(const at::Tensor& padded) const {
  return padded.flatten(0, 1).index_select(0, slots_);
}

}  // namespace quoth::torch_engine
