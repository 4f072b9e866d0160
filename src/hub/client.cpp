// The hub plug-in's entry points: a file's metadata, and its content.
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <fstream>
#include <indicators/progress_bar.hpp>

#include "base/fail.h"
#include "base/files.h"
#include "base/plugin.h"
#include "base/terminal.h"
#include "hub/transfer.h"

namespace quoth::hub {
namespace {

namespace fs = std::filesystem;

// The scheme, host and port, as the URL spells them.
std::string_view get_origin(std::string_view url) {
  return url.substr(0, url.find('/', url.find("//") + 2));
}

void read_metadata_headers(const Transfer& transfer, HubFileMetadata& metadata) {
  // A redirect's own ETag and Content-Length describe the redirect, not the file.
  const auto get_file_header = [&](const char* linked_name, const char* name) {
    const std::string value = transfer.get_header(linked_name);
    return value.empty() && metadata.status == 200 ? transfer.get_header(name) : value;
  };
  metadata.status = transfer.get_status();
  metadata.error_code = transfer.get_header("x-error-code");
  if (metadata.commit.empty()) metadata.commit = transfer.get_header("x-repo-commit");
  metadata.etag = get_file_header("x-linked-etag", "etag");
  if (metadata.etag.starts_with("W/")) metadata.etag.erase(0, 2);
  std::erase(metadata.etag, '"');
  const std::string size = get_file_header("x-linked-size", "content-length");
  if (std::uint64_t byte_count = 0;
      std::from_chars(size.data(), size.data() + size.size(), byte_count).ec == std::errc())
    metadata.size = byte_count;
}

// Follows redirects until a response describes the file. The redirect to storage already does.
HubFileMetadata get_metadata(const HubRequest& request) {
  constexpr int kMaxRedirects = 20;
  HubFileMetadata metadata;
  std::string url = request.url;
  for (int redirect_count = 0; redirect_count <= kMaxRedirects; ++redirect_count) {
    Transfer transfer({url, get_origin(url) == get_origin(request.url) ? request.token : ""});
    transfer.set_option(CURLOPT_NOBODY, 1L);
    if (request.url.starts_with("https:")) transfer.set_option(CURLOPT_PROTOCOLS_STR, "https");
    Backoff backoff;
    CURLcode result = transfer.perform();
    while (backoff.wait_for_retry(transfer, result)) result = transfer.perform();
    transfer.check_result(result);
    read_metadata_headers(transfer, metadata);
    url = transfer.get_redirect_url();
    if (url.empty() || (!metadata.etag.empty() && metadata.size)) return metadata;
  }
  fail("{} redirects more than {} times; check HF_ENDPOINT", request.url, kMaxRedirects);
}

// Appends a response body to a partial file, and shows the progress.
class FileSink {
 public:
  FileSink(const fs::path& partial_file, std::uint64_t total_bytes, const std::string& name)
      : path_(partial_file),
        stream_(partial_file, std::ios::binary | std::ios::app),
        total_bytes_(total_bytes) {
    if (!stream_) fail("cannot write {}", partial_file.string());
    written_bytes_ = fs::file_size(partial_file);
    if (written_bytes_ > total_bytes_) truncate();
    if (total_bytes < (1U << 20U)) return;
    const std::string title =
        fmt::format("downloading {} ({} MB) ", sanitize_line(name), total_bytes / 1'000'000);
    if (::isatty(STDERR_FILENO) == 0) {
      fmt::println(stderr, "quoth: {}", title);
      return;
    }
    namespace option = indicators::option;
    progress_bar_.emplace(option::PrefixText{title}, option::BarWidth{24},
                          option::ShowPercentage{true}, option::Stream{std::cerr});
  }

  // libcurl's write callback.
  static std::size_t write_bytes(char* bytes, std::size_t /*item_size*/, std::size_t count,
                                 void* context) {
    auto& sink = *static_cast<FileSink*>(context);
    if (count > sink.total_bytes_ - sink.written_bytes_ ||
        !sink.stream_.write(bytes, static_cast<std::streamsize>(count)).flush())
      return CURL_WRITEFUNC_ERROR;
    sink.written_bytes_ += count;
    const std::size_t percent =
        100 * sink.written_bytes_ / std::max<std::uint64_t>(sink.total_bytes_, 1);
    if (sink.progress_bar_ && percent > sink.progress_bar_->current())
      sink.progress_bar_->set_progress(percent);
    return count;
  }

