#include "train/data/cache.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/fail.h"
#include "base/safetensors.h"
#include "base/terminal.h"

namespace quoth {

namespace fs = std::filesystem;

CacheEntry::CacheEntry(const char* kind, std::uint64_t key, std::size_t max_entries)
    : max_entries_(max_entries) {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && fs::path(cache).is_absolute()) {
    file_ = cache;
  } else if (const char* home = std::getenv("HOME")) {
    file_ = fs::path(home) / ".cache";
  }
  if (file_) *file_ /= fmt::format("quoth/{}/{:016x}.safetensors", kind, key);
}

bool CacheEntry::load(std::span<std::byte> out) const try {
  if (!file_) return false;
  const TensorFile file(*file_);
  const std::span<const char> bytes = file.values<char>("bytes");
  if (bytes.size() != out.size()) return false;
  std::memcpy(out.data(), bytes.data(), out.size());
  std::error_code read_only;
  fs::last_write_time(*file_, fs::file_time_type::clock::now(), read_only);
  return true;
} catch (const Error&) {
  return false;
}

void CacheEntry::store(std::span<const std::byte> bytes) const try {
  if (!file_) return;
  const fs::path directory = file_->parent_path();
  ensure_directory(directory);
  // The words can be read back from an entry.
  fs::permissions(directory, fs::perms::owner_all);
  const FileLock lock(directory);
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  write_atomically(*file_, serialize_tensors({{"bytes", make_tensor_view(text)}}));

  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (const auto& other : fs::directory_iterator(directory))
    entries.emplace_back(other.last_write_time(), other.path());
  std::ranges::sort(entries, std::greater());
  for (std::size_t i = max_entries_; i < entries.size(); ++i) fs::remove(entries[i].second);
} catch (const std::runtime_error& error) {
  fmt::println(stderr, "quoth: prepared data was not cached: {}", sanitize_line(error.what()));
}

}  // namespace quoth
