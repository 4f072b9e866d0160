// Decides whether a hyphen at the end of a line is part of the word.
#pragma once

#include <span>
#include <unordered_set>

#include "documents/formats/pdf_page.h"

namespace quoth {

bool ends_with_hyphen(std::string_view line);

// The document's own vocabulary distinguishes "well-known" from "exam-ple".
class Dehyphenator {
 public:
  explicit Dehyphenator(std::span<const PdfPage> pages);

  // `line` as it precedes `next_line`: with a space added, a hyphen removed, or unchanged.
  [[nodiscard]] std::string format_line(std::string_view line, std::string_view next_line) const;

 private:
  [[nodiscard]] bool keeps_hyphen(std::string_view line, std::string_view next_line) const;

  std::unordered_set<std::string> words_;
};

}  // namespace quoth
