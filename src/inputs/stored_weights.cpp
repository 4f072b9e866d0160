#include "inputs/stored_weights.h"

#include "kernels/convert.h"

namespace quoth {
namespace {

constexpr const char* kScaleSuffix = "_scale";

}  // namespace

StoredWeights::StoredWeights(const TensorFile& file, const std::string& name)
    : name_(name), tensor_(file.tensors().at(name)) {
  if (kernels::holds_floats(tensor_)) return;
  file.require(
      tensor_.dtype == kDtype<std::int8_t> && tensor_.shape.size() == 2 && tensor_.shape[1] > 0,
      name + " is not in fp32, fp16 or bf16, or a matrix in int8");
  const TensorView& scales = file.tensor(name + kScaleSuffix, kDtype<float>);
  file.require(scales.shape == Shape{tensor_.shape[0]}, name + " does not have one scale a row");
  scales_.resize(tensor_.shape[0]);
  kernels::widen(scales, 0, scales_.size(), scales_.data());
}

void StoredWeights::read_values(std::size_t first, std::size_t count, float* out) const {
  if (scales_.empty()) return kernels::widen(tensor_, first, count, out);
  const auto* levels = reinterpret_cast<const std::int8_t*>(tensor_.bytes.data());
  const std::size_t width = tensor_.shape[1];
  for (std::size_t offset = first; offset < first + count; offset += width)
    kernels::dequantize({levels + offset, width}, scales_[offset / width], out + (offset - first));
}

Tensors StoredWeights::get_tensors() const {
  Tensors tensors = {{name_, tensor_}};
  if (!scales_.empty()) tensors[name_ + kScaleSuffix] = make_tensor_view(scales_);
  return tensors;
}

}  // namespace quoth
