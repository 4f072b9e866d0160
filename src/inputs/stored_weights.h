// A tensor of a model file, read as fp32 whatever its storage type.
#pragma once

#include <span>
#include <string>

#include "base/safetensors.h"

namespace quoth {

// In fp32, fp16 or bf16; or a matrix in int8, with an fp32 tensor `NAME_scale` of row scales.
// Its file must outlive it.
class StoredWeights {
 public:
  // Throws, naming the file, for any other type.
  StoredWeights(const TensorFile& file, const std::string& name);

  // Elements `first` to `first + count`, which in int8 must be whole rows.
  void read_values(std::size_t first, std::size_t count, float* out) const;

  [[nodiscard]] const TensorView& get_tensor() const { return tensor_; }
  // With its scales, as a file holds it.
  [[nodiscard]] Tensors get_tensors() const;

 private:
  std::string name_;
  TensorView tensor_;
  // A copy, so that the tensor is the only mapped memory that reading uses.
  std::vector<float> scales_;
};

}  // namespace quoth
