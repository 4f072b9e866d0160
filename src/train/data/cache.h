// Caches preprocessing results for the next run on the same data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>

namespace quoth {

// A file in $XDG_CACHE_HOME/quoth/KIND. A damaged or unwritable cache only costs time.
class CacheEntry {
 public:
  // Keeps the `max_entries` most recently used entries of each `kind`.
  CacheEntry(const char* kind, std::uint64_t key, std::size_t max_entries);

  // Returns false unless the entry has exactly out.size() bytes.
  [[nodiscard]] bool load(std::span<std::byte> out) const;
  void store(std::span<const std::byte> bytes) const;

 private:
  std::optional<std::filesystem::path> file_;
  std::size_t max_entries_;
};

}  // namespace quoth
