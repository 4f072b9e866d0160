#include "quoth/reader.h"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <future>

#include "pipeline/result_json.h"
#include "support.h"
#include "text/utf8.h"

namespace quoth {
namespace {

constexpr std::string_view kPassage = "Mira Okafor founded Lumen in 1987.";
constexpr std::string_view kQuestion = "Who founded Lumen?";

const Reader& reader() {
  static const Reader kReader;
  return kReader;
}

TEST(Reader, CanBeSharedBetweenThreads) {
  const Result right = reader().ask(kQuestion, kPassage);
  ASSERT_EQ(right.answer, "Mira Okafor");
  std::vector<std::future<Result>> asked(16);
  for (auto& one : asked)
    one = std::async(std::launch::async, [] { return reader().ask(kQuestion, kPassage); });
  for (auto& one : asked) EXPECT_EQ(one.get().score, right.score);
}

TEST(Reader, ABadQueryDoesNotStopTheOthers) {
  const std::array<Document, 1> good = {{{kPassage, "good"}}};
  const std::array<Document, 1> bad = {{{"caf\xe9", "bad"}}};
  const std::vector<Reply> replies =
      reader().ask_many(std::array<Query, 3>{{{" ", good}, {kQuestion, bad}, {kQuestion, good}}});
  EXPECT_TRUE(replies[0].error && replies[1].error);
  EXPECT_EQ(replies[2].result.answer, "Mira Okafor");
}

TEST(Reader, OffsetsSliceOutTheAnswerWhateverTheTextAndItsCompany) {
  constexpr auto kPieces = std::to_array<std::string_view>(
      {"Lumen", "founded", "Zoe\u0308", "🚀", "👩\u200d🔬", "東京", "1,250.5", "'s", "U.S.", "-",
       ".", "\u00ad", " ", " ", " ", "\u00a0", "\n", "\r\n\r\n", "\ufeff"});
  const AskOptions options{.top_k = 3, .window = 24, .overlap = 6};
  Random random(1);
  std::vector<std::string> texts(60);
  std::vector<Document> documents(texts.size());
  std::vector<Query> queries;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    for (std::size_t count = 3 * i; count > 0; --count)
      texts[i] += kPieces.at(random.draw_index(kPieces.size()));
    documents[i].text = texts[i] += " Mira";
    queries.push_back({kQuestion, {&documents[i], 1}});
  }
  const std::vector<Reply> together = reader().ask_many(queries, options);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const std::string_view text = texts[i];
    const Result alone = reader().ask(kQuestion, text, options);
    ASSERT_FALSE(alone.candidates.empty());
    EXPECT_EQ(serialize_result(together[i].result), serialize_result(alone));
    for (const Span& span : alone.candidates) {
      EXPECT_EQ(text.substr(span.byte_start, span.byte_end - span.byte_start), span.answer);
      EXPECT_EQ(count_code_points(text.substr(0, span.byte_start)), span.start);
      EXPECT_EQ(count_code_points(text.substr(0, span.byte_end)), span.end);
    }
  }
}

TEST(Reader, MemoryLevelsOffOver100000VariedRequests) {
  const auto resident_megabytes = [] {
    double size = 0;
    double pages = 0;
    std::ifstream("/proc/self/statm") >> size >> pages;
    return pages * ::getpagesize() / 1e6;
  };
  double early = 0;
  for (int request = 0; request < 100'000; ++request) {
    if (request == 10'000) early = resident_megabytes();
    const std::string context = fmt::format(
        "w{}{}", request, std::string(request % 500 == 0 ? request % 211 : request % 2, '!'));
    ASSERT_EQ(reader().ask(fmt::format("q{}", request), context).candidates.size(), 1);
  }
  ASSERT_GT(early, 0);
  EXPECT_LT(resident_megabytes(), early + 3);
}

}  // namespace
}  // namespace quoth
