// Lists the files that paths and directories name.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace quoth {

struct FoundFile {
  // Begins with the path that was given.
  std::string path;
  // Equal to `path` for a pipe or standard input.
  std::string canonical_path;
};

struct FileListing {
  // In name order, each once.
  std::vector<FoundFile> files;
  // A message for each entry that was skipped.
  std::vector<std::string> errors;
  // Canonical paths. What they hold is unknown.
  std::vector<std::filesystem::path> unreadable_directories;
};

// Skips hidden entries, and links that lead out of `path`. Throws if `path` does not exist.
FileListing list_files(const std::string& path);

// The files of all `paths`, each once. Skipped entries and empty directories are added to `errors`.
std::vector<std::filesystem::path> find_files(std::span<const std::string> paths,
                                              std::vector<std::string>& errors);

std::string describe_empty_directory(const std::string& path);

// Whether `path` is `directory` or is below it, comparing their components as text.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& directory);

}  // namespace quoth
