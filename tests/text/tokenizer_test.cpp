#include "text/tokenizer.h"

#include <rapidcheck.h>

#include "support.h"
#include "text/segments.h"
#include "text/utf8.h"

namespace quoth {
namespace {

std::string join_tokens(std::string_view text) {
  std::string joined;
  for (const ByteRange token : tokenize(text))
    joined.append(joined.empty() ? "" : "|").append(token.in(text));
  return joined;
}

TEST(Tokenizer, SplitsWordsFromPunctuation) {
  EXPECT_EQ(join_tokens("Zoë's U.S. trip (worst-case) cost $1,250.50, didn't it?"),
            "Zoë|'s|U.S.|trip|(|worst|-|case|)|cost|$|1,250.50|,|didn't|it|?");
}

TEST(Tokenizer, KeepsGraphemeClustersWhole) {
  EXPECT_EQ(join_tokens("Zoe\u0308 👩\u200d🚀🇳🇿"), "Zoe\u0308|👩\u200d🚀|🇳🇿");
}

TEST(Tokenizer, SplitsScriptsThatHaveNoSpaces) {
  EXPECT_EQ(join_tokens("東京です。"), "東|京|で|す|。");
}

TEST(Tokenizer, NormalizesEquivalentTokens) {
  EXPECT_EQ(normalize_token("Zoe\u0308"), "Zoë");
  EXPECT_EQ(normalize_token("of\u00adﬁce’s"), "office's");
}

TEST(Tokenizer, TokensAreOrderedGraphemesThatCoverTheText) {
  const auto pieces = rc::gen::container<std::vector<std::string>>(rc::gen::element<std::string>(
      "a", "S", "s", "7", ".", ",", "'", "’", " ", "\n", "é", "e\u0301", "🚀", "東", "-"));
  EXPECT_TRUE(rc::check([&] {
    std::string text;
    for (const std::string& piece : *pieces) text += piece;
    std::string kept;
    for (const ByteRange token : tokenize(text)) {
      check_utf8(token.in(text), "a token");
      RC_ASSERT(!token.in(text).empty() && !token.in(text).starts_with("\u0301"));
      kept += token.in(text);
    }
    std::erase_if(text, [](char byte) { return byte == ' ' || byte == '\n'; });
    RC_ASSERT(kept == text);
  }));
}

TEST(Segments, ParagraphsEndAtBlankLinesOfAnyKind) {
  const std::vector<std::string_view> expected = {"a\r\nb", "c", "d"};
  EXPECT_EQ(split_paragraphs(" a\r\nb\r\n \r\nc\r\rd\n"), expected);
}

TEST(Segments, AnAbbreviationDoesNotEndASentence) {
  const std::string_view text = "It rained. Dr. Okafor met J. Smith. They left.";
  EXPECT_EQ(find_enclosing_sentences(text, tokenize(text), 5, 5).in(text),
            "Dr. Okafor met J. Smith.");
}

TEST(Utf8, ReportsTheFirstInvalidByte) {
  for (const std::string_view invalid :
       {"ab\xff", "ab\xc3", "ab\xc0\x80", "ab\xed\xa0\x80", "ab\xf4\x90\x80\x80"}) {
    EXPECT_NE(capture_error([&] { check_utf8(invalid, "notes.txt"); }).find("byte 2"),
              std::string::npos);
  }
}

}  // namespace
}  // namespace quoth
