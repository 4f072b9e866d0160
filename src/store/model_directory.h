// Writes models and training runs to a directory, without losing anything that it contains.
#pragma once

#include <filesystem>
#include <memory>

#include "base/files.h"
#include "store/model.h"

namespace quoth {

constexpr const char* kCheckpointFile = "checkpoint.safetensors";
constexpr const char* kMetricsFile = "metrics.jsonl";
constexpr const char* kCurvesFile = "curves.html";
constexpr const char* kDataReportFile = "data-report.txt";

// Both first finish an interrupted replacement.
bool contains_model(const std::filesystem::path& directory);
bool contains_checkpoint(const std::filesystem::path& directory);

// Throws if `directory` contains a model or a checkpoint and `overwrite` is false.
void check_output_directory(const std::filesystem::path& directory, bool overwrite);
// Creates `directory` if needed. Throws if another process is writing a model to it.
std::unique_ptr<FileLock> lock_output_directory(const std::filesystem::path& directory);

// Throws if the model or run in `source` needs a name that an unrelated file in `directory` has.
void check_no_foreign_files(const std::filesystem::path& source,
                            const std::filesystem::path& directory);
// Replaces the model in `directory` with the one in its subdirectory `source`, as one transaction;
// and also the run, if `source` has a checkpoint. Unrelated files are never replaced or deleted.
void install_model_files(const std::filesystem::path& source,
                         const std::filesystem::path& directory);

// Writes the whole model, then installs it. The caller holds the lock on `directory`.
void save_model(const Model& model, const std::filesystem::path& directory);
// Locks and checks `directory`, then saves.
void publish_model(const Model& model, const std::filesystem::path& directory, bool overwrite);

}  // namespace quoth
