#include "text/subwords/character_map.h"

#include <cstring>

#include "base/fail.h"
#include "text/utf8.h"

namespace quoth::subwords {
namespace {

// A unit is either a value, or a label with the offset of its children.
constexpr std::uint32_t kIsValue = 1U << 31U;
constexpr std::uint32_t kHasValue = 1U << 8U;
constexpr std::uint32_t kHasExtendedOffset = 1U << 9U;

std::uint32_t get_child_offset(std::uint32_t unit) {
  return (unit >> 10U) << ((unit & kHasExtendedOffset) != 0 ? 8U : 0U);
}

}  // namespace

CharacterMap::CharacterMap(std::string_view stored) {
  std::uint32_t bytes = 0;
  if (stored.size() >= sizeof(bytes)) std::memcpy(&bytes, stored.data(), sizeof(bytes));
  if (bytes < sizeof(bytes) || bytes > stored.size() - sizeof(bytes))
    fail("its character map is damaged");
  units_.resize(bytes / sizeof(bytes));
  std::memcpy(units_.data(), &stored[sizeof(bytes)], units_.size() * sizeof(bytes));
  replacements_ = stored.substr(sizeof(bytes) + bytes);
}

std::optional<std::string_view> CharacterMap::find(std::string_view text) const {
  const auto get_unit = [&](std::uint32_t offset) {
    return offset < units_.size() ? units_[offset] : kIsValue;
  };
  std::uint32_t offset = get_child_offset(units_[0]);
  for (const unsigned char byte : text) {
    const std::uint32_t child = get_unit(offset ^ byte);
    if ((child & (kIsValue | 0xFFU)) != byte) break;
    offset ^= byte ^ get_child_offset(child);
    if ((child & kHasValue) == 0) continue;
    const std::size_t begin =
        std::min<std::size_t>(get_unit(offset) & ~kIsValue, replacements_.size());
    const std::string_view replacement = replacements_.c_str() + begin;
    check_utf8(replacement, "the tokenizer's character map");
    return replacement;
  }
  return std::nullopt;
}

}  // namespace quoth::subwords
