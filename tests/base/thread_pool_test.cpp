#include "base/thread_pool.h"

#include "base/fail.h"
#include "support.h"

namespace quoth {
namespace {

TEST(ThreadPool, RunsEachIterationOnceAlsoWhenNested) {
  ThreadPool pool(3);
  std::vector<std::atomic<int>> visits(100);
  for (int round = 0; round < 50; ++round) {
    pool.for_each(10, [&](std::size_t i) {
      pool.for_each(10, [&](std::size_t j) { ++visits[(10 * i) + j]; });
    });
  }
  EXPECT_EQ(std::ranges::count_if(visits, [](const auto& count) { return count == 50; }), 100);
}

TEST(ThreadPool, PropagatesExceptionAndRemainsUsable) {
  ThreadPool pool(2);
  EXPECT_EQ(capture_error([&] {
              pool.for_each(20, [](std::size_t i) {
                if (i == 7) fail("seven");
              });
            }),
            "seven");
  EXPECT_EQ(pool.count_idle_threads(), 2);
}

}  // namespace
}  // namespace quoth
