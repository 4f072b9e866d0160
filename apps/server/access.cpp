#include "server/access.h"

#include <arpa/inet.h>
#include <strings.h>

#include "server/http_error.h"

namespace quoth::server {
namespace {

std::string remove_port(const std::string& host) {
  return host.starts_with('[') ? host.substr(1, host.find(']') - 1)
                               : host.substr(0, host.find(':'));
}

}  // namespace

bool is_loopback(const std::string& host) {
  in_addr address{};
  if (::inet_pton(AF_INET, host.c_str(), &address) == 1) return ntohl(address.s_addr) >> 24U == 127;
  return host == "::1" || ::strcasecmp(host.c_str(), "localhost") == 0;
}

void check_origin(const Credentials& request, bool on_loopback) {
  if (!on_loopback) return;
  // With DNS rebinding, another site's host name resolves to this machine.
  if (!is_loopback(remove_port(request.host)))
    throw HttpError(403, "the Host header must name localhost or a loopback address");
  if (!request.origin.empty() && request.origin != "http://" + request.host)
    throw HttpError(403, "pages from other origins may not call this server");
}

void check_key(const Credentials& request, std::string_view key) {
  if (key.empty()) return;
  constexpr std::string_view kScheme = "Bearer ";
  std::string_view supplied = request.authorization;
  supplied.remove_prefix(
      ::strncasecmp(request.authorization.c_str(), kScheme.data(), kScheme.size()) == 0
          ? kScheme.size()
          : supplied.size());
  // A constant-time comparison.
  std::size_t difference = supplied.size() ^ key.size();
  for (std::size_t i = 0; i < supplied.size(); ++i)
    difference |= static_cast<unsigned char>(supplied[i] ^ key[i % key.size()]);
  if (difference != 0)
    throw HttpError(401, "give the server's API key, as \"Authorization: Bearer KEY\"");
}

}  // namespace quoth::server
