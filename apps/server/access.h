// Access control.
#pragma once

#include <string>
#include <string_view>

namespace quoth::server {

// A name or an address, without a port.
bool is_loopback(const std::string& host);

struct Credentials {
  std::string host;
  std::string origin;
  std::string authorization;
};

// Throws HttpError for a cross-origin request, or one that DNS rebinding could have caused.
void check_origin(const Credentials& request, bool on_loopback);
// Throws HttpError unless the key is empty or the request has it.
void check_key(const Credentials& request, std::string_view key);

}  // namespace quoth::server
