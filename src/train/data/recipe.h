// How a model is trained. docs/training.md describes each setting.
#pragma once

#include <string>
#include <string_view>

#include "base/json.h"
#include "kernels/matmul.h"

namespace quoth {

struct Recipe {
  std::string name;
  double epochs = 1;
  int batch = 32;
  // Multiplies in bf16 on processors where that is faster, and in TF32 on a GPU.
  bool mixed_precision = true;

  // "adamw", "adadelta", or "muon", which leaves all but the weight matrices to AdamW.
  std::string optimizer = "adamw";
  double rate = 0.001;
  double muon_rate = 0.01;
  double weight_decay = 0;
  double clip = 5;
  double average = 0.999;

  // Fractions of the run: the rate rises over the first, and falls to zero over the last.
  double warm_up = 0;
  double cool_down = 0;
  double rate_factor_every_3_epochs = 1;

  double dropout = 0.2;
  double character_dropout = 0.1;
  // Stochastic depth: the chance that a step skips the last sublayer of a QANet stack.
  double layer_dropout = 0.1;

  // Extra examples, for each real one, whose passage does not hold the answer.
  double negatives = 0;
  double negatives_from_same_article = 0.7;
  // The fraction of questions shown in lower case, without their question mark.
  double casual_questions = 0;
  // Over this first fraction of the run, passages are cut to about `short_tokens`.
  double short_share = 0;
  int short_tokens = 60;
  // The fraction of those that stay whole, so that the model does not forget how to read them.
  double kept_whole = 0.1;

  // With a teacher: its weight in the loss, and how much both models' probabilities are softened.
  double teacher_share = 0.7;
  double teacher_temperature = 2;

  [[nodiscard]] kernels::Precision precision() const {
    return mixed_precision ? kernels::Precision::bf16 : kernels::Precision::fp32;
  }
  bool operator==(const Recipe&) const = default;
};

void to_json(Json& json, const Recipe& recipe);
void from_json(const Json& json, Recipe& recipe);

// Checks every value. `name` says where the settings came from, for errors.
Recipe parse_recipe(const Json& json, std::string_view name);

}  // namespace quoth
