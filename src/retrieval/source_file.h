// The relation between an index's record of a file and the file as it is now.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <unordered_map>

#include "retrieval/passage_store.h"

namespace quoth {

// A row of the `files` table.
struct FileRecord {
  // Canonical, so that a file has one record however it is reached.
  std::string path;
  // As the user gave it.
  std::string source;
  // The extraction version, size, mtime and ctime.
  std::string stamp;
  // 0 in a record from format 1.
  std::int64_t content_hash = 0;
};

// Empty if `path` is not a regular file.
std::string read_stamp(const std::filesystem::path& path);
std::int64_t hash_content(std::string_view bytes);
// Whether `current`, which has been read, has the content that was indexed as `stored`.
bool has_same_content(const FileRecord& stored, const FileRecord& current);

// Absolute, with links unresolved where possible, so that it still names a link that was repointed.
std::string normalize_root(const std::filesystem::path& path);
// Relative if the absolute `path` is within the working directory.
std::string shorten_path(const std::filesystem::path& path);

// Keeps an index from quoting what its files no longer say. It never adds text that the index
// lacks, since an index from an untrusted source could name any file.
class SourceVerifier {
 public:
  // The passage with a source that opens from the working directory, and its current location.
  // Nothing if it has been removed from its file, or its file from an indexed directory. While a
  // whole indexed path is unavailable, its passages are returned as stored.
  std::optional<StoredPassage> fetch_verified_passage(Database& database, std::int64_t id,
                                                      std::vector<std::string>& warnings);

 private:
  struct Revision {
    std::string stamp;
    bool is_unchanged = false;
    // If it changed and can be read.
    DocumentFile file = {};
    std::vector<Passage> passages = {};
  };

  const Revision& read_revision(const FileRecord& stored, const std::string& stamp);

  // By path, for files whose stamps differ from their records.
  std::unordered_map<std::string, Revision> revisions_;
  std::size_t cached_bytes_ = 0;
};

}  // namespace quoth
