#include "base/html.h"

#include <fmt/format.h>

#include "base/files.h"

namespace quoth {
namespace {

// Also identifies the pages of earlier releases, so it must not change.
constexpr std::string_view kPreamble = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
)";

}  // namespace

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (!std::string_view("&<>\"'").contains(byte)) {
      escaped += byte;
    } else {
      escaped += fmt::format("&#{};", int{byte});
    }
  }
  return escaped;
}

std::string render_html_page(std::string_view title, std::string_view style,
                             std::string_view body) {
  return fmt::format(R"({3}<title>{0}</title>
<style>
:root{{color-scheme:light dark}}
body{{font:16px/1.5 system-ui,sans-serif;max-width:68rem;margin:2rem auto;padding:0 1rem}}
h1{{font-size:1.5rem;overflow-wrap:anywhere}}h2{{font-size:1.1rem}}
.panels{{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(26rem,100%),1fr));gap:0 3rem}}
{1}</style>
<h1>{0}</h1>
{2}</html>
)",
                     escape_html(title), style, body, kPreamble);
}

bool is_own_html_page(const std::filesystem::path& file) {
  return read_file_prefix(file, kPreamble.size()) == kPreamble;
}

}  // namespace quoth
