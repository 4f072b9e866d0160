// Regular expressions over checked UTF-8, by PCRE2.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "text/tokenizer.h"

struct pcre2_real_code_8;  // NOLINT(readability-identifier-naming): PCRE2's.

namespace quoth::subwords {

// Safe to share between threads.
class Pattern {
 public:
  enum class Syntax : bool { expression, literal };

  explicit Pattern(std::string_view pattern, Syntax syntax = Syntax::expression);

  // Appends the matches inside `range` that are not empty.
  void find_all(std::string_view text, ByteRange range, std::vector<ByteRange>& matches) const;

 private:
  std::shared_ptr<pcre2_real_code_8> code_;
};

}  // namespace quoth::subwords
