#include "store/hub_cache.h"

#include <algorithm>
#include <cctype>
#include <ranges>

#include "base/fail.h"
#include "base/plugin.h"
#include "store/hub_client.h"
#include "store/hub_environment.h"
#include "store/layouts.h"
#include "text/subwords/description.h"
#include "text/utf8.h"

namespace quoth {
namespace {

namespace fs = std::filesystem;

// Values from the hub become path components and parts of URLs, so they must need no escaping.
bool is_safe_name(std::string_view text) {
  const auto is_safe = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  };
  return !text.empty() && text.size() <= 96 && text[0] != '.' && std::ranges::all_of(text, is_safe);
}

bool is_commit_hash(std::string_view text) {
  return text.size() == 40 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

// A revision such as "refs/pr/1" is one component of a URL.
std::string encode_revision(std::string_view revision) {
  std::string encoded;
  for (const auto part : std::views::split(revision, '/')) {
    encoded += encoded.empty() ? "" : "%2F";
    encoded += std::string_view(part);
  }
  return encoded;
}

std::string parse_revision(const std::string& name) {
  const std::size_t separator = name.find('@');
  std::string revision = separator == std::string::npos ? "main" : name.substr(separator + 1);
  const auto is_safe = [](const auto& part) { return is_safe_name(std::string_view(part)); };
  if (revision.empty() || !std::ranges::all_of(std::views::split(revision, '/'), is_safe))
    fail<UsageError>("the revision \"{}\" is not a branch, a tag or a commit hash", revision);
  return revision;
}

class Repository {
 public:
  explicit Repository(const std::string& name)
      : name_(name),
        id_(name.substr(0, name.find('@'))),
        revision_(parse_revision(name)),
        directory_(hub_environment::get_cache_directory() /
                   ("models--" + std::string(id_).replace(id_.find('/'), 1, "--"))) {
    if (is_commit_hash(revision_)) {
      commit_ = revision_;
    } else if (fs::is_regular_file(get_ref_path())) {
      commit_ = trim(read_file(get_ref_path(), 1 << 20));
      // An unfinished download continues with the revision's newest commit.
      if (!is_safe_name(commit_) || !(is_offline() || has_cached_weights())) commit_.clear();
    }
  }

  [[nodiscard]] fs::path get_snapshot_directory() const {
    return directory_ / "snapshots" / commit_;
  }

  [[nodiscard]] bool is_cached(const std::string& file) const {
    return !commit_.empty() && fs::exists(get_snapshot_directory() / file);
  }

  [[nodiscard]] bool has_cached_weights() const {
    return is_cached(hub_layout::kWeightsFile) ||
           (is_cached(hub_layout::kShardIndexFile) &&
            std::ranges::all_of(read_shard_names(),
                                [&](const std::string& shard) { return is_cached(shard); }));
  }

  // False if the model has no such file.
  bool fetch_file(const std::string& file) {
    if (is_cached(file)) return true;
    if (is_offline() || (!commit_.empty() && fs::exists(get_absence_marker(file)))) return false;
    const HubFileMetadata metadata = get_metadata(file);
    if (metadata.status == kNotFound) {
      ensure_directory(get_absence_marker(file).parent_path());
      write_atomically(get_absence_marker(file), "", FileAccess::shared);
      return false;
    }
    if (!is_safe_name(metadata.etag))
      fail("the hub's response for {} of {} has no usable ETag", file, name_);
    const fs::path blob = directory_ / "blobs" / metadata.etag;
    ensure_directory(blob.parent_path());
    ensure_directory(get_snapshot_directory());
    // huggingface_hub takes the same lock.
    const FileLock blob_lock(get_lock_directory() / (metadata.etag + ".lock"));
    if (!fs::exists(blob)) {
      const fs::path partial_file = blob.string() + ".incomplete";
      load_plugin_function<DownloadHubFile>(Plugin::hub, "quoth_hub_download_file")(
          make_request(file), metadata, partial_file);
      fs::rename(partial_file, blob);
    }
    if (!is_cached(file)) {
      fs::remove(get_snapshot_directory() / file);
      fs::create_symlink(fs::path("../../blobs") / metadata.etag, get_snapshot_directory() / file);
    }
    return true;
  }

  [[noreturn]] void fail_for_missing(std::string_view what) const {
    if (is_offline())
      fail("the cache lacks {} of {}, and {} forbids downloading it", what, name_,
           offline_variable_);
    fail("{} has no {}, so Quoth cannot use it", name_, what);
  }

  void fetch_weights() {
    if (fetch_file(hub_layout::kWeightsFile)) return;
    if (fetch_file(hub_layout::kShardIndexFile)) {
      for (const std::string& shard : read_shard_names()) {
        if (!is_safe_name(shard) || !fetch_file(shard)) fail_for_missing(shard);
      }
      return;
    }
    if (!is_offline() && get_metadata("pytorch_model.bin").status != kNotFound) {
      fail(
          "{} has its weights only as a pickle, which can run code and is never opened; save it "
          "as safetensors with Transformers",
          name_);
    }
    fail_for_missing(hub_layout::kWeightsFile);
  }

 private:
  static constexpr long kNotFound = 404;

  [[nodiscard]] bool is_offline() const { return offline_variable_ != nullptr; }
  [[nodiscard]] fs::path get_ref_path() const { return directory_ / "refs" / revision_; }
  [[nodiscard]] fs::path get_lock_directory() const {
    return directory_.parent_path() / ".locks" / directory_.filename();
  }
  [[nodiscard]] fs::path get_absence_marker(const std::string& file) const {
    return directory_ / ".no_exist" / commit_ / file;
  }
  [[nodiscard]] std::set<std::string> read_shard_names() const {
    return hub_layout::read_shard_names(get_snapshot_directory() / hub_layout::kShardIndexFile);
  }

  [[nodiscard]] HubRequest make_request(const std::string& file) const {
    return {fmt::format("{}/{}/resolve/{}/{}", hub_environment::get_endpoint(), id_,
                        commit_.empty() ? encode_revision(revision_) : commit_, file),
            hub_environment::get_token()};
  }

  // Accepts a 404 only if it means that this one file is absent.
  void check_status(const HubFileMetadata& metadata, const std::string& file) const {
    if (metadata.status < 400) return;
    if (metadata.error_code == "GatedRepo") {
      fail(
          "{} is a gated repository; request access at {}/{}, and set HF_TOKEN to that account's "
          "token",
          id_, hub_environment::get_endpoint(), id_);
    }
    if (metadata.error_code == "RevisionNotFound")
      fail("{} has no revision \"{}\"; give a branch, a tag or a commit hash", id_, revision_);
    if (metadata.status == kNotFound && !commit_.empty() && metadata.error_code != "RepoNotFound")
      return;
    fail("{} is not a directory, and the hub returned HTTP {} for its {}; {}", name_,
         metadata.status, file,
         metadata.status <= kNotFound ? "check the name, or set HF_TOKEN if the model is private"
                                      : "try again later");
  }

  // The first response fixes the commit, so that all files are of one version.
  HubFileMetadata get_metadata(const std::string& file) {
    HubFileMetadata metadata;
    load_plugin_function<GetHubFileMetadata>(Plugin::hub, "quoth_hub_get_metadata")(
        make_request(file), metadata);
    check_status(metadata, file);
    if (!write_lock_) {
      ensure_directory(get_lock_directory());
      write_lock_.emplace(get_lock_directory() / "quoth.lock");
    }
    if (!commit_.empty()) return metadata;
    if (!is_safe_name(metadata.commit))
      fail("the response for {} has no X-Repo-Commit header; check HF_ENDPOINT", name_);
    commit_ = metadata.commit;
    ensure_directory(get_ref_path().parent_path());
    write_atomically(get_ref_path(), commit_, FileAccess::shared);
    return metadata;
  }

  std::string name_;
  std::string id_;
  std::string revision_;
  fs::path directory_;
  const char* offline_variable_ = hub_environment::get_offline_variable();
  std::string commit_;
  // Serializes concurrent downloads. It is taken before the first write, so that a complete cache
  // may be read-only.
  std::optional<FileLock> write_lock_;
};

void fetch_tokenizer(Repository& repository) {
  repository.fetch_file(subwords::kTokenizerConfigFile);
  const auto file_sets = subwords::select_tokenizer_file_sets(repository.get_snapshot_directory());
  const auto has_complete_set = [&](const auto& has_file) {
    return std::ranges::any_of(file_sets,
                               [&](const auto& set) { return std::ranges::all_of(set, has_file); });
  };
  if (!has_complete_set([&](const std::string& file) { return repository.is_cached(file); }) &&
      !has_complete_set([&](const std::string& file) { return repository.fetch_file(file); }))
    repository.fail_for_missing("a tokenizer");
}

}  // namespace

bool is_hub_name(std::string_view name) {
  const std::string_view id = name.substr(0, name.find('@'));
  const std::size_t slash = id.find('/');
  return slash != std::string_view::npos && is_safe_name(id.substr(0, slash)) &&
         is_safe_name(id.substr(slash + 1));
}

fs::path fetch_hub_snapshot(const std::string& name) {
  Repository repository(name);
  if (!repository.fetch_file(kConfigFile)) repository.fail_for_missing(kConfigFile);
  // An unsupported architecture or tokenizer class fails before the weights are downloaded.
  const Json config = read_json(repository.get_snapshot_directory() / kConfigFile);
  if (!config.contains("model_type")) fail("{} is not a Transformers model", name);
  parse_transformer(config, name);
  fetch_tokenizer(repository);
  // The weights come last, so their presence means that the snapshot is complete.
  if (!repository.has_cached_weights()) {
    if (repository.fetch_file(subwords::kAddedTokensFile))
      repository.fetch_file(subwords::kSpecialTokensFile);
    repository.fetch_file(hub_layout::kNotesFile);
    repository.fetch_weights();
  }
  return repository.get_snapshot_directory();
}

}  // namespace quoth
