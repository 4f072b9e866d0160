#include "train/data/training_data.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "support.h"
#include "train/data/sampler.h"

namespace quoth {
namespace {

// Question i has the context and answer numbered i % context_count.
void add_file(TrainingData& data, double weight, std::size_t question_count,
              std::size_t context_count) {
  for (std::size_t i = 0; i < question_count; ++i) {
    Example& example = data.examples.emplace_back();
    example.id = std::to_string(data.files.size());
    example.question = "Which?";
    example.context = std::make_shared<std::string>(fmt::format("It is n{}.", i % context_count));
    example.answers = {{{fmt::format("n{}", i % context_count)}}};
  }
  data.files.push_back({"file", weight, question_count});
}

TEST(Sampler, DrawsEachQuestionInProportionToItsFileWeight) {
  TrainingData data;
  for (const double weight : {2.0, 0.25, 1.5}) add_file(data, weight, 8, 8);
  ThreadPool pool(1);
  const Corpus corpus = prepare_corpus(data.examples, data.files, get_bundled_encoder(), pool);
  Sampler sampler(corpus, Recipe(), 1);
  ASSERT_EQ(sampler.get_epoch_size(), 30);
  std::map<const EncodedToken*, int> draw_counts;
  for (std::uint64_t position = 0; position < 4 * sampler.get_epoch_size(); ++position)
    ++draw_counts[sampler.draw(position, 1).question.data()];
  for (std::size_t i = 0; i < corpus.questions.size(); ++i)
    EXPECT_EQ(draw_counts[corpus.questions[i].tokens.data()], 4 * data.files[i / 8].weight) << i;
}

TEST(DevSplit, SharesNoContextWithTrainingAndEmptiesNoFile) {
  TrainingData data;
  add_file(data, 1, 2000, 1000);
  add_file(data, 1, 500, 500);
  TrainingData copy = data;
  // A third file, whose only context would be held out.
  const Example held_out = split_off_dev(copy).at(0);
  data.examples.push_back(held_out);
  data.examples.back().id = "2";
  data.files.push_back({"file", 1, 1});

  const std::vector<Example> dev = split_off_dev(data);
  EXPECT_NEAR(dev.size(), 125, 50);
  EXPECT_EQ(dev.size() + data.examples.size(), 2501);
  EXPECT_EQ(data.files[2].example_count, 1);
  std::set<std::string> dev_contexts;
  for (const Example& example : dev) dev_contexts.insert(*example.context);
  for (const Example& example : data.examples)
    EXPECT_FALSE(dev_contexts.contains(*example.context));
  for (std::size_t i = 0; i < data.files.size(); ++i) {
    EXPECT_EQ(std::ranges::count(data.examples, std::to_string(i), &Example::id),
              data.files[i].example_count);
  }
}

}  // namespace
}  // namespace quoth
