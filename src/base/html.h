// What Quoth's self-contained pages share.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace quoth {

// Safe between tags, and inside a quoted attribute.
std::string escape_html(std::string_view text);

// The page may run no script and fetch nothing. `title` is text; `style` and `body` are markup.
std::string render_html_page(std::string_view title, std::string_view style, std::string_view body);
// Whether `file` holds the output of render_html_page.
bool is_own_html_page(const std::filesystem::path& file);

}  // namespace quoth
