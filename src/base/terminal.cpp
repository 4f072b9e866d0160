#include "base/terminal.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>

namespace quoth {
namespace {

constexpr utf8proc_int32_t kInvalid = -1;

bool is_directional_mark(utf8proc_int32_t code_point) {
  return code_point == 0x061C || code_point == 0x200E || code_point == 0x200F;
}

bool is_control(utf8proc_int32_t code_point) {
  return code_point < 0x20 || (code_point >= 0x7F && code_point <= 0x9F) ||
         (code_point >= 0x2028 && code_point <= 0x202E) ||
         (code_point >= 0x2066 && code_point <= 0x2069) || is_directional_mark(code_point);
}

// `get_replacement` receives each control, and kInvalid for each invalid byte.
std::string replace_controls(std::string_view text, std::string_view allowed,
                             std::string (*get_replacement)(utf8proc_int32_t)) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    utf8proc_int32_t code_point = kInvalid;
    const auto size = std::max<utf8proc_ssize_t>(
        1, utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                            std::ssize(text), &code_point));
    if (is_control(code_point) && !allowed.contains(text.front())) {
      result += get_replacement(code_point);
    } else {
      result += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  return result;
}

std::string get_placeholder(utf8proc_int32_t code_point) {
  return is_directional_mark(code_point) ? "" : "\uFFFD";
}

}  // namespace

std::string sanitize_line(std::string_view text) {
  return replace_controls(text, "", get_placeholder);
}

std::string sanitize_text(std::string_view text) {
  return replace_controls(text, "\n\t", get_placeholder);
}

std::string escape_json_controls(std::string json) {
  if (std::ranges::all_of(json, [](unsigned char byte) { return byte < 0x7F; })) return json;
  return replace_controls(
      json, "\n", [](utf8proc_int32_t code_point) { return fmt::format("\\u{:04x}", code_point); });
}

}  // namespace quoth
