#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/conv1d.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/lstm.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>

#include <bit>
#include <limits>
#include <map>

#include "engines/torch/operations.h"
#include "engines/torch/padding.h"
#include "kernels/attention.h"

namespace quoth::torch_engine {
namespace {

constexpr float kNever = -std::numeric_limits<float>::infinity();
// Shuts an LSTM's gates, and is too small to overflow an exponential.
constexpr float kShut = -40;
// Tensor cores want widths that are multiples of this.
constexpr std::int64_t kAlignment = 4;

// cuDNN copies weights that are not in its own layout, which is cheap, and warns each time.
struct IgnoreWarnings : c10::WarningHandler {
  void process(const c10::Warning& /*warning*/) override {}
};

// Queries, keys and values, each [sequences, heads, rows, width].
std::vector<Tensor> split_heads(const Tensor& padded, int heads) {
  return padded.unflatten(2, {3, heads, -1}).permute({2, 0, 3, 1, 4}).unbind();
}

class Plain final : public Operations {
 public:
  Plain(const Batch& batch, at::Device device) : batch_(batch), device_(device) {}

  Tensor linear(const Tensor& input, const Tensor& weight, const Tensor& bias) override {
    return at::linear(input, weight, bias.flatten());
  }

  Tensor gate(const Tensor& carried, const Tensor& logits) override {
    const std::vector<Tensor> halves = logits.chunk(2, 1);
    return carried.lerp(halves[0].relu(), halves[1].sigmoid());
  }

  // cuDNN reads a whole sequence in one kernel only if all are as long. So they are padded, and an
  // extra input shuts the gates on padding, which the backward direction reads first.
  Tensor bilstm(Rows rows, const Tensor& input, const LstmWeights& weights) override {
    const Padding& layout = padding(rows);
    const std::int64_t extra = kAlignment - (input.size(1) % kAlignment);
    const Tensor padded = layout.pad(at::constant_pad_nd(input, {0, extra}));
    padded.select(2, -1).copy_(layout.get_padding_mask().squeeze(1));
    const std::vector<Tensor> of_input =
        at::constant_pad_nd(weights.input, {0, extra}, kShut).chunk(2);
    const std::vector<Tensor> recurrent = weights.recurrent.chunk(2);
    const std::vector<Tensor> bias = weights.bias.flatten().chunk(2);
    const Tensor no_bias = at::zeros_like(bias[0]);
    const Tensor state = at::zeros({2, padded.size(0), weights.recurrent.size(1)}, input.options());
    IgnoreWarnings ignore;
    const c10::WarningUtils::WarningHandlerGuard guard(&ignore);
    return layout.unpad(std::get<0>(at::lstm(
        padded, {state, state},
        {of_input[0], recurrent[0], bias[0], no_bias, of_input[1], recurrent[1], bias[1], no_bias},
        /*has_biases=*/true, /*num_layers=*/1, /*dropout=*/0, /*train=*/at::GradMode::is_enabled(),
        /*bidirectional=*/true, /*batch_first=*/true)));
  }

  Tensor similarity(PairType type, const Tensor& left, const Tensor& right, const Tensor& bias,
                    op::Similarity options) override {
    Tensor scores = padding(type.rows).pad(left).bmm(padding(type.columns).pad(right).mT());
    if (bias.defined()) scores = scores + padding(type.columns).pad(bias).mT();
    if (options.mask_diagonal) scores.diagonal(0, 1, 2).fill_(kernels::kMaskedScore);
    return scores;
  }

  Tensor attend(PairType type, const Tensor& pairs, const Tensor& values,
                op::Attend options) override {
    if (options.by_column) return attend({type.columns, type.rows}, pairs.mT(), values, {});
    const Padding& attended = padding(type.columns);
    const Tensor weights = pairs.masked_fill(attended.get_padding_mask(), kNever).softmax(2);
    return padding(type.rows).unpad(weights.bmm(attended.pad(values)));
  }

  Tensor unfold(Rows rows, const Tensor& input, int window) override {
    const Tensor margined =
        at::constant_pad_nd(padding(rows).pad(input), {0, 0, window / 2, window / 2});
    return padding(rows).unpad(margined.unfold(1, window, 1).mT().flatten(2));
  }

