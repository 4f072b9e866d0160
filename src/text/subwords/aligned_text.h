// Normalized text, with each byte's range in the original.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/tokenizer.h"

namespace quoth::subwords {

struct AlignedText {
  std::string text;
  // For each byte, the character of the original that produced it.
  std::vector<ByteRange> origins;

  void append(std::string_view added, ByteRange origin) {
    text += added;
    origins.resize(text.size(), origin);
  }

  void append(const AlignedText& other, std::size_t begin, std::size_t end) {
    text.append(other.text, begin, end - begin);
    origins.insert(origins.end(), other.origins.data() + begin, other.origins.data() + end);
  }

  [[nodiscard]] ByteRange get_origin(ByteRange range) const {
    return {origins[range.begin].begin, origins[range.end - 1].end};
  }
};

}  // namespace quoth::subwords
