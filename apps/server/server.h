// The HTTP API and the web page. docs/http.md describes them.
#pragma once

#include <optional>
#include <string>

#include "quoth/reader.h"

namespace quoth::server {

struct Settings {
  std::string host = "127.0.0.1";
  // 0 selects any free port.
  int port = 8000;
  std::optional<std::string> index;
  // Empty for none, which only a loopback address allows.
  std::string api_key;
  // How many requests may wait, in each of the two queues.
  int queue = 128;
  double timeout_seconds = 30;
  ReaderOptions reader;
};

// Returns once SIGTERM or SIGINT has arrived, and the requests in progress are answered.
void serve(const Settings& settings);

}  // namespace quoth::server
