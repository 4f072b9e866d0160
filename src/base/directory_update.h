// Replaces several files of a directory as one transaction.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace quoth {

// A hidden temporary subdirectory in which new files are written before they are committed.
class StagingDirectory {
 public:
  // Creates `parent` if needed, and deletes the staging directories of killed processes.
  explicit StagingDirectory(const std::filesystem::path& parent);
  StagingDirectory(const StagingDirectory&) = delete;
  StagingDirectory& operator=(const StagingDirectory&) = delete;
  // Deletes the files unless they were committed.
  ~StagingDirectory();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  int lock_descriptor_ = -1;
};

// The names in `directory` that do not start with a dot.
std::vector<std::string> list_file_names(const std::filesystem::path& directory);

// Moves the files of `source`, a subdirectory of `directory`, into `directory`, and deletes
// `obsolete_names` from it. A replaced file keeps its mode. The commit point is one rename: after a
// failure before it nothing has changed, and after one past it recover_directory finishes the move.
void commit_files(const std::filesystem::path& source, const std::filesystem::path& directory,
                  std::span<const std::string> obsolete_names = {});

// Finishes an interrupted commit_files, if any. Call it before reading `directory`.
void recover_directory(const std::filesystem::path& directory);

}  // namespace quoth
