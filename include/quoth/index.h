// The passages of many documents, kept in a file so that a question reads only the likely ones.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "quoth/error.h"

namespace quoth {

struct IndexReport {
  std::size_t files_read = 0;
  std::size_t files_unchanged = 0;
  std::size_t files_forgotten = 0;
  /// In the whole index, afterwards.
  std::size_t passages = 0;
  /// A message for each file that could not be read.
  std::vector<std::string> problems;
};

struct IndexOptions {
  /// 0 uses every core that the process may run on.
  int threads = 0;
  /// Told how many files are done, of how many that need reading. It may throw, to stop.
  std::function<void(std::size_t, std::size_t)> progress = {};
};

/// A file or directory that was given to `Index::update`.
struct IndexedPath {
  /// Absolute.
  std::string path;
  std::size_t files = 0;
  std::size_t passages = 0;
};

class Retriever;

/// Safe to share between threads. It sees updates as they are made, also by other processes.
class QUOTH_API Index {
 public:
  /// Opens an index that exists.
  explicit Index(const std::string& file);

  /// Creates the index or brings it up to date: reads the files under `paths` that are new or
  /// changed, and forgets those that `paths` no longer yield. With no paths, it refreshes those
  /// given before. Stopped at any moment, it leaves a usable index.
  static IndexReport update(const std::string& file, std::span<const std::string> paths,
                            const IndexOptions& options = {});
  /// Forgets the files under `paths`, which need not exist.
  static IndexReport remove(const std::string& file, std::span<const std::string> paths);
  static std::vector<IndexedPath> list(const std::string& file);

  [[nodiscard]] std::size_t passages() const;

 private:
  friend class Pipeline;
  std::shared_ptr<const Retriever> retriever_;
};

}  // namespace quoth
