// Splits text into words and punctuation. Stored models depend on these rules.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace quoth {

// Bytes of a text, end exclusive.
struct ByteRange {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] std::string_view in(std::string_view text) const {
    return text.substr(begin, end - begin);
  }
  bool operator==(const ByteRange&) const = default;
};

// Changes whenever the rules do, so that cached tokens are not reused.
constexpr int kTokenizerVersion = 1;

// A token is a run of letters and digits ("1,250.5", "U.S." and "don't" stay whole), a possessive
// "'s", or any other single character. A character keeps its accents.
std::vector<ByteRange> tokenize(std::string_view text);

// Not a letter, a number or an ideograph.
bool is_punctuation(std::string_view token);

// An emoji or a bullet.
bool is_decoration(std::string_view token);

// One spelling for tokens that read alike: NFKC, plain quotes, no invisible characters.
std::string normalize_token(std::string_view token);

}  // namespace quoth
