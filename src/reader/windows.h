// Cuts a long passage into overlapping windows.
#pragma once

#include <cstddef>
#include <vector>

namespace quoth {

// Token positions, end exclusive.
struct Window {
  std::size_t begin;
  std::size_t end;
  // Each token is owned by one window, the one that has most text around it. Only that window
  // may start an answer there, so an answer in an overlap is found once.
  std::size_t owned_begin;
  std::size_t owned_end;

  [[nodiscard]] std::size_t size() const { return end - begin; }
};

// As few windows of at most `size` tokens as can be, of nearly equal length. overlap < size.
std::vector<Window> split_into_windows(std::size_t tokens, std::size_t size, std::size_t overlap);

}  // namespace quoth
