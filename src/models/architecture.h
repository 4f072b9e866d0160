// The switches of a preset.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace quoth {

struct Architecture {
  std::string name;
  // "bidaf" or "qanet".
  std::string family = "bidaf";
  int hidden = 100;
  // "none", or how a character embedding joins the word's: "add" or "concat".
  std::string characters = "none";
  int character_width = 24;
  int character_window = 5;
  // Any of "entity", "part_of_speech", "exact_match" and "frequency". One left out counts as zero.
  std::vector<std::string> features;
  // The two tags enter as learned "embeddings", or as raw "indices".
  std::string tags = "embeddings";
  // Marks the words of both passage and question that the other echoes, exactly or nearly.
  bool soft_matches = false;
  // Adds a trainable vector to each of the lexicon's first words.
  bool common_words = false;

  // For BiDAF.
  int reattention_blocks = 0;
  // Stops a word attending to itself in self-alignment.
  bool mask_diagonal = false;
  // Projects one side of each alignment, so that a word can look for what it is not.
  bool learned_alignment = false;
  // The question keeps what it found in each block, for the next to read.
  bool question_memory = false;
  // Adds each block's LSTM to its input.
  bool shortcuts = false;
  // "flow" or "coattention".
  std::string attention = "flow";
  // How the end depends on the start: "independent", "conditioned" or "pointer".
  std::string end = "independent";
  bool answerability_head = false;

  // For QANet.
  int heads = 8;
  bool positions = true;
  // Between the passage and the question.
  bool shared_encoder = false;
  int embedding_convolutions = 4;
  int model_convolutions = 2;
  int model_blocks = 7;
  // 3, or 1 to feed both outputs from one pass.
  int model_passes = 3;
  bool additive_output = false;

  bool operator==(const Architecture&) const = default;
};

void to_json(nlohmann::json& json, const Architecture& architecture);
void from_json(const nlohmann::json& json, Architecture& architecture);

// Checks every value. `name` says where the settings came from, for errors.
Architecture parse_architecture(const nlohmann::json& json, std::string_view name);

}  // namespace quoth