  void truncate() {
    fs::resize_file(path_, 0);
    written_bytes_ = 0;
  }

  [[nodiscard]] std::uint64_t get_written_bytes() const { return written_bytes_; }
  [[nodiscard]] bool is_complete() const { return written_bytes_ == total_bytes_; }

 private:
  fs::path path_;
  std::ofstream stream_;
  std::uint64_t total_bytes_;
  std::uint64_t written_bytes_ = 0;
  std::optional<indicators::ProgressBar> progress_bar_;
};

void download_remainder(const HubRequest& request, FileSink& sink) {
  Backoff backoff;
  std::uint64_t max_written_bytes = sink.get_written_bytes();
  while (!sink.is_complete()) {
    const auto offset = static_cast<curl_off_t>(sink.get_written_bytes());
    Transfer transfer(request);
    transfer.set_option(CURLOPT_FOLLOWLOCATION, 1L);
    transfer.set_option(CURLOPT_FAILONERROR, 1L);
    transfer.set_option(CURLOPT_RESUME_FROM_LARGE, offset);
    transfer.set_option(CURLOPT_WRITEFUNCTION, FileSink::write_bytes);
    transfer.set_option(CURLOPT_WRITEDATA, &sink);
    CURLcode result = transfer.perform();
    if (result == CURLE_OK && !sink.is_complete()) result = CURLE_PARTIAL_FILE;
    if (result == CURLE_RANGE_ERROR && offset > 0) {
      // The server does not support range requests.
      sink.truncate();
      continue;
    }
    // Only consecutive attempts without progress count towards the retry limit.
    if (sink.get_written_bytes() > max_written_bytes) {
      max_written_bytes = sink.get_written_bytes();
      backoff = {};
    }
    if (!backoff.wait_for_retry(transfer, result)) transfer.check_result(result);
  }
}

// The ETag of a large file is its SHA-256, and that of a small one is its Git object hash.
bool matches_etag(const fs::path& path, const std::string& etag) {
  if (etag.size() != 64 && etag.size() != 40) return true;
  const MappedFile file(path);
  std::string_view bytes = file.bytes();
  const std::string git_object =
      etag.size() == 40 ? fmt::format("blob {}{}{}", bytes.size(), '\0', bytes) : "";
  if (!git_object.empty()) bytes = git_object;
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned digest_size = 0;
  EVP_Digest(bytes.data(), bytes.size(), digest.data(), &digest_size,
             git_object.empty() ? EVP_sha256() : EVP_sha1(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest.begin(), digest.begin() + digest_size, "")) == etag;
}

void download_file(const HubRequest& request, const HubFileMetadata& metadata,
                   const fs::path& partial_file) {
  if (!metadata.size) fail("the hub's response for {} has no Content-Length", request.url);
  FileSink sink(partial_file, *metadata.size, fs::path(request.url).filename().string());
  download_remainder(request, sink);
  sync_file(partial_file);
  if (matches_etag(partial_file, metadata.etag)) return;
  fs::remove(partial_file);
  fail("the download of {} is damaged (its hash is not {}); run it again", request.url,
       metadata.etag);
}

}  // namespace
}  // namespace quoth::hub

QUOTH_PLUGIN_ENTRY void quoth_hub_get_metadata(const quoth::HubRequest& request,
                                               quoth::HubFileMetadata& metadata) {
  metadata = quoth::hub::get_metadata(request);
}
static_assert(std::is_same_v<decltype(quoth_hub_get_metadata), quoth::GetHubFileMetadata>);

QUOTH_PLUGIN_ENTRY void quoth_hub_download_file(const quoth::HubRequest& request,
                                                const quoth::HubFileMetadata& metadata,
                                                const std::filesystem::path& partial_file) {
  quoth::hub::download_file(request, metadata, partial_file);
}
static_assert(std::is_same_v<decltype(quoth_hub_download_file), quoth::DownloadHubFile>);
