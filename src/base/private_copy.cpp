#include "base/private_copy.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <system_error>

#include "base/fail.h"

namespace quoth {

void replace_with_private_copy(std::string_view mapped_bytes) {
  if (mapped_bytes.empty()) return;
  // One chunk at a time, so that the file's pages and the copy are never both wholly resident.
  constexpr std::size_t kChunkBytes = 8 << 20;
  const std::size_t page_offset =
      reinterpret_cast<std::uintptr_t>(mapped_bytes.data()) % ::getpagesize();
  char* const begin = const_cast<char*>(mapped_bytes.data()) - page_offset;
  const std::size_t page_size = ::getpagesize();
  const std::size_t size =
      (page_offset + mapped_bytes.size() + page_size - 1) / page_size * page_size;
  for (std::size_t offset = 0; offset < size; offset += kChunkBytes) {
    const std::size_t count = std::min(kChunkBytes, size - offset);
    // MappedFile::release would zero MAP_PRIVATE pages; shared ones keep their content.
    void* copy = ::mmap(nullptr, count, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (copy == MAP_FAILED ||
        ::mremap(std::memcpy(copy, begin + offset, count), count, count,
                 MREMAP_MAYMOVE | MREMAP_FIXED, begin + offset) == MAP_FAILED) {
      fail("cannot copy {} MB of the model into memory: {}", size >> 20U,
           std::generic_category().message(errno));
    }
  }
}

}  // namespace quoth
