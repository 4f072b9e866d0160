#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "documents/source_location.h"
#include "quoth/documents.h"
#include "quoth/error.h"

namespace quoth {
namespace {

// Enough repetitions of a line to span several segments.
constexpr int kLineCount = 20'000;

std::string repeat_numbered(std::string_view pattern) {
  std::string text;
  for (int i = 0; i < kLineCount; ++i) text += fmt::format(fmt::runtime(pattern), i);
  return text;
}

void expect_extraction(const std::string& markdown, const std::string& expected) {
  const DocumentFile file = parse_document(markdown + "\nThe end.", "a.md");
  EXPECT_TRUE(file.text == expected + "The end.") << markdown.substr(0, 40);
  EXPECT_EQ(LocationCursor(file.view()).advance_to(file.text.size() - 1).line,
            std::ranges::count(markdown, '\n') + 2);
}

TEST(Markdown, BlocksContinueAcrossSegments) {
  expect_extraction(repeat_numbered("- the item {}\n  that wraps\n"),
                    repeat_numbered("the item {} that wraps.\n") + "\n");
  expect_extraction(repeat_numbered("The *line\nnumber* {}.\n\n"),
                    repeat_numbered("The line number {}.\n\n"));
  expect_extraction("Intro:\n\n```\n" + repeat_numbered("# the *code* line {}\n\n") + "```\n",
                    "Intro:\n" + repeat_numbered("# the *code* line {}\n\n"));
  expect_extraction(
      "Intro:\n|Key|Value|\n|-|-|\n" + repeat_numbered("|the row {0}|{0}|\n"),
      "Intro:\nKey; Value.\n" + repeat_numbered("Key: the row {0}; Value: {0}.\n") + "\n");
}

TEST(Markdown, DefinitionsApplyAcrossSegments) {
  expect_extraction(
      repeat_numbered("See [page {}][Link][^n].\n\n") + "[link]: /a\n\n[^n]: A note.\n",
      repeat_numbered("See page {}[n].\n\n") + "[n]: A note.\n\n");
}

TEST(Parser, ThrowsTimeoutAfterTheDeadline) {
  const Deadline deadline = std::chrono::steady_clock::now() - std::chrono::seconds(1);
  for (const char* name : {"a.md", "a.html", "a.pdf"})
    EXPECT_THROW(parse_document("Text.", name, 1, deadline), Timeout) << name;
}

}  // namespace
}  // namespace quoth
