#include "reader/windows.h"

namespace quoth {

std::vector<Window> split_into_windows(std::size_t tokens, std::size_t size, std::size_t overlap) {
  if (tokens == 0) return {};
  if (tokens <= size) return {{0, tokens, 0, tokens}};
  const std::size_t travel = tokens - overlap;
  const std::size_t count = (travel + size - overlap - 1) / (size - overlap);
  std::vector<Window> windows;
  windows.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t begin = travel * i / count;
    const std::size_t next = travel * (i + 1) / count;
    windows.push_back({begin, next + overlap, begin + (overlap / 2), next + (overlap / 2)});
  }
  windows.front().owned_begin = 0;
  windows.back().owned_end = tokens;
  return windows;
}

}  // namespace quoth
