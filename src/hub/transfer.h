// One HTTP request to the hub, by libcurl, and the policy for retrying it.
#pragma once

#include <curl/curl.h>

#include <memory>
#include <string>

#include "store/hub_client.h"

namespace quoth::hub {

class Transfer {
 public:
  explicit Transfer(const HubRequest& request);

  template <class Value>
  void set_option(CURLoption option, Value value) {
    curl_easy_setopt(handle_.get(), option, value);
  }

  CURLcode perform() { return curl_easy_perform(handle_.get()); }
  // Throws unless `result` is CURLE_OK.
  void check_result(CURLcode result) const;

  // These describe the last response. A string is empty, and a status 0, if there is none.
  [[nodiscard]] long get_status() const;
  [[nodiscard]] std::string get_header(const char* name) const;
  [[nodiscard]] std::string get_redirect_url() const;

 private:
  std::string url_;
  std::unique_ptr<CURL, void (*)(CURL*)> handle_{curl_easy_init(), curl_easy_cleanup};
};

// As in huggingface_hub: 5 retries, after 1, 2, 4, 8 and 8 seconds or the delay that the server
// sets.
class Backoff {
 public:
  // Sleeps and returns true if `transfer` failed transiently and a retry remains.
  bool wait_for_retry(const Transfer& transfer, CURLcode result);

 private:
  int retry_count_ = 0;
};

}  // namespace quoth::hub
