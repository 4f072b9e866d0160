#include "cli/output.h"

#include <cstdio>
#include <cstring>

#include "base/fail.h"
#include "base/terminal.h"
#include "text/utf8.h"

namespace quoth::cli {

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    fail("cannot write to standard output: {}", std::strerror(errno));
  }
}

void print_error(std::string_view message) {
  std::fprintf(stderr, "quoth: %s\n", sanitize_line(message).c_str());
}

std::string format_for_terminal(std::string_view text) {
  return sanitize_line(collapse_spaces(text));
}

std::string format_outline(const OrderedJson& details, int indent) {
  std::string text;
  for (const auto& [key, value] : details.items()) {
    text += fmt::format("{:{}}{}:", "", indent, format_for_terminal(key));
    if (value.is_object()) {
      text += '\n' + format_outline(value, indent + 2);
    } else if (value.is_number_float()) {
      text += fmt::format(" {:.4g}\n", value.get<double>());
    } else {
      text += fmt::format(
          " {}\n", sanitize_line(value.is_string() ? value.get<std::string>() : dump_json(value)));
    }
  }
  return text;
}

}  // namespace quoth::cli
