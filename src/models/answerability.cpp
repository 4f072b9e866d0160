#include "models/answerability.h"

#include "models/layers.h"

namespace quoth {

SpanLogits apply_answerability_head(const Scope& scope, SpanLogits logits, Value modelled,
                                    Value question) {
  const int width = modelled.width();
  const Value first = gather(modelled, Ids::first_rows);
  const auto probe = [&](const char* name, int outputs) {
    return linear(scope / name, first, outputs, 0.1F);
  };
  const Value at_start =
      attend(similarity(probe("start", width), modelled, logits.start), modelled);
  const Value at_end = attend(similarity(probe("end", width), modelled, logits.end), modelled);

  // Each question word beside what the passage has to say to it, so that one left unmet stands out.
  const Value met =
      attend(similarity(linear(scope / "query", question, width, 0.3F), modelled), modelled);
  const Value compared =
      relu(linear(scope / "compare", concat({question, met, question * met}), width / 2));
  const Value unmet =
      attend(similarity(probe("unmet", width / 2), compared, linear(scope / "weigh", compared, 1)),
             compared);

  const Value evidence = dropout(concat({first, at_start, at_end, unmet}));
  const Value verdict =
      linear(scope / "verdict", relu(linear(scope / "hidden", evidence, width / 2)), 1, 0.3F);
  const Value on_first_row = gather(verdict, Ids::examples) * scope.feed(Feature::is_first_row);
  return {logits.start + on_first_row, logits.end + on_first_row};
}

}  // namespace quoth
