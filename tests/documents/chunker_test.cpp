#include "documents/chunker.h"

#include <gtest/gtest.h>

#include "base/random.h"
#include "quoth/error.h"
#include "text/segments.h"
#include "text/utf8.h"

namespace quoth {
namespace {

using Strings = std::vector<std::string>;

// Each passage as the reader sees it, with white space collapsed.
Strings render_passages(std::string text, std::string name) {
  const DocumentFile file = parse_document(std::move(text), std::move(name));
  Strings rendered;
  for (const Passage& passage : chunk_document(file.view())) {
    rendered.push_back(format_heading_prefix(*passage.headings) +
                       collapse_spaces(passage.range.in(file.text)));
  }
  return rendered;
}

// Sentences of five words.
std::string generate_sentences(int word_count) {
  std::string text;
  for (int i = 0; i < word_count / 5; ++i)
    text += i == 0 ? "The bus is late again." : " The bus is late again.";
  return text;
}

TEST(Chunker, PathHasTheTitleAndTheInnermostHeadings) {
  EXPECT_EQ(render_passages("# Benefits\nIntro.\n## Leave\n### Study\n#### Exams\nTwo days.\n"
                            "## Pay\nMonthly.",
                            "a.md"),
            (Strings{"Benefits. Intro.", "Benefits > Study > Exams. Two days.",
                     "Benefits > Pay. Monthly."}));
}

TEST(Chunker, FileNameIsTheDefaultTitle) {
  EXPECT_EQ(render_passages("Text.", "hr/new_parent-leave.txt"),
            Strings{"new parent leave. Text."});
  EXPECT_EQ(render_passages("Text.",
                            "a\xFF"
                            "b.txt"),
            Strings{"a b. Text."});
  EXPECT_EQ(render_passages("Text.", "-"), Strings{"Text."});
  EXPECT_EQ(render_passages("Text.", ""), Strings{"Text."});
}

TEST(Chunker, TitleComesFromFrontMatterOrThePage) {
  EXPECT_EQ(render_passages("---\ntitle: \"Leave\"\ndraft: false\n---\nText.", "a.md"),
            Strings{"Leave. Text."});
  EXPECT_EQ(render_passages("<title>Leave | Acme</title><h1>Leave</h1>Text.", "a.html"),
            Strings{"Leave. Text."});
}

TEST(Chunker, HeadingsThatMayHoldAnAnswerStayInAPassage) {
  EXPECT_EQ(render_passages("## Ana Ruiz\n## Bo Chen\n## Notes\nText.\n## Room 12", "a.md"),
            (Strings{"a. Ana Ruiz. Bo Chen.", "a > Notes. Text.", "a. Room 12."}));
  const std::string heading = "The office closes at noon on every Friday.";
  EXPECT_TRUE(
      render_passages("## " + heading + "\nText.", "a.md").at(0).ends_with(heading + " Text."));
  EXPECT_EQ(render_passages("<dl><dt>Fee<dd>Ten euros.</dl>", "a.html"),
            Strings{"a. Fee. Ten euros."});
}

TEST(Chunker, LongHeadingIsTruncatedOnlyInThePath) {
  const DocumentFile file = parse_document("## " + generate_sentences(100) + "\nText.", "a.md");
  const std::vector<Passage> passages = chunk_document(file.view());
  ASSERT_EQ(passages.size(), 1);
  EXPECT_LE(passages[0].headings->back().size(), 120);
  EXPECT_EQ(passages[0].range.in(file.text), file.text);
}

TEST(Chunker, ShortParagraphsMergeAndAListStaysWithItsLeadIn) {
  const std::string paragraph = generate_sentences(40);
  const std::string item = generate_sentences(50);
  EXPECT_EQ(render_passages(paragraph + "\n\n" + paragraph + "\n\nBring:\n\n- " + item + "\n- " +
                                item + "\n- " + item,
                            "a.md"),
            (Strings{"a. " + generate_sentences(80), "a. Bring: " + generate_sentences(150)}));
}

TEST(Chunker, TableRowIsNotSplit) {
  const std::string cell = generate_sentences(150);
  const Strings passages = render_passages("|A|B|\n|-|-|\n|" + cell + "|" + cell + "|", "a.md");
  EXPECT_EQ(passages.back(), "a. A: " + cell + "; B: " + cell);
}

TEST(Chunker, SingleParagraphIsWholeUpTo800Tokens) {
  EXPECT_EQ(render_passages(generate_sentences(665), "").size(), 1);
  const Strings passages = render_passages(generate_sentences(670), "");
  EXPECT_EQ(passages.size(), 5);
  for (const std::string& passage : passages)
    EXPECT_TRUE(passage.starts_with("The") && passage.ends_with('.'));
}

TEST(Chunker, FindsEvidentHeadingsInPlainText) {
  EXPECT_EQ(render_passages("Rules\n=====\nA.\n\nCHAPTER IV\n\nB.\n\n2.1 Late fees\n\nC.\n\n"
                            "Article 2\n\nD.",
                            ""),
            (Strings{"Rules. A.", "Rules > CHAPTER IV. B.",
                     "Rules > CHAPTER IV > 2.1 Late fees. C.", "Rules > Article 2. D."}));
  const std::string text =
      "3 Mill Lane\n\nJ. Smith\n\n1. Buy milk\n\n2. Call home\n\nSTOP!\n\nEnd.";
  EXPECT_EQ(render_passages(text, ""), Strings{collapse_spaces(text)});
}

TEST(Chunker, PassagesAreBoundedLosslessAndIndependentOfLineEndings) {
  const Strings pieces = {"word ", "End. ", "日本語", "a,b", "\n", "\n\n", "x", "   ", "é; "};
  Random random(1);
  for (int trial = 0; trial < 40; ++trial) {
    std::string text = "start.\n\n";
    for (int run = 0; run < 30; ++run) {
      const std::string& piece = pieces[random.draw_index(pieces.size())];
      for (auto count = random.draw_index(300); count > 0; --count) text += piece;
    }
    std::string joined;
    const Strings passages = render_passages(text, "");
    for (const std::string& passage : passages) {
      ASSERT_FALSE(passage.empty());
      ASSERT_LE(count_words(passage), 220);
      joined += passage;
    }
    std::string crlf_text;
    for (const char byte : text) crlf_text += byte == '\n' ? "\r\n" : std::string(1, byte);
    ASSERT_EQ(render_passages(crlf_text, ""), passages);
    std::erase(joined, ' ');
    std::erase_if(text, [](char byte) { return byte == ' ' || byte == '\n'; });
    ASSERT_EQ(joined, text);
  }
}

TEST(Chunker, RejectsBlocksOutsideTheText) {
  const std::vector<Block> blocks = {{.begin = 0, .end = 9}};
  EXPECT_THROW(chunk_document({.text = "Text.", .source = "", .blocks = blocks}), UsageError);
}

TEST(Segments, CitationMarkDoesNotHideTheEndOfASentence) {
  for (const std::string_view sentence :
       {"It opened in 1932 [3].", "It opened.[3][12]", "It opened.^3", "It was a_."}) {
    const std::string text = std::string(sentence) + " It closed.";
    const std::vector<ByteRange> tokens = tokenize(text);
    EXPECT_EQ(find_enclosing_sentences(text, tokens, 0, 0).in(text), sentence);
  }
}

}  // namespace
}  // namespace quoth