  Tensor max_pool(const Tensor& characters) override {
    return std::get<0>(padding(Rows::character).pad(characters, kNever).max(1));
  }

  Tensor layer_norm(const Tensor& input, const Tensor& scale, const Tensor& shift,
                    float epsilon) override {
    return at::layer_norm(input, {input.size(1)}, scale.flatten(), shift.flatten(), epsilon);
  }

  Tensor depthwise(Rows rows, const Tensor& input, const Tensor& filters) override {
    return padding(rows).unpad(
        at::conv1d(padding(rows).pad(input).mT(), filters.t().unsqueeze(1), {}, /*stride=*/1,
                   /*padding=*/filters.size(0) / 2, /*dilation=*/1, /*groups=*/input.size(1))
            .mT());
  }

  Tensor self_attention(Rows rows, const Tensor& projected, int heads) override {
    const Padding& layout = padding(rows);
    const std::vector<Tensor> parts = split_heads(layout.pad(projected), heads);
    const Tensor visible = layout.get_padding_mask().logical_not().unsqueeze(1);
    return layout.unpad(at::scaled_dot_product_attention(parts[0], parts[1], parts[2], visible)
                            .transpose(1, 2)
                            .flatten(2));
  }

  // The kernel's hash, in signed 32-bit arithmetic.
  Tensor dropout(const Tensor& input, const kernels::DropoutMask& mask) override {
    using Mask = kernels::DropoutMask;
    const auto as_signed = [](std::uint32_t bits) { return std::bit_cast<std::int32_t>(bits); };
    const auto shifted = [](const Tensor& bits, unsigned count) {
      return bits.bitwise_right_shift(static_cast<int>(count))
          .bitwise_and_(static_cast<std::int32_t>(~0U >> count));
    };
    const std::span keys(reinterpret_cast<const std::int32_t*>(mask.row_keys.data()),
                         mask.row_keys.size());
    const Tensor of_rows = to_tensor(keys, device_).to(at::kInt).bitwise_xor(as_signed(mask.salt));
    Tensor bits = of_rows.unsqueeze(1) +
                  (at::arange(input.size(1), of_rows.options()) * as_signed(Mask::kColumnStep));
    bits.bitwise_xor_(shifted(bits, 16)).mul_(as_signed(Mask::kFirstMultiplier));
    bits.bitwise_xor_(shifted(bits, 15)).mul_(as_signed(Mask::kSecondMultiplier));
    return input.masked_fill(shifted(bits, 8) < mask.bound(), 0) * (1 / (1 - mask.rate));
  }

 private:
  const Padding& padding(Rows rows) {
    return paddings_.try_emplace(rows, batch_.offsets[rows], device_).first->second;
  }

  const Batch& batch_;
  at::Device device_;
  std::map<Rows, Padding> paddings_;
};

}  // namespace

Tensor relative_attention(const Padding& layout, const Tensor& projected,
                          const Tensor& of_positions, const op::SelfAttention& options) {
  const std::vector<Tensor> parts = split_heads(layout.pad(projected), options.heads);
  const std::vector<Tensor> positions = split_heads(of_positions.unsqueeze(0), options.heads);
  const Tensor table = to_tensor(options.relative_rows, projected.device());
  const Tensor places = at::arange(parts[0].size(2), table.options());
  const Tensor content = parts[0].matmul(parts[1].mT());
  const Tensor rows =
      table.take(places.unsqueeze(1) - places + (table.size(0) / 2)).expand_as(content);
  const Tensor scores = content + parts[0].matmul(positions[1].mT()).gather(3, rows) +
                        positions[0].matmul(parts[1].mT()).gather(2, rows);
  const Tensor weights = (scores / std::sqrt(3.0 * static_cast<double>(parts[0].size(3))))
                             .masked_fill(layout.get_padding_mask().unsqueeze(1), kNever)
                             .softmax(3);
  return layout.unpad(weights.matmul(parts[2]).transpose(1, 2).flatten(2));
}

std::unique_ptr<Operations> make_plain_operations(const Batch& batch, at::Device device) {
  return std::make_unique<Plain>(batch, device);
}

}  // namespace quoth::torch_engine
