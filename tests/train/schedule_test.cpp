#include "train/schedule.h"

#include "support.h"

namespace quoth {
namespace {

Recipe make_ten_step_recipe() {
  Recipe recipe;
  recipe.epochs = 10;
  recipe.batch = 10;
  return recipe;
}

TEST(Schedule, EndsAtTheFirstLimit) {
  const auto progress = [](RunLength length, RunPosition position) {
    return Schedule(make_ten_step_recipe(), length, 100, 0).get_progress(position);
  };
  EXPECT_DOUBLE_EQ(progress({}, {50, 1e6}), 0.5);
  EXPECT_DOUBLE_EQ(progress({{}, 500, {}}, {50, 1}), 0.1);
  EXPECT_DOUBLE_EQ(progress({5, 500, {}}, {50, 1}), 1);
  EXPECT_GT(progress({{}, {}, 10}, {50, 590}), 1);
  EXPECT_LT(progress({{}, {}, 10}, {50, 550}), 1);
}

TEST(Schedule, WarmsUpHoldsAndCoolsDown) {
  Recipe recipe = make_ten_step_recipe();
  recipe.warm_up = 0.1;
  recipe.cool_down = 0.5;
  const Schedule schedule(recipe, {}, 100, 0);
  EXPECT_NEAR(schedule.get_rate_factor({0}), 0.1, 1e-9);
  EXPECT_NEAR(schedule.get_rate_factor({30}), 1, 1e-9);
  EXPECT_NEAR(schedule.get_rate_factor({90}), 0.2, 1e-9);
}

TEST(Schedule, DecaysEveryThreeEpochs) {
  Recipe recipe = make_ten_step_recipe();
  recipe.rate_factor_every_3_epochs = 0.9;
  EXPECT_NEAR(Schedule(recipe, {}, 100, 0).get_rate_factor({61}), 0.81, 1e-9);
}

TEST(Schedule, RemainingTimeAccountsForTokenGrowth) {
  Recipe recipe = make_ten_step_recipe();
  recipe.short_share = 0.75;
  // 75 steps of one second, and then 25 of three.
  const Schedule schedule(recipe, {}, 100, 0);
  EXPECT_NEAR(schedule.estimate_remaining_seconds({10, 10}, 3), 140, 1e-9);
  EXPECT_NEAR(schedule.estimate_remaining_seconds({80, 90}, 3), 60, 1e-9);
  EXPECT_NEAR(Schedule(recipe, {{}, {}, 1}, 100, 0).estimate_remaining_seconds({10, 10}, 3), 50,
              1e-9);
}

}  // namespace
}  // namespace quoth
