#include "kernels/projection.h"

namespace quoth::kernels {

Projection::Projection(const Operand& weight, Precision precision) {
  const ConstMatrix rows{weight.data, weight.rows, weight.columns, weight.row_stride};
  if (precision == Precision::int8) {
    packed_ = QuantizedMatrix(rows);
  } else if (weight.rows <= NarrowMatrix::kMaxColumns && weight.column_stride == 1) {
    packed_ = NarrowMatrix(rows);
  } else {
    packed_ = PackedMatrix(weight.transposed(), precision);
  }
}

void Projection::apply(ConstMatrix input, Matrix out, ConstMatrix addend) const {
  thread_local QuantizedMemory memory;
  const ProjectionInput whole{input, memory.allocate_rows(input)};
  prepare(whole);
  apply(whole, out, addend);
}

void Projection::prepare(const ProjectionInput& input) const {
  if (is_int8()) quantize(input.values, input.quantized);
}

void Projection::apply(const ProjectionInput& prepared, Matrix out, ConstMatrix addend) const {
  if (const auto* quantized = std::get_if<QuantizedMatrix>(&packed_))
    return multiply(prepared.quantized, *quantized, out, addend);
  if (const auto* narrow = std::get_if<NarrowMatrix>(&packed_))
    return multiply(prepared.values, *narrow, out, addend);
  multiply(prepared.values, std::get<PackedMatrix>(packed_), out, addend);
}

}  // namespace quoth::kernels
