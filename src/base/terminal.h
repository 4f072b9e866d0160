// Keeps file names and document text from controlling a terminal or forging a line of output.
#pragma once

#include <string>
#include <string_view>

namespace quoth {

// Replaces invalid UTF-8, C0 and C1 controls, line separators and bidirectional overrides with
// U+FFFD. The directional marks, which ordinary right-to-left text contains, are dropped.
std::string sanitize_line(std::string_view text);
// The same, but keeps line feeds and tabs.
std::string sanitize_text(std::string_view text);

// Writes the controls that JSON allows unescaped as \uXXXX. `json` is valid UTF-8.
std::string escape_json_controls(std::string json);

}  // namespace quoth
