#include "documents/files.h"

#include <algorithm>
#include <optional>

#include "base/fail.h"
#include "base/files.h"
#include "base/limits.h"
#include "documents/file_finder.h"

namespace quoth {

namespace fs = std::filesystem;

DocumentFile read_document(const fs::path& path, int threads) {
  return parse_document(read_file(path, kMaxDocumentBytes), path.string(), threads);
}

std::vector<std::optional<DocumentFile>> read_files_in_parallel(std::span<const fs::path> paths,
                                                                ThreadPool& pool,
                                                                std::vector<std::string>& errors) {
  std::vector<std::optional<DocumentFile>> files(paths.size());
  std::vector<std::string> messages(paths.size());
  pool.for_each(paths.size(), [&](std::size_t i) {
    try {
      files[i] = read_document(paths[i], pool.count_idle_threads());
    } catch (const Error& error) {
      messages[i] = error.what();
    }
  });
  std::ranges::remove_copy(messages, std::back_inserter(errors), "");
  return files;
}

DocumentFiles read_documents(std::span<const std::string> paths, int threads) {
  DocumentFiles result;
  const std::vector<fs::path> file_paths = find_files(paths, result.problems);
  ThreadPool pool(threads);
  for (std::optional<DocumentFile>& file :
       read_files_in_parallel(file_paths, pool, result.problems)) {
    if (file) result.files.push_back(*std::move(file));
  }
  return result;
}

}  // namespace quoth
