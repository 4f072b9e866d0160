// The labels that the tagger gives. Stored models depend on their order.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "graph/batch.h"

namespace quoth {

// Penn Treebank tags, as OntoNotes extends them. 0 is for tokens that have none.
constexpr std::array<std::string_view, kPartOfSpeechIds> kPartsOfSpeech = {
    "",    "$",   "''",   ",",   "-LRB-", "-RRB-", ".",   ":",   "ADD", "AFX", "CC", "CD",  "DT",
    "EX",  "FW",  "HYPH", "IN",  "JJ",    "JJR",   "JJS", "LS",  "MD",  "NFP", "NN", "NNP", "NNPS",
    "NNS", "PDT", "POS",  "PRP", "PRP$",  "RB",    "RBR", "RBS", "RP",  "SYM", "TO", "UH",  "VB",
    "VBD", "VBG", "VBN",  "VBP", "VBZ",   "WDT",   "WP",  "WP$", "WRB", "XX",  "``"};

// OntoNotes types. 0 is for tokens outside any entity.
constexpr std::array<std::string_view, kEntityIds> kEntityTypes = {
    "",       "CARDINAL", "DATE",     "EVENT", "FAC",        "GPE", "LANGUAGE",
    "LAW",    "LOC",      "MONEY",    "NORP",  "ORDINAL",    "ORG", "PERCENT",
    "PERSON", "PRODUCT",  "QUANTITY", "TIME",  "WORK_OF_ART"};

// Where a token stands in its entity.
enum class EntityPosition : std::uint8_t { first, inner, last, only };

// An entity label is 0, or a type and a place.
constexpr int kEntityLabels = 1 + (4 * (kEntityIds - 1));

constexpr std::uint8_t entity_label(int type, EntityPosition position) {
  return static_cast<std::uint8_t>((4 * type) - 3 + static_cast<int>(position));
}
constexpr std::uint8_t get_entity_type(int label) {
  return static_cast<std::uint8_t>((label + 3) / 4);
}
constexpr EntityPosition get_entity_position(int label) {
  return static_cast<EntityPosition>((label + 3) % 4);
}

struct Tags {
  std::uint8_t part_of_speech = 0;
  std::uint8_t entity_label = 0;
};

}  // namespace quoth
