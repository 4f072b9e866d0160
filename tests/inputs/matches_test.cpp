#include "support.h"

namespace quoth {
namespace {

TEST(Matches, SeeThroughHyphensEndingsAndNearSynonyms) {
  const Encoder& encoder = get_bundled_encoder();
  constexpr std::string_view kPassage = "Worst-case cities bought 1987";
  const auto passage = encoder.encode_passage(kPassage, encoder.split(kPassage), 0, 6);
  const auto question = encoder.encode_question("no worst case city purchased 1988");
  const Batch batch = encoder.make_batch(std::array{ExampleTokens{passage, question}});
  const auto of = [&](Feature side, std::size_t row) {
    return std::span(batch.features[side]).subspan(row * kMatchKinds, kMatchKinds);
  };
  for (const std::size_t row : {1, 3})
    EXPECT_TRUE(
        all_near(of(Feature::passage_matches, row), std::array{1.0F, 1.0F, 1.0F, 1.0F}, 1e-5));
  EXPECT_TRUE(all_near(of(Feature::passage_matches, 4).first(2), std::array{0.0F, 1.0F}, 0));
  EXPECT_GT(of(Feature::passage_matches, 5)[3], 0.7);
  EXPECT_EQ(of(Feature::passage_matches, 6)[1], 0);
  EXPECT_EQ(of(Feature::question_matches, 0)[1], 0);
  EXPECT_EQ(of(Feature::question_matches, 1)[0], 1);
}

}  // namespace
}  // namespace quoth
