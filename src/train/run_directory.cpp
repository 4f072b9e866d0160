#include "train/run_directory.h"

#include "base/directory_update.h"
#include "store/model_directory.h"

namespace quoth {
namespace {

namespace fs = std::filesystem;

constexpr const char* kReplacementDirectory = ".quoth-replacement";

}  // namespace

std::optional<fs::path> find_resumed_directory(const TrainOptions& options) {
  if (std::error_code missing;
      options.teacher && fs::equivalent(*options.teacher, options.out, missing))
    fail("--teacher and --out are both {}; choose another --out", options.out.string());
  for (const fs::path& directory : {options.out / kReplacementDirectory, options.out}) {
    if (options.overwrite || !contains_checkpoint(directory)) continue;
    if (options.resume) return directory;
    fail(
        "{} already holds a run; add --resume to continue it or --overwrite to replace it, or "
        "choose another --out",
        options.out.string());
  }
  if (options.resume && contains_model(options.out)) {
    fail("{} holds a model, and no checkpoint to resume; use --overwrite, or choose another --out",
         options.out.string());
  }
  if (options.resume && !options.from && !options.preset) {
    fail("{} has no checkpoint to resume; check --out, or add --from or --preset to start a run",
         options.out.string());
  }
  check_output_directory(options.out, options.overwrite);
  return std::nullopt;
}

RunDirectory::RunDirectory(const TrainOptions& options)
    : output_directory_(options.out), lock_(lock_output_directory(options.out)) {
  const fs::path replacement = options.out / kReplacementDirectory;
  const bool replaces = contains_model(options.out) || contains_checkpoint(options.out) ||
                        contains_checkpoint(replacement);
  path_ = find_resumed_directory(options).value_or(replaces ? replacement : options.out);
}

void RunDirectory::initialize(const std::function<void(const fs::path&)>& write_files) const {
  const StagingDirectory staging(output_directory_);
  write_files(staging.path());
  check_no_foreign_files(staging.path(), output_directory_);
  ensure_directory(path_);
  install_model_files(staging.path(), path_);
}

void RunDirectory::commit() {
  if (is_replacement()) install_model_files(path_, output_directory_);
  path_ = output_directory_;
}

}  // namespace quoth
