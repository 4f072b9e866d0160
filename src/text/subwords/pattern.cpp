#include "text/subwords/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/fail.h"

namespace quoth::subwords {

Pattern::Pattern(std::string_view pattern, Syntax syntax) {
  int error = 0;
  std::size_t error_offset = 0;
  code_ = {pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(),
                         PCRE2_UTF | (syntax == Syntax::literal ? PCRE2_LITERAL : PCRE2_UCP),
                         &error, &error_offset, nullptr),
           pcre2_code_free};
  if (!code_) fail("the pattern \"{}\" is not supported", pattern);
  pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE);
}

void Pattern::find_all(std::string_view text, ByteRange range,
                       std::vector<ByteRange>& matches) const {
  thread_local const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> kMatch(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  const std::size_t* bounds = pcre2_get_ovector_pointer(kMatch.get());
  text = range.in(text);
  for (std::size_t offset = 0; offset < text.size(); offset = bounds[1]) {
    const int status =
        pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), offset,
                    PCRE2_NO_UTF_CHECK | PCRE2_NOTEMPTY, kMatch.get(), nullptr);
    if (status == PCRE2_ERROR_NOMATCH) return;
    if (status < 0)
      fail("a pattern of the model's tokenizer is past PCRE2's match limit on this text");
    matches.push_back({static_cast<std::uint32_t>(range.begin + bounds[0]),
                       static_cast<std::uint32_t>(range.begin + bounds[1])});
  }
}

}  // namespace quoth::subwords
