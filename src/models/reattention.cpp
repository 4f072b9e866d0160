#include "models/reattention.h"

#include "models/layers.h"

namespace quoth {
namespace {

// Eq. 3. W[x; y; x*y; x-y] is (W1+W4)x + (W2-W4)y + W3(x*y), which is a quarter less work.
Value fuse(const Scope& scope, Value x, Value y) {
  const int width = x.width();
  const Value weight = scope.matrix("weight", 2 * width, 4 * width);
  const auto part = [&](int number) { return slice(weight, (number - 1) * width, width); };
  const Value of_difference = part(4);
  const Value folded = concat({part(1) + of_difference, part(2) - of_difference, part(3)});
  const Value logits = linear(concat({x, y, x * y}), folded, gate_bias(scope, width));
  return gate(x, logits);
}

}  // namespace

Texts reattention_block(const Scope& scope, const Architecture& architecture, Texts texts) {
  auto [passage, question] = texts;
  const int width = passage.width();
  const bool learned = architecture.learned_alignment;
  const Value with_question =
      similarity(passage, learned ? question + linear(scope / "question_key", question, width, 0.3F)
                                  : question);
  const Value aligned = fuse(scope / "interactive", passage, attend(with_question, question));
  if (architecture.question_memory)
    question =
        fuse(scope / "memory", question, attend(with_question, passage, {.by_column = true}));

  const Value with_itself =
      similarity(learned ? linear(scope / "self_query", aligned, width) : aligned, aligned,
                 {.mask_diagonal = architecture.mask_diagonal});
  const Value self_aware = fuse(scope / "self", aligned, attend(with_itself, aligned));
  const Value evidence = bilstm(scope / "evidence", self_aware, {.hidden = width / 2, .layers = 2});
  return {architecture.shortcuts ? self_aware + evidence : evidence, question};
}

}  // namespace quoth
