#include "models/architecture.h"

#include "base/settings.h"

namespace quoth {

QUOTH_DEFINE_SETTINGS(Architecture, name, family, hidden, characters, character_width,
                      character_window, features, tags, reattention_blocks, mask_diagonal,
                      attention, end, heads, positions, shared_encoder, embedding_convolutions,
                      model_convolutions, model_blocks, model_passes, additive_output, soft_matches,
                      common_words, answerability_head, learned_alignment, question_memory,
                      shortcuts)

namespace {

// A switch of the other family would do nothing, which its author cannot have meant.
void check_family(const Architecture& architecture, std::string_view name) {
  const std::vector<const char*> of_bidaf = {
      "reattention_blocks", "mask_diagonal",     "attention",       "end",
      "answerability_head", "learned_alignment", "question_memory", "shortcuts"};
  const std::vector<const char*> of_qanet = {"heads",
                                             "positions",
                                             "shared_encoder",
                                             "embedding_convolutions",
                                             "model_convolutions",
                                             "model_blocks",
                                             "model_passes",
                                             "additive_output"};
  const Json given = architecture;
  const Json usual = Architecture();
  for (const char* key : architecture.family == "bidaf" ? of_qanet : of_bidaf) {
    if (given[key] != usual[key])
      fail("{}: {} does not apply to the {} family", name, key, architecture.family);
  }
}

}  // namespace

Architecture parse_architecture(const Json& json, std::string_view name) {
  const auto parsed = parse_settings<Architecture>(json, name);
  const SettingChecks check{name};
  check.within("hidden", parsed.hidden, 1, 1024);
  check.among("characters", parsed.characters, {"none", "add", "concat"});
  check.within("character_width", parsed.character_width, 1, 512);
  check.among("character_window", std::to_string(parsed.character_window),
              {"1", "3", "5", "7", "9"});
  check.within("the number of features", std::ssize(parsed.features), 0, 4);
  for (const std::string& feature : parsed.features) {
    check.among("features", feature, {"entity", "part_of_speech", "exact_match", "frequency"});
  }
  check.among("tags", parsed.tags, {"embeddings", "indices"});
  check.within("reattention_blocks", parsed.reattention_blocks, 0, 16);
  check.among("family", parsed.family, {"bidaf", "qanet"});
  check.among("attention", parsed.attention, {"flow", "coattention"});
  check.among("end", parsed.end, {"independent", "conditioned", "pointer"});
  check.within("heads", parsed.heads, 1, 64);
  if (parsed.family == "qanet" && parsed.hidden % parsed.heads != 0)
    fail("{}: hidden must be a multiple of heads", name);
  check.within("embedding_convolutions", parsed.embedding_convolutions, 0, 8);
  check.within("model_convolutions", parsed.model_convolutions, 0, 8);
  check.within("model_blocks", parsed.model_blocks, 1, 16);
  check.among("model_passes", std::to_string(parsed.model_passes), {"1", "3"});
  check_family(parsed, name);
  return parsed;
}

}  // namespace quoth
