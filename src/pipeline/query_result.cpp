#include "pipeline/query_result.h"

#include <algorithm>

namespace quoth {

std::size_t get_batch_size(std::span<const Query> queries) {
  constexpr std::size_t kMaxBatchQueries = 1024;
  constexpr std::size_t kMaxBatchBytes = 4 << 20;
  std::size_t count = 0;
  for (std::size_t bytes = 0;
       count < std::min(queries.size(), kMaxBatchQueries) && bytes < kMaxBatchBytes; ++count) {
    for (const Document& document : queries[count].documents)
      bytes += document.text.size() + sizeof(Document);
  }
  return count;
}

}  // namespace quoth
