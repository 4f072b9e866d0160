#include "store/model_directory.h"

#include <algorithm>
#include <set>

#include "base/directory_update.h"
#include "base/html.h"
#include "base/limits.h"
#include "inputs/subword_encoder.h"
#include "inputs/word_encoder.h"
#include "store/layouts.h"
#include "text/subwords/description.h"

namespace quoth {
namespace {

namespace fs = std::filesystem;

using FileNames = std::set<std::string>;

// Files are recognised by content, since their names are common and no release lists what it wrote.
bool has_json_key(const fs::path& file, const char* key) {
  return fs::is_regular_file(file) && fs::file_size(file) < kMaxBodyBytes &&
         Json::parse(MappedFile(file).bytes(), nullptr, false).contains(key);
}

// Only the header is read, so that a damaged file can be replaced.
bool is_own_tensor_file(const fs::path& file) {
  constexpr std::size_t kLengthBytes = 8;
  constexpr std::string_view kOpening = R"({"__metadata__":{)";
  constexpr std::size_t kSearchBytes = 8192;
  const std::string prefix = read_file_prefix(file, kSearchBytes);
  return prefix.find(kOpening) == kLengthBytes && prefix.contains(R"("checksum":")");
}

bool contains_transformer(const fs::path& directory) {
  return has_json_key(directory / kConfigFile, "model_type") ||
         is_own_tensor_file(directory / kSubwordVectorsFile);
}

// The files that the tokenizer in `directory` is read from.
FileNames list_tokenizer_files(const fs::path& directory) {
  for (const auto& set : subwords::get_tokenizer_file_sets()) {
    if (!std::ranges::all_of(set, [&](const auto& name) { return fs::exists(directory / name); }))
      continue;
    FileNames names(set.begin(), set.end());
    names.insert(subwords::kTokenizerSettingFiles.begin(), subwords::kTokenizerSettingFiles.end());
    return names;
  }
  return {};
}

FileNames list_model_files(const fs::path& directory) {
  FileNames names;
  if (contains_transformer(directory)) names = list_tokenizer_files(directory);
  if (has_json_key(directory / kConfigFile, "model_type"))
    names.insert({kConfigFile, hub_layout::kWeightsFile});
  if (has_json_key(directory / kConfigFile, "calibration")) names.insert(kConfigFile);
  if (has_json_key(directory / hub_layout::kNotesFile, "head_checksum"))
    names.insert(hub_layout::kNotesFile);
  for (const char* name :
       {own_layout::kWeightsFile, hub_layout::kWeightsFile, kLexiconFile, kTaggerFile}) {
    if (is_own_tensor_file(directory / name)) names.insert(name);
  }
  return names;
}

FileNames list_run_files(const fs::path& directory) {
  const auto read_first_line = [&](const char* name) {
    const std::string prefix = read_file_prefix(directory / name, 256);
    return prefix.substr(0, prefix.find('\n'));
  };
  FileNames names;
  for (const char* name : {kCheckpointFile, kSubwordVectorsFile}) {
    if (is_own_tensor_file(directory / name)) names.insert(name);
  }
  if (is_own_html_page(directory / kCurvesFile)) names.insert(kCurvesFile);
  if (read_first_line(kDataReportFile).contains(" examples used, of which "))
    names.insert(kDataReportFile);
  const std::string row = read_first_line(kMetricsFile);
  if (row.empty() ? names.contains(kCheckpointFile)
                  : row.starts_with(R"({"step":)") && row.contains(R"(,"epoch":)") &&
                        row.contains(R"(,"seconds":)"))
    names.insert(kMetricsFile);
  return names;
}

// What `source` contains or will contain, and what would be read in place of its tokenizer.
FileNames list_reserved_names(const fs::path& source, const fs::path& directory) {
  const std::vector<std::string> present = list_file_names(source);
  FileNames names(present.begin(), present.end());
  names.insert(kConfigFile);
  if (!contains_transformer(source)) {
    names.insert(own_layout::kWeightsFile);
    return names;
  }
  names.insert({hub_layout::kWeightsFile, hub_layout::kNotesFile});
  names.merge(list_tokenizer_files(source));
  // A downloaded model often has its tokenizer in a second form, which has lower priority.
  const bool allows_other_forms = contains_transformer(directory);
  for (const auto& set : subwords::get_tokenizer_file_sets()) {
    if (allows_other_forms && names.contains(set.front())) break;
    names.insert(set.begin(), set.end());
  }
  return names;
}

}  // namespace

bool contains_model(const fs::path& directory) {
  recover_directory(directory);
  const FileNames names = list_model_files(directory);
  return names.contains(kConfigFile) || names.contains(own_layout::kWeightsFile) ||
         names.contains(hub_layout::kWeightsFile);
}

bool contains_checkpoint(const fs::path& directory) {
  recover_directory(directory);
  return fs::exists(directory / kCheckpointFile);
}

void check_output_directory(const fs::path& directory, bool overwrite) {
  if (!overwrite && (contains_model(directory) || contains_checkpoint(directory))) {
    fail("{} already holds a {}; add --overwrite to replace it, or choose another --out",
         directory.string(), contains_model(directory) ? "model" : "run");
  }
}

std::unique_ptr<FileLock> lock_output_directory(const fs::path& directory) {
  ensure_directory(directory);
  return std::make_unique<FileLock>(
      directory, fmt::format("another run is writing to {}; stop it, or choose another --out",
                             directory.string()));
}

void check_no_foreign_files(const fs::path& source, const fs::path& directory) {
  recover_directory(directory);
  FileNames owned = list_model_files(directory);
  owned.merge(list_run_files(directory));
  for (const std::string& name : list_reserved_names(source, directory))
    check_replaceable(directory / name, owned.contains(name));
}

void install_model_files(const fs::path& source, const fs::path& directory) {
  check_no_foreign_files(source, directory);
  FileNames replaced = list_model_files(directory);
  if (contains_checkpoint(source)) replaced.merge(list_run_files(directory));
  std::vector<std::string> obsolete;
  std::ranges::copy_if(replaced, std::back_inserter(obsolete), [&](const std::string& name) {
    return fs::exists(directory / name) && !fs::exists(source / name);
  });
  commit_files(source, directory, obsolete);
}

void save_model(const Model& model, const fs::path& directory) {
  const StagingDirectory staging(directory);
  write_model_files(model, staging.path());
  install_model_files(staging.path(), directory);
}

void publish_model(const Model& model, const fs::path& directory, bool overwrite) {
  const auto lock = lock_output_directory(directory);
  check_output_directory(directory, overwrite);
  save_model(model, directory);
}

}  // namespace quoth
