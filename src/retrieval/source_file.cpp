#include "retrieval/source_file.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/files.h"
#include "base/hash.h"
#include "base/limits.h"
#include "documents/file_finder.h"
#include "documents/files.h"

namespace quoth {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxCachedBytes = 64 << 20;

std::string_view remove_version(std::string_view stamp) {
  return stamp.substr(stamp.find(' ') + 1);
}

bool have_same_size_and_mtime(std::string_view left, std::string_view right) {
  const auto get_fields = [](std::string_view stamp) {
    return remove_version(stamp.substr(0, stamp.rfind(' ')));
  };
  return get_fields(left) == get_fields(right);
}

std::string resolve_source(const FileRecord& record, bool exists) {
  std::error_code error;
  if (exists)
    return fs::equivalent(record.source, record.path, error) ? record.source
                                                             : shorten_path(record.path);
  // The documents may have moved with the index. Any other file of that name is not the source.
  const std::string stamp = read_stamp(record.source);
  return stamp.empty() || have_same_size_and_mtime(stamp, record.stamp) ? record.source
                                                                        : record.path;
}

// A directory that is missing or empty may only be unmounted.
bool is_deleted(Database& database, const std::string& path) {
  std::error_code error;
  if (fs::status(path, error).type() == fs::file_type::none) return false;
  for (Cursor roots = database.select("SELECT root FROM origins WHERE path = ?", path);
       roots.next();) {
    if (fs::directory_iterator(roots.get_bytes(0), error) != fs::directory_iterator()) return true;
  }
  return false;
}

std::optional<StoredPassage> relocate_passage(const StoredPassage& stored, const DocumentFile& file,
                                              std::span<const Passage> passages) {
  for (const Passage& passage : passages) {
    if (passage.range.in(file.text) == stored.text) return extract_passage(file, passage);
  }
  // The same text may be divided differently now, as it always is after format 1.
  const std::size_t begin = file.text.find(stored.text);
  if (begin == std::string::npos || stored.text.empty()) return std::nullopt;
  const ByteRange range{static_cast<std::uint32_t>(begin),
                        static_cast<std::uint32_t>(begin + stored.text.size())};
  const auto next = std::ranges::upper_bound(
      passages, range.begin, {}, [](const Passage& passage) { return passage.range.end; });
  if (next == passages.end()) return std::nullopt;
  return extract_passage(file, {range, next->headings});
}

}  // namespace

std::string read_stamp(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return fmt::format("{} {} {}.{} {}.{}", kExtractionVersion, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::int64_t hash_content(std::string_view bytes) {
  return static_cast<std::int64_t>(hash_bytes(bytes) | 1U);
}

bool has_same_content(const FileRecord& stored, const FileRecord& current) {
  return stored.content_hash != 0 && current.content_hash != 0
             ? stored.content_hash == current.content_hash
             : have_same_size_and_mtime(stored.stamp, current.stamp);
}

std::string normalize_root(const fs::path& path) {
  fs::path root;
  for (const fs::path& part : fs::absolute(path)) {
    if (part == "..") {
      // The parent of a link is its target's.
      root = fs::weakly_canonical(root).parent_path();
    } else if (!part.empty() && part != ".") {
      root /= part;
    }
  }
  return root;
}

std::string shorten_path(const fs::path& path) {
  std::error_code error;
  const fs::path directory = fs::current_path(error);
  return !error && is_within(path, directory) ? path.lexically_relative(directory) : path;
}

std::optional<StoredPassage> SourceVerifier::fetch_verified_passage(
    Database& database, std::int64_t id, std::vector<std::string>& warnings) {
  std::optional passage = fetch_passage(database, id);
  Cursor row = database.select(
      "SELECT path, stamp, content_hash FROM files WHERE id = (SELECT file FROM passages WHERE id "
      "= ?)",
      id);
  row.next();
  const FileRecord record{std::string(row.get_bytes(0)), passage->source,
                          std::string(row.get_bytes(1)), row.get_integer(2)};
  const std::string stamp = read_stamp(record.path);
  const std::string source = resolve_source(record, !stamp.empty());
  const auto add_warning = [&](std::string_view state) {
    std::string warning = fmt::format("{} {}", source, state);
    if (!std::ranges::contains(warnings, warning)) warnings.push_back(std::move(warning));
  };
  if (stamp.empty() && is_deleted(database, record.path)) {
    add_warning("has been deleted, and is not quoted; run `quoth index` again");
    return std::nullopt;
  }
  if (stamp.empty()) {
    if (read_stamp(source).empty()) add_warning("is unavailable, and is quoted as it was indexed");
  } else if (remove_version(stamp) != remove_version(record.stamp)) {
    if (const Revision& revision = read_revision(record, stamp); !revision.is_unchanged) {
      add_warning(
          "has changed, and only its unchanged passages are quoted; run `quoth index` again");
      passage = relocate_passage(*passage, revision.file, revision.passages);
    }
  }
  if (passage) passage->source = source;
  return passage;
}

const SourceVerifier::Revision& SourceVerifier::read_revision(const FileRecord& stored,
                                                              const std::string& stamp) {
  if (const auto cached = revisions_.find(stored.path);
      cached != revisions_.end() && cached->second.stamp == stamp)
    return cached->second;
  if (cached_bytes_ > kMaxCachedBytes) *this = {};
  Revision revision{stamp};
  try {
    std::string bytes = read_file(stored.path, kMaxDocumentBytes);
    revision.is_unchanged = has_same_content(stored, {{}, {}, stamp, hash_content(bytes)});
    if (!revision.is_unchanged) {
      revision.file = parse_document(std::move(bytes), stored.source, 1);
      revision.passages = chunk_document(revision.file.view());
    }
  } catch (const Error&) {
    revision.is_unchanged = false;
  }
  cached_bytes_ += sizeof(Revision) + revision.file.text.size();
  return revisions_[stored.path] = std::move(revision);
}

}  // namespace quoth
