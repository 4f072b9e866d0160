// A linear layer's weights, packed once in the precision that will be used.
#pragma once

#include <variant>

#include "kernels/matmul.h"
#include "kernels/quantized.h"

namespace quoth::kernels {

// Rows on their way into a product, with room for their int8 form.
struct ProjectionInput {
  ConstMatrix values;
  QuantizedRows quantized;

  [[nodiscard]] ProjectionInput slice_rows(int first, int count) const {
    return {values.slice_rows(first, count), quantized.slice_rows(first, count)};
  }
};

class Projection {
 public:
  // `weight` has a row for each output, as in a checkpoint. For int8 it is not a transpose.
  Projection(const Operand& weight, Precision precision);

  [[nodiscard]] bool is_int8() const { return std::holds_alternative<QuantizedMatrix>(packed_); }

  // out = input * weight^T + addend.
  void apply(ConstMatrix input, Matrix out, ConstMatrix addend = {}) const;

  // The same in two steps, for an input that is read in parts, or by several layers of one shape.
  void prepare(const ProjectionInput& input) const;
  void apply(const ProjectionInput& prepared, Matrix out, ConstMatrix addend) const;

 private:
  std::variant<PackedMatrix, NarrowMatrix, QuantizedMatrix> packed_;
};

}  // namespace quoth::kernels
