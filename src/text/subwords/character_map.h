// SentencePiece's table of replacements: a double-array trie, then the strings that it points to.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace quoth::subwords {

class CharacterMap {
 public:
  explicit CharacterMap(std::string_view stored);

  // The replacement for the shortest prefix of `text` that has one.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view text) const;

 private:
  std::vector<std::uint32_t> units_;
  std::string replacements_;
};

}  // namespace quoth::subwords
