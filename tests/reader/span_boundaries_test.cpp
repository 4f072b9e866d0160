#include "reader/span_boundaries.h"

#include "support.h"

namespace quoth {
namespace {

std::string_view adjust_span(std::string_view text, std::string_view decoded,
                             BoundaryOptions options = {30}) {
  const std::vector<ByteRange> words = tokenize(text);
  const std::size_t begin = text.find(decoded);
  const auto find_word = [&](std::size_t byte) -> std::size_t {
    return std::ranges::upper_bound(words, byte, {}, &ByteRange::end) - words.begin();
  };
  const WordSpan span = adjust_boundaries(
      text, words, {find_word(begin), find_word(begin + decoded.size() - 1)}, options);
  return ByteRange{words[span.first].begin, words[span.last].end}.in(text);
}

TEST(SpanBoundaries, BalancesBracketsAndQuotes) {
  EXPECT_EQ(adjust_span("It takes ten (10) days.", "ten (10"), "ten (10)");
  EXPECT_EQ(adjust_span("It takes ten (10) days.", "10) days"), "(10) days");
  EXPECT_EQ(adjust_span("It takes ten (10) days.", "(10"), "10");
  EXPECT_EQ(adjust_span("Call mean(x) for it.", "mean("), "mean(x)");
  EXPECT_EQ(adjust_span("Press \"Save now\" first.", "Press \"Save"), "Press \"Save now\"");
  EXPECT_EQ(adjust_span("a) Sign the form.", "a) Sign the form"), "Sign the form");
  EXPECT_EQ(adjust_span("Use a 27\" screen.", "a 27\" screen"), "a 27\" screen");
  EXPECT_EQ(adjust_span("The main hall (a very long way off) is shut.", "main hall (a", {4}),
            "main hall");
}

TEST(SpanBoundaries, CompletesAddresses) {
  EXPECT_EQ(adjust_span("See (https://example.net/a-b?c=1).", "example.net/a", {3}),
            "https://example.net/a-b?c=1");
  EXPECT_EQ(adjust_span("Write to help.desk@example.net, or call.", "desk@example"),
            "help.desk@example.net");
  EXPECT_EQ(adjust_span("It is a well-known and/or old fact.", "known and"), "known and");
}

TEST(SpanBoundaries, ExtendsBarePunctuationToItsClause) {
  EXPECT_EQ(adjust_span("In scripts, comments start with # here. Done.", "#"),
            "comments start with # here");
}

TEST(SpanBoundaries, ExtendsOneWordToTheDecidingClause) {
  constexpr std::string_view kText = "Whatever their size, dogs are not allowed inside. Cats are.";
  EXPECT_EQ(adjust_span(kText, "not", {30, true}), "dogs are not allowed inside");
  EXPECT_EQ(adjust_span(kText, "not", {30, false}), "not");
  for (const char* question : {"Can I bring a dog?", "why is it shut", "How do I pay?"})
    EXPECT_TRUE(expects_clause(question)) << question;
  for (const char* question : {"How many dogs?", "Is it red or blue?", "Who is it?", "Is"})
    EXPECT_FALSE(expects_clause(question)) << question;
}

TEST(SpanBoundaries, RandomSpansStayWithinLimitsAndHoldBalancedBrackets) {
  constexpr auto kPieces = std::to_array<std::string_view>(
      {"(", ")", "[", "]", "\"", ",", ".", " ", " ", " word", " Word", "•", " 12"});
  Random random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text = "start";
    for (std::size_t count = random.draw_index(30); count > 0; --count)
      text += kPieces.at(random.draw_index(kPieces.size()));
    const std::vector<ByteRange> words = tokenize(text);
    const std::size_t first = random.draw_index(words.size());
    const std::size_t last = std::min(first + random.draw_index(8), words.size() - 1);
    const WordSpan span = adjust_boundaries(text, words, {first, last}, {12, trial % 2 == 0});
    ASSERT_TRUE(span.first <= span.last && span.last < words.size() && span.size() <= 12) << text;
    const std::string_view answer =
        ByteRange{words[span.first].begin, words[span.last].end}.in(text);
    if (span.size() == 1) continue;
    EXPECT_EQ(std::ranges::count(answer, '('), std::ranges::count(answer, ')')) << text;
    EXPECT_EQ(std::ranges::count(answer, '['), std::ranges::count(answer, ']')) << text;
  }
}

}  // namespace
}  // namespace quoth
