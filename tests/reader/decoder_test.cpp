#include "reader/decoder.h"

#include <rapidcheck.h>

#include "support.h"

namespace quoth {
namespace {

TEST(Windows, OwnEveryTokenOnceAndOverlapAsAsked) {
  EXPECT_TRUE(rc::check([] {
    const auto size = *rc::gen::inRange<std::size_t>(2, 50);
    const auto overlap = *rc::gen::inRange<std::size_t>(0, size);
    const auto tokens = *rc::gen::inRange<std::size_t>(1, 500);
    Window previous{0, overlap, 0, 0};
    for (const Window& window : split_into_windows(tokens, size, overlap)) {
      RC_ASSERT(window.end - window.begin <= size);
      RC_ASSERT(window.begin + overlap == previous.end);
      RC_ASSERT(window.owned_begin == previous.owned_end);
      RC_ASSERT(window.begin <= window.owned_begin && window.owned_end <= window.end);
      previous = window;
    }
    RC_ASSERT(previous.owned_end == tokens && previous.end == tokens);
  }));
}

TEST(Decoder, FindsTheBestSpanThatIsInOrderAndShortEnough) {
  const std::array<float, 6> starts = {0, 5, 0, 0, 0, 6};
  const std::array<float, 6> ends = {0, 0, 4, 0, 9, 1};
  const auto best = [&](std::size_t longest) {
    const TokenSpan span = decode_window(starts, ends, {10, 15, 10, 15}, {1, longest}).at(0);
    return std::array{span.first, span.last};
  };
  EXPECT_EQ(best(4), (std::array<std::size_t, 2>{10, 13}));
  EXPECT_EQ(best(2), (std::array<std::size_t, 2>{10, 11}));
}

TEST(Decoder, GivesProbabilities) {
  const std::array<float, 2> logits = {0, std::log(3.0F)};
  const TokenSpan span = decode_window(logits, logits, {0, 1, 0, 1}, {1, 30}).at(0);
  EXPECT_NEAR(std::exp(span.log_span), 9.0 / 16, 1e-6);
  EXPECT_NEAR(std::exp(span.log_null), 1.0 / 16, 1e-6);
}

TEST(Decoder, SpansComeBestFirstAndNeverOverlap) {
  const std::vector<TokenSpan> spans =
      decode_window(noise(41, 1, 5), noise(41, 2, 5), {0, 40, 0, 40}, {50, 6});
  EXPECT_TRUE(std::ranges::is_sorted(spans, std::greater(), &TokenSpan::log_span));
  std::vector<int> uses(40);
  for (const TokenSpan& span : spans) {
    for (std::size_t i = span.first; i <= span.last; ++i) ++uses[i];
  }
  EXPECT_EQ(uses, std::vector<int>(40, 1));
}

TEST(Decoder, RefusesLogitsThatAreNotFinite) {
  const std::array<float, 2> logits = {0, std::numeric_limits<float>::quiet_NaN()};
  EXPECT_THROW(decode_window(logits, logits, {0, 1, 0, 1}, {1, 30}), Error);
}

}  // namespace
}  // namespace quoth
