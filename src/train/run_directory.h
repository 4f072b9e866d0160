// Where a training run writes its files.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "base/files.h"
#include "train/trainer.h"

namespace quoth {

// The directory of the checkpoint that --resume continues, or nullopt for a new run. Throws if the
// options do not permit writing to --out.
std::optional<std::filesystem::path> find_resumed_directory(const TrainOptions& options);

// Locks --out. A run that replaces a model or a checkpoint writes to a subdirectory until it
// finishes or pauses, so a run that fails or diverges loses nothing.
class RunDirectory {
 public:
  explicit RunDirectory(const TrainOptions& options);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool is_replacement() const { return path_ != output_directory_; }

  // Installs a new run's first files, which `write_files` writes to the directory that it is given.
  void initialize(const std::function<void(const std::filesystem::path&)>& write_files) const;
  // Moves a replacement into --out.
  void commit();

 private:
  std::filesystem::path output_directory_;
  std::unique_ptr<FileLock> lock_;
  std::filesystem::path path_;
};

}  // namespace quoth
