#include "evaluate/output_files.h"

#include <fmt/format.h>

#include "base/directory_update.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/html.h"

namespace quoth {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPredictionsFile = "predictions.json";
constexpr const char* kReportFile = "report.html";

// The official format of predictions has no field for its writer, so the report ends with a hash of
// the predictions that were written with it.
constexpr std::string_view kTrailerPrefix = "<!-- predictions.json: ";

std::string format_trailer(std::string_view predictions) {
  return fmt::format("{}{:016x} -->\n", kTrailerPrefix, hash_bytes(predictions));
}

}  // namespace

EvaluationOutput::EvaluationOutput(fs::path directory,
                                   const std::optional<fs::path>& predictions_input)
    : directory_(std::move(directory)) {
  ensure_directory(directory_);
  recover_directory(directory_);
  std::error_code missing;
  keeps_predictions_ = predictions_input &&
                       fs::equivalent(*predictions_input, directory_ / kPredictionsFile, missing);
  check_files();
}

bool EvaluationOutput::owns_predictions() const {
  if (!is_own_html_page(directory_ / kReportFile) ||
      !fs::is_regular_file(directory_ / kPredictionsFile))
    return false;
  const MappedFile report(directory_ / kReportFile);
  const MappedFile predictions(directory_ / kPredictionsFile);
  // Reports of the first release have no trailer.
  if (!report.bytes().contains(kTrailerPrefix)) return predictions.bytes().starts_with("{\n  \"");
  return report.bytes().ends_with(format_trailer(predictions.bytes()));
}

void EvaluationOutput::check_files() const {
  check_replaceable(directory_ / kReportFile, is_own_html_page(directory_ / kReportFile));
  if (!keeps_predictions_) check_replaceable(directory_ / kPredictionsFile, owns_predictions());
}

void EvaluationOutput::write(std::string_view predictions, std::string report) const {
  check_files();
  const StagingDirectory staging(directory_);
  if (keeps_predictions_) {
    const MappedFile input(directory_ / kPredictionsFile);
    report += format_trailer(owns_predictions() ? input.bytes() : "");
  } else {
    write_atomically(staging.path() / kPredictionsFile, predictions);
    report += format_trailer(predictions);
  }
  write_atomically(staging.path() / kReportFile, report);
  commit_files(staging.path(), directory_);
}

}  // namespace quoth
