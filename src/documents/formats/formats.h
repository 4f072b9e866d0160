// The parser of each format. None opens a file or a URL that a document names. An error message
// gives the reason, and the caller adds the file name.
#pragma once

#include <string>
#include <string_view>

#include "base/deadline.h"
#include "base/fail.h"
#include "documents/formats/markup.h"
#include "documents/formats/text_builder.h"

namespace quoth {

struct ParseOptions {
  // The maximum count of threads or child processes; 0 is one for each core.
  int thread_count = 0;
  Deadline deadline = {};
};

bool has_html_signature(std::string_view text);
inline bool has_pdf_signature(std::string_view bytes) { return bytes.starts_with("%PDF-"); }
inline bool has_zip_signature(std::string_view bytes) { return bytes.starts_with("PK\x03\x04"); }

// Markdown and HTML take valid UTF-8.
void parse_markdown(std::string_view text, const ParseOptions& options, TextBuilder& output);
void parse_html(std::string_view text, const ParseOptions& options, TextBuilder& output);
// HTML inside another format, which starts at `output.line`.
void parse_html_fragment(std::string_view text, const ParseOptions& options, TextBuilder& output);
void parse_docx(std::string_view bytes, const ParseOptions& options, TextBuilder& output);
void parse_pdf(std::string_view bytes, const ParseOptions& options, TextBuilder& output);
// `layout` is the output of `pdftotext -bbox-layout`.
void parse_pdf_layout(const ByteSource& layout, TextBuilder& output);
// Removes terminal escape sequences and keeps every line break. Returns whether there were any.
bool remove_terminal_codes(std::string& text);

}  // namespace quoth
