#include "kernels/normalize.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/normalize.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quoth::kernels::HWY_NAMESPACE {
namespace {

template <class Term>
HWY_INLINE float compute_mean(int count, const Term& term) {
  return sum_over(count, term) / static_cast<float>(count);
}

struct Standardizer {
  const float* row;
  float mean;
  float factor;

  template <class D>
  HWY_INLINE hn::Vec<D> operator()(D d, int at) const {
    return hn::Mul(hn::Sub(hn::LoadU(d, row + at), hn::Set(d, mean)), hn::Set(d, factor));
  }
};

HWY_INLINE Standardizer standardizer(const float* row, int width, float epsilon) {
  const Standardizer centred{
      row, compute_mean(width, [=](auto d, int at) HWY_ATTR { return hn::LoadU(d, row + at); }), 1};
  const float variance = compute_mean(
      width, [&](auto d, int at) HWY_ATTR { return hn::Mul(centred(d, at), centred(d, at)); });
  return {row, centred.mean, 1 / std::sqrt(variance + epsilon)};
}

HWY_FLATTEN void normalize_rows(ConstMatrix input, float epsilon, const float* scale,
                                const float* shift, Matrix out) {
  for (int row = 0; row < out.rows; ++row) {
    const Standardizer standard = standardizer(input.row(row), out.columns, epsilon);
    float* target = out.row(row);
    for_each_vector(out.columns, [=](auto d, int at) HWY_ATTR {
      hn::StoreU(hn::MulAdd(standard(d, at), hn::LoadU(d, scale + at), hn::LoadU(d, shift + at)), d,
                 target + at);
    });
  }
}

HWY_FLATTEN void normalize_rows_back(ConstMatrix input, float epsilon, const float* scale,
                                     ConstMatrix out_gradient, Matrix input_gradient,
                                     float* scale_gradient) {
  const int width = input.columns;
  std::fill_n(scale_gradient, width, 0.0F);
  for (int row = 0; row < input.rows; ++row) {
    const Standardizer standard = standardizer(input.row(row), width, epsilon);
    const float* gradient = out_gradient.row(row);
    float* target = input_gradient.row(row);
    const auto scaled = [=](auto d, int at) HWY_ATTR {
      return hn::Mul(hn::LoadU(d, gradient + at), hn::LoadU(d, scale + at));
    };
    const float mean = compute_mean(width, scaled);
    const float along = compute_mean(
        width, [&](auto d, int at) HWY_ATTR { return hn::Mul(scaled(d, at), standard(d, at)); });
    for_each_vector(width, [=](auto d, int at) HWY_ATTR {
      const auto value = standard(d, at);
      hn::StoreU(hn::MulAdd(hn::LoadU(d, gradient + at), value, hn::LoadU(d, scale_gradient + at)),
                 d, scale_gradient + at);
      const auto across =
          hn::NegMulAdd(value, hn::Set(d, along), hn::Sub(scaled(d, at), hn::Set(d, mean)));
      hn::StoreU(hn::Mul(across, hn::Set(d, standard.factor)), d, target + at);
    });
  }
}

}  // namespace
}  // namespace quoth::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quoth::kernels {

HWY_EXPORT(normalize_rows);
HWY_EXPORT(normalize_rows_back);

void layer_norm_forward(ConstMatrix input, float epsilon, const float* scale, const float* shift,
                        Matrix out) {
  HWY_DYNAMIC_DISPATCH(normalize_rows)(input, epsilon, scale, shift, out);
}

void layer_norm_backward(ConstMatrix input, float epsilon, const float* scale,
                         ConstMatrix out_gradient, Matrix input_gradient, float* scale_gradient) {
  HWY_DYNAMIC_DISPATCH(normalize_rows_back)(input, epsilon, scale, out_gradient, input_gradient,
                                            scale_gradient);
}

}  // namespace quoth::kernels
#endif
