#include <fmt/format.h>

#include <set>

#include "support.h"
#include "train/data/sampler.h"

namespace quoth {
namespace {

constexpr std::string_view kContext = "Zoë threw one stone, and later on Mira caught one fish.";

Alignment align(const Answer& answer, std::string_view context = kContext) {
  return align_answer(answer, "How many fish?", context, tokenize(context));
}

TEST(Alignment, TakesOffsetsInCodePointsFromZero) {
  EXPECT_EQ(align({"Zoë", 0}).tokens, (TokenRange{0, 1}));
  EXPECT_EQ(align({"one", 46}).tokens, (TokenRange{10, 11}));
  EXPECT_EQ(align({"one", 46}).note, "");
}

TEST(Alignment, RepairsAnOffsetOnlyIfUnambiguous) {
  EXPECT_EQ(align({"one", 47}).tokens, (TokenRange{10, 11}));
  EXPECT_NE(align({"one", 47}).note, "");
  EXPECT_EQ(align({"Mira", 9999}).tokens, (TokenRange{8, 9}));
  EXPECT_EQ(align({"one", 28}).tokens, std::nullopt);
  EXPECT_EQ(align({"two", 10}).tokens, std::nullopt);
}

TEST(Alignment, WithoutOffsetSelectsByQuestionOverlap) {
  const std::string context = "one" + std::string(30, '.') + "one fish";
  EXPECT_EQ(align({"one"}, context).tokens, (TokenRange{31, 32}));
}

TEST(Alignment, ExpandsToTokenBoundaries) {
  EXPECT_EQ(align({"tone", 15}).tokens, (TokenRange{3, 4}));
  EXPECT_FALSE(align({"tone", 15}).on_token_boundaries);
}

// Question i is answered by the word "n<i>", somewhere in a passage of 600 or of 24 tokens.
Corpus make_numbered_corpus() {
  std::vector<Example> examples(40);
  for (std::size_t i = 0; i < examples.size(); ++i) {
    std::string context;
    const std::size_t sentences = i % 2 == 0 ? 150 : 6;
    for (std::size_t s = 0; s < sentences; ++s)
      context += s == 7 * i % sentences ? fmt::format("It is n{}. ", i) : "It is not. ";
    examples[i].question = fmt::format("n{} Which?", i);
    examples[i].context = std::make_shared<std::string>(context);
    examples[i].answers = {{{fmt::format("n{}", i)}}};
  }
  ThreadPool pool(1);
  return prepare_corpus(examples, get_bundled_encoder(), pool);
}

TEST(Sampler, EpochContainsEachAnswerOnceAndNegativesContainNone) {
  const Corpus corpus = make_numbered_corpus();
  Recipe recipe;
  recipe.negatives = 0.5;
  recipe.short_share = 0.5;
  recipe.short_tokens = 12;
  recipe.kept_whole = 0;
  Sampler sampler(corpus, recipe, 1);
  ASSERT_EQ(sampler.get_epoch_size(), 60);
  for (const auto& [progress, max_tokens] : {std::pair{0.0, 12U}, {0.9, kTrainingWindow}}) {
    std::multiset<std::uint32_t> answered;
    for (std::uint64_t position = 60; position < 120; ++position) {
      const TrainingExample example = sampler.draw(position, progress);
      const std::uint32_t key = example.question[0].match_key;
      const auto found = std::ranges::find(example.passage, key, &EncodedToken::match_key);
      EXPECT_EQ(example.start,
                found == example.passage.end() ? 0 : found - example.passage.begin() + 1);
      EXPECT_EQ(example.end, example.start);
      EXPECT_LE(example.passage.size(), max_tokens);
      if (example.start > 0) answered.insert(key);
    }
    EXPECT_EQ(answered.size(), 40);
    EXPECT_EQ(std::set(answered.begin(), answered.end()).size(), 40);
  }
}

TEST(Sampler, TokenGrowthIsRatioOfFullToShortenedLength) {
  const Corpus corpus = make_numbered_corpus();
  Recipe recipe;
  recipe.short_tokens = 12;
  recipe.kept_whole = 0;
  EXPECT_EQ(Sampler(corpus, recipe, 1).estimate_token_growth(), 1);
  recipe.short_share = 0.5;
  const double full_length = (kTrainingWindow + 24) / 2.0;
  EXPECT_NEAR(Sampler(corpus, recipe, 1).estimate_token_growth(), (full_length + 3) / (12 + 3), 1);
}

}  // namespace
}  // namespace quoth
