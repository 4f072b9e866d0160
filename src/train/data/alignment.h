// Finds a training answer among its context's tokens.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "datasets/example.h"
#include "text/tokenizer.h"

namespace quoth {

// Tokens of a passage, end exclusive.
struct TokenRange {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] std::uint32_t size() const { return end - begin; }
  bool operator==(const TokenRange&) const = default;
};

struct Alignment {
  // Unset if the example cannot be used.
  std::optional<TokenRange> tokens;
  // Why it cannot be used, or what was repaired; empty if the answer was as given.
  std::string note;
  bool on_token_boundaries = false;
};

// A wrong offset is repaired only if the occurrence is unambiguous. With no offset, the occurrence
// whose surrounding tokens overlap most with the question is selected.
Alignment align_answer(const Answer& answer, std::string_view question, std::string_view context,
                       std::span<const ByteRange> tokens);

}  // namespace quoth
