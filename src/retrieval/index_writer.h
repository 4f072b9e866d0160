// Changes an index. Each method is one transaction, so a file is stored whole or not at all.
#pragma once

#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "retrieval/source_file.h"

namespace quoth {

// What a path given to `index` yields now.
struct RootScan {
  // From normalize_root.
  std::string root;
  // Canonical paths.
  std::set<std::string> files = {};
};

struct ParsedFile {
  FileRecord record;
  // Absent if it could not be read.
  std::optional<DocumentFile> document = std::nullopt;
  std::string error = {};
};

class IndexWriter {
 public:
  IndexWriter(const std::string& file, ThreadPool& pool);

  std::vector<std::string> list_roots();
  std::size_t count_files(const std::string& root);
  bool is_current(const FileRecord& record);

  void adopt_linked_files(std::span<const RootScan> scans);
  // Removes the files that each root no longer yields, unless they exist and another root yields
  // them, or they are within `protected_directories`. Returns how many.
  std::size_t prune_files(std::span<const RootScan> scans,
                          std::span<const std::filesystem::path> protected_directories);
  // Removes every file within `parent`, whether or not it exists. Returns how many.
  std::size_t remove_files(const std::string& parent);
  void replace_files(std::span<const ParsedFile> files);
  // Erases the terms of removed passages, and returns the number of passages.
  std::size_t finish();

 private:
  std::set<std::string> find_stored_files(const std::string& root);
  bool must_keep(const ParsedFile& file);
  bool remove_file(const std::string& path);
  bool has_secure_delete();

  ThreadPool& pool_;
  std::unique_ptr<Database> database_;
  std::int64_t removed_passage_count_ = 0;
};

}  // namespace quoth
