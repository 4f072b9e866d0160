#include "store/hub_environment.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "base/files.h"
#include "text/utf8.h"

namespace quoth::hub_environment {
namespace {

namespace fs = std::filesystem;

std::string get_variable(const char* name, const std::string& default_value = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != 0 ? value : default_value;
}

bool is_true(const char* name) {
  const std::string value = to_lower(get_variable(name));
  return value == "1" || value == "true" || value == "yes" || value == "on";
}

// As Python's expanduser and expandvars do: a leading "~", and $NAME or ${NAME} if it is set.
fs::path expand_path(std::string path) {
  if (path == "~" || path.starts_with("~/")) path.replace(0, 1, get_variable("HOME", "."));
  for (std::size_t start = 0; (start = path.find('$', start)) != std::string::npos;) {
    const bool has_braces = path[start + 1] == '{';
    const std::size_t name_start = start + (has_braces ? 2 : 1);
    std::size_t end = name_start;
    while (std::isalnum(static_cast<unsigned char>(path[end])) != 0 || path[end] == '_') ++end;
    const char* value = std::getenv(path.substr(name_start, end - name_start).c_str());
    if (value == nullptr || (has_braces && path[end++] != '}')) {
      ++start;
      continue;
    }
    path.replace(start, end - start, value);
    start += std::string_view(value).size();
  }
  return path;
}

std::string get_home() {
  return get_variable("HF_HOME", get_variable("XDG_CACHE_HOME", "~/.cache") + "/huggingface");
}

}  // namespace

fs::path get_cache_directory() {
  return expand_path(
      get_variable("HF_HUB_CACHE", get_variable("HUGGINGFACE_HUB_CACHE", get_home() + "/hub")));
}

std::string get_endpoint() {
  std::string endpoint = get_variable("HF_ENDPOINT", "https://huggingface.co");
  while (endpoint.ends_with('/')) endpoint.pop_back();
  return endpoint;
}

std::string get_token() {
  if (is_true("HF_HUB_DISABLE_IMPLICIT_TOKEN")) return {};
  std::string token = get_variable("HF_TOKEN", get_variable("HUGGING_FACE_HUB_TOKEN"));
  const fs::path file = expand_path(get_variable("HF_TOKEN_PATH", get_home() + "/token"));
  if (trim(token).empty() && fs::exists(file)) token = read_file(file, 1 << 20);
  std::erase_if(token, [](char character) { return character == '\r' || character == '\n'; });
  return std::string(trim(token));
}

const char* get_offline_variable() {
  const char* name =
      get_variable("HF_HUB_OFFLINE").empty() ? "TRANSFORMERS_OFFLINE" : "HF_HUB_OFFLINE";
  return is_true(name) ? name : nullptr;
}

}  // namespace quoth::hub_environment
