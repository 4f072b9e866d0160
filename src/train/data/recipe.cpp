#include "train/data/recipe.h"

#include "base/settings.h"

namespace quoth {

QUOTH_DEFINE_SETTINGS(Recipe, name, epochs, batch, mixed_precision, optimizer, rate, muon_rate,
                      weight_decay, clip, average, warm_up, cool_down, rate_factor_every_3_epochs,
                      dropout, character_dropout, layer_dropout, negatives,
                      negatives_from_same_article, casual_questions, short_share, short_tokens,
                      kept_whole, teacher_share, teacher_temperature)

Recipe parse_recipe(const Json& json, std::string_view name) {
  const auto parsed = parse_settings<Recipe>(json, name);
  const SettingChecks check{name};
  check.within("epochs", parsed.epochs, 1e-6, 1e6);
  check.within("batch", parsed.batch, 1, 65536);
  check.among("optimizer", parsed.optimizer, {"adamw", "adadelta", "muon"});
  check.within("rate", parsed.rate, 0.0, 1e30);
  check.within("muon_rate", parsed.muon_rate, 0.0, 1e30);
  check.within("weight_decay", parsed.weight_decay, 0, 1);
  check.within("clip", parsed.clip, 1e-6, 1e30);
  check.within("average", parsed.average, 0.0, 0.999999);
  check.within("warm_up", parsed.warm_up, 0, 1);
  check.within("cool_down", parsed.cool_down, 0, 1);
  check.within("rate_factor_every_3_epochs", parsed.rate_factor_every_3_epochs, 0, 1);
  check.within("dropout", parsed.dropout, 0.0, 0.9);
  check.within("character_dropout", parsed.character_dropout, 0.0, 0.9);
  check.within("layer_dropout", parsed.layer_dropout, 0.0, 0.9);
  check.within("negatives", parsed.negatives, 0, 10);
  check.within("negatives_from_same_article", parsed.negatives_from_same_article, 0, 1);
  check.within("casual_questions", parsed.casual_questions, 0, 1);
  check.within("short_share", parsed.short_share, 0, 1);
  check.within("short_tokens", parsed.short_tokens, 1, 384);
  check.within("kept_whole", parsed.kept_whole, 0, 1);
  check.within("teacher_share", parsed.teacher_share, 0, 1);
  check.within("teacher_temperature", parsed.teacher_temperature, 1, 10);
  return parsed;
}

}  // namespace quoth
