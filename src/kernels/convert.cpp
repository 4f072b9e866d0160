#include "kernels/convert.h"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/convert.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quoth::kernels::HWY_NAMESPACE {
namespace {

template <class Narrow>
void widen_from(const char* bytes, int count, float* out) {
  for_each_vector(count, [&](auto d, std::ptrdiff_t at) HWY_ATTR {
    const hn::Rebind<Narrow, decltype(d)> narrow;
    HWY_ALIGN Narrow aligned[hn::MaxLanes(d)];
    std::memcpy(aligned, bytes + (at * sizeof(Narrow)), sizeof(aligned));
    hn::StoreU(hn::PromoteTo(d, hn::Load(narrow, aligned)), d, out + at);
  });
}

void widen_halves(bool brain_float, const char* bytes, int count, float* out) {
  (brain_float ? widen_from<hwy::bfloat16_t> : widen_from<hwy::float16_t>)(bytes, count, out);
}

void dequantize_levels(const std::int8_t* levels, int count, float scale, float* out) {
  for_each_vector(count, [&](auto d, int at) HWY_ATTR {
    const hn::Rebind<std::int8_t, decltype(d)> narrow;
    const auto whole =
        hn::PromoteTo(hn::RebindToSigned<decltype(d)>(), hn::LoadU(narrow, levels + at));
    hn::StoreU(hn::Mul(hn::ConvertTo(d, whole), hn::Set(d, scale)), d, out + at);
  });
}

std::int64_t get_compiled_target() { return HWY_TARGET; }

}  // namespace
}  // namespace quoth::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quoth::kernels {

HWY_EXPORT(widen_halves);
HWY_EXPORT(dequantize_levels);
HWY_EXPORT(get_compiled_target);

void widen(std::span<const Half> halves, float* out) {
  widen(make_tensor_view(halves), 0, halves.size(), out);
}

void widen(const TensorView& tensor, std::size_t first, std::size_t count, float* out) {
  if (tensor.dtype == kDtype<float>) {
    std::memcpy(out, tensor.bytes.data() + (first * sizeof(float)), count * sizeof(float));
    return;
  }
  HWY_DYNAMIC_DISPATCH(widen_halves)(tensor.dtype == "BF16",
                                     tensor.bytes.data() + (first * sizeof(Half)),
                                     static_cast<int>(count), out);
}

bool holds_floats(const TensorView& tensor) {
  return tensor.dtype == kDtype<float> || tensor.dtype == kDtype<Half> || tensor.dtype == "BF16";
}

// Scalar, because the vector form rounds differently on some instruction sets.
void narrow(std::span<const float> values, Half* out) {
  for (const float value : values) {
    *out++ = Half{hwy::BitCastScalar<std::uint16_t>(hwy::F16FromF32(value))};
  }
}

void dequantize(std::span<const std::int8_t> levels, float scale, float* out) {
  HWY_DYNAMIC_DISPATCH(dequantize_levels)(levels.data(), static_cast<int>(levels.size()), scale,
                                          out);
}

std::string_view get_instruction_set() {
  return hwy::TargetName(HWY_DYNAMIC_DISPATCH(get_compiled_target)());
}

}  // namespace quoth::kernels
#endif
