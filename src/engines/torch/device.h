// Where the torch engine runs, and in which form.
#pragma once

#include <c10/core/Device.h>

#include <string>

#include "kernels/matmul.h"

namespace quoth::torch_engine {

struct Device {
  c10::Device target;
  // Quoth's kernels, rather than LibTorch's own operations.
  bool fused;
  // Of the fused form's products with weights.
  kernels::Precision precision = kernels::Precision::fp32;
};

// "cpu" is fused; "cuda" and "torch-cpu" are plain. Processes that share a machine give their
// number on it, to get a GPU each. Throws if there is no GPU. A GPU takes TF32 for bf16, and that
// choice holds for the whole process.
Device find_device(const std::string& name, kernels::Precision precision = kernels::Precision::fp32,
                   int local_rank = 0);

// Each thread gets a batch of its own, so LibTorch must not start more. Cheap to repeat.
void prepare_thread();

}  // namespace quoth::torch_engine
