// The table of formats, and parse_document, which selects one.
#include <algorithm>
#include <array>

#include "base/limits.h"
#include "documents/formats/formats.h"
#include "quoth/documents.h"
#include "text/utf8.h"

namespace quoth {
namespace {

struct Format {
  std::string_view name;
  // In lower case.
  std::array<std::string_view, 3> extensions;
  // Detects the format from its content. Null if only the extension identifies it.
  bool (*has_signature)(std::string_view bytes);
  // A text format's parser receives valid UTF-8 with no byte-order mark.
  bool is_text;
  void (*parse)(std::string_view bytes, const ParseOptions& options, TextBuilder& output);
};

constexpr auto kFormats = std::to_array<Format>({
    {"Markdown", {".md", ".markdown"}, nullptr, true, parse_markdown},
    {"HTML", {".html", ".htm", ".xhtml"}, has_html_signature, true, parse_html},
    {"PDF", {".pdf"}, has_pdf_signature, false, parse_pdf},
    {"DOCX", {".docx"}, has_zip_signature, false, parse_docx},
});

// `name` can hold any bytes.
bool has_extension(std::string_view name, std::string_view extension) {
  return !extension.empty() && name.size() >= extension.size() &&
         equals_ignoring_case(name.substr(name.size() - extension.size()), extension);
}

std::string_view remove_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\uFEFF") ? 3 : 0);
}

// Null for plain text. A binary signature overrides the extension, which overrides a text one.
const Format* detect_format(std::string_view bytes, std::string_view name) {
  const auto find_format = [](const auto& predicate) {
    const auto format = std::ranges::find_if(kFormats, predicate);
    return format != kFormats.end() ? &*format : nullptr;
  };
  const Format* by_signature = find_format([&](const Format& format) {
    return format.has_signature != nullptr && format.has_signature(remove_byte_order_mark(bytes));
  });
  if (by_signature != nullptr && !by_signature->is_text) return by_signature;
  if (bytes.empty() || has_extension(name, ".txt")) return nullptr;
  const Format* by_extension = find_format([&](const Format& format) {
    return std::ranges::any_of(format.extensions, std::bind_front(has_extension, name));
  });
  return by_extension != nullptr ? by_extension : by_signature;
}

void check_text(std::string_view bytes, std::string_view name) {
  // check_utf8 has the more useful message for UTF-16.
  const bool may_be_utf16 =
      bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") || has_extension(name, ".txt");
  const bool is_binary = bytes.substr(0, 1024).contains(std::string_view("\0\0", 2));
  if (bytes.starts_with("{\\rtf") || (is_binary && !may_be_utf16)) {
    std::string names = "text";
    for (const Format& format : kFormats)
      names.append(&format == &kFormats.back() ? " or " : ", ").append(format.name);
    fail("{} is not a kind of file that Quoth reads; save it as {}", name, names);
  }
  check_utf8(bytes, name);
}

}  // namespace

DocumentFile parse_document(std::string bytes, std::string name, int threads,
                            const Deadline& deadline) {
  check_document_size(bytes.size(), name);
  const std::string_view display_name = name == "-" ? "standard input" : std::string_view(name);
  if (bytes.starts_with("\xD0\xCF\x11\xE0"))
    fail("{} is encrypted, or in an old Office format; save it as DOCX, without a password",
         display_name);
  const Format* format = detect_format(bytes, name);
  const bool is_text = format == nullptr || format->is_text;
  if (is_text) check_text(bytes, display_name);
  const bool had_terminal_codes = is_text && remove_terminal_codes(bytes);
  if (format == nullptr) {
    if (!had_terminal_codes) return {std::move(name), std::move(bytes)};
    return {std::move(name), std::move(bytes), {{.byte = 0, .line = 1, .page = 0}}};
  }
  try {
    TextBuilder builder;
    format->parse(remove_byte_order_mark(bytes), {threads, deadline}, builder);
    DocumentFile file = builder.finish();
    file.source = std::move(name);
    return file;
  } catch (const Timeout&) {
    throw;
  } catch (const Error& error) {
    fail("cannot read {}: {}", name, error.what());
  }
}

}  // namespace quoth
