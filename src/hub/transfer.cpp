#include "hub/transfer.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "base/fail.h"

namespace quoth::hub {
namespace {

std::string describe_failure(long status, CURLcode result) {
  return status >= 400 ? fmt::format("HTTP {}", status) : curl_easy_strerror(result);
}

// A host that cannot be resolved or reached is not retried, so a machine without a network fails
// at once.
bool is_transient(long status, CURLcode result) {
  if (status >= 400) return status == 408 || status == 429 || (status >= 500 && status != 501);
  return result == CURLE_PARTIAL_FILE || result == CURLE_RECV_ERROR || result == CURLE_SEND_ERROR ||
         result == CURLE_GOT_NOTHING || result == CURLE_HTTP2 || result == CURLE_HTTP2_STREAM ||
         (result == CURLE_OPERATION_TIMEDOUT && status != 0);
}

std::optional<unsigned> parse_seconds(std::string_view text) {
  unsigned seconds = 0;
  if (std::from_chars(text.begin(), text.end(), seconds).ec != std::errc()) return std::nullopt;
  return seconds;
}

std::optional<unsigned> get_requested_delay(const Transfer& transfer) {
  // For example "resolvers";r=0;t=55: no requests remain for 55 seconds.
  std::string rate_limit = transfer.get_header("ratelimit");
  std::erase(rate_limit, ' ');
  constexpr std::string_view kExhausted = ";r=0;t=";
  if (const std::size_t position = rate_limit.find(kExhausted);
      transfer.get_status() == 429 && position != std::string::npos)
    return parse_seconds(rate_limit.substr(position + kExhausted.size()));
  return parse_seconds(transfer.get_header("retry-after"));
}

}  // namespace

Transfer::Transfer(const HubRequest& request) : url_(request.url) {
  if (!handle_) fail("cannot initialize libcurl");
  set_option(CURLOPT_URL, url_.c_str());
  set_option(CURLOPT_PROTOCOLS_STR, "http,https");
  set_option(CURLOPT_REDIR_PROTOCOLS_STR, url_.starts_with("https:") ? "https" : "http,https");
  set_option(CURLOPT_USERAGENT, "quoth");
  set_option(CURLOPT_NOSIGNAL, 1L);
  set_option(CURLOPT_CONNECTTIMEOUT, 15L);
  set_option(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set_option(CURLOPT_LOW_SPEED_TIME, 120L);
  // libcurl's built-in certificate path does not exist when Quoth is installed elsewhere.
  for (const char* file :
       {"/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/certs/ca-certificates.crt"}) {
    if (std::filesystem::exists(file)) set_option(CURLOPT_CAINFO, file);
  }
  for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"}) {
    if (const char* file = std::getenv(variable); file != nullptr && *file != 0)
      set_option(CURLOPT_CAINFO, file);
  }
  if (request.token.empty()) return;
  // libcurl sends this to the first host, port and scheme only.
  set_option(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
  set_option(CURLOPT_XOAUTH2_BEARER, request.token.c_str());
}

void Transfer::check_result(CURLcode result) const {
  if (result == CURLE_OK) return;
  fail(
      "cannot download {}: {}; run it again to resume, or set HF_HUB_OFFLINE=1 to use only the "
      "cache",
      url_, describe_failure(get_status(), result));
}

long Transfer::get_status() const {
  long status = 0;
  curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &status);
  return status;
}

std::string Transfer::get_header(const char* name) const {
  curl_header* header = nullptr;
  return curl_easy_header(handle_.get(), name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK
             ? header->value
             : "";
}

std::string Transfer::get_redirect_url() const {
  const char* url = nullptr;
  curl_easy_getinfo(handle_.get(), CURLINFO_REDIRECT_URL, &url);
  return url != nullptr ? url : "";
}

bool Backoff::wait_for_retry(const Transfer& transfer, CURLcode result) {
  constexpr int kMaxRetries = 5;
  constexpr unsigned kMaxBackoffSeconds = 8;
  // The length of the hub's rate-limit window.
  constexpr unsigned kMaxDelaySeconds = 300;
  const long status = transfer.get_status();
  if (retry_count_ == kMaxRetries || !is_transient(status, result)) return false;
  const unsigned seconds =
      get_requested_delay(transfer).value_or(std::min(1U << retry_count_, kMaxBackoffSeconds));
  if (seconds > kMaxDelaySeconds) return false;
  fmt::println(stderr, "quoth: the hub request failed ({}); retry {} of {} in {} s",
               describe_failure(status, result), ++retry_count_, kMaxRetries, seconds);
  std::this_thread::sleep_for(std::chrono::seconds(seconds));
  return true;
}

}  // namespace quoth::hub
