// Compares a word with a short list of literals.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace quoth {

inline bool is_any_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::contains(names, name);
}

}  // namespace quoth
