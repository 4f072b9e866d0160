#include "base/json.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/terminal.h"

namespace quoth {
namespace {

// Copying or printing a value recurses, so depth is refused before anything is built.
void check_nesting(std::string_view text, std::string_view name) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (byte == '"') {
      in_string = !in_string;
    } else if (in_string) {
      at += byte == '\\' ? 1 : 0;
    } else if (byte == ']' || byte == '}') {
      --depth;
    } else if ((byte == '[' || byte == '{') && ++depth > kMaxNesting) {
      fail("{}: JSON is nested more than {} deep; flatten it", name, kMaxNesting);
    }
  }
}

}  // namespace

std::string_view get_error_message(const Json::exception& error) {
  std::string_view message = error.what();
  message.remove_prefix(message.find("] ") + 2);
  return message.substr(0, message.find("; last read"));
}

Json parse_json(std::string_view text, std::string_view name) {
  check_nesting(text, name);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    fail("{} is not valid JSON: {}", name, get_error_message(error));
  }
}

Json read_json(const std::filesystem::path& path) {
  return parse_json(read_file(path, kMaxDocumentBytes), path.string());
}

std::string dump_json(const OrderedJson& value, int indent) {
  return escape_json_controls(
      value.dump(indent, ' ', false, OrderedJson::error_handler_t::replace));
}

}  // namespace quoth
