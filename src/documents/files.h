// Reads document files.
#pragma once

#include <filesystem>
#include <optional>

#include "base/thread_pool.h"
#include "quoth/documents.h"

namespace quoth {

// Changes whenever a file would give other text or passages, so that an index reads it again.
constexpr int kExtractionVersion = 3;

// Throws, naming the file and the reason.
DocumentFile read_document(const std::filesystem::path& path, int threads = 0);
// One for each path. A file that cannot be read gives nothing, and is added to `errors`.
std::vector<std::optional<DocumentFile>> read_files_in_parallel(
    std::span<const std::filesystem::path> paths, ThreadPool& pool,
    std::vector<std::string>& errors);

}  // namespace quoth
