#include "engines/torch/device.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <torch/cuda.h>

#include <utility>

#include "base/fail.h"

namespace quoth::torch_engine {

Device find_device(const std::string& name, kernels::Precision precision, int local_rank) {
  if (name == "cpu" || name == "torch-cpu") return {at::kCPU, name == "cpu", precision};
  if (name != "cuda")
    fail<UsageError>("the device must be cpu, cuda or torch-cpu, not \"{}\"", name);
  if (!at::hasCUDA() || !torch::cuda::is_available()) {
    fail(
        "--device cuda found no GPU that this LibTorch can use; leave it out to use the CPU, or "
        "build against a CUDA LibTorch as docs/training.md describes");
  }
  at::globalContext().setAllowTF32CuBLAS(precision != kernels::Precision::fp32);
  at::globalContext().setAllowTF32CuDNN(precision != kernels::Precision::fp32);
  const auto index = static_cast<c10::DeviceIndex>(local_rank % torch::cuda::device_count());
  return {{at::kCUDA, index}, false, precision};
}

void prepare_thread() {
  thread_local bool prepared = false;
  if (std::exchange(prepared, true)) return;
  at::set_num_threads(1);
  // Fading gradients would otherwise become denormal, and many times slower.
  at::globalContext().setFlushDenormal(true);
}

}  // namespace quoth::torch_engine
