#include "models/bidaf.h"

#include "models/answerability.h"
#include "models/attention_flow.h"
#include "models/coattention.h"
#include "models/embedding.h"
#include "models/layers.h"
#include "models/reattention.h"

namespace quoth {

SpanLogits bidaf(const Scope& scope, const Architecture& architecture, int word_vector_width) {
  const int hidden = architecture.hidden;
  Texts texts = embed(scope / "embedding", architecture, word_vector_width);
  texts.question = bilstm(scope / "encoder", texts.question, {.hidden = hidden, .layers = 1});
  texts.passage = bilstm(scope / "encoder", texts.passage, {.hidden = hidden, .layers = 1});
  for (int block = 0; block < architecture.reattention_blocks; ++block)
    texts = reattention_block(scope / "reattention" / block, architecture, texts);
  const auto [passage, question] = texts;
  const Value flow = architecture.attention == "flow"
                         ? attention_flow(scope / "flow", passage, question, 0.3F)
                         : coattention(scope / "coattention", passage, question);
  const Value modelled = bilstm(scope / "modelling", flow, {.hidden = hidden, .layers = 2});
  const SpanLogits logits = point(scope / "output", architecture, flow, modelled);
  return architecture.answerability_head
             ? apply_answerability_head(scope / "answerability", logits, modelled, question)
             : logits;
}

}  // namespace quoth
