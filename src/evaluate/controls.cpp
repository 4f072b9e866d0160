#include "evaluate/controls.h"

#include <algorithm>
#include <array>

#include "evaluate/calibration.h"
#include "evaluate/metrics.h"

namespace quoth {
namespace {

// Of every kind, some in common words that any passage shares, and about things that are made up.
constexpr auto kQuestions = std::to_array<std::string_view>({
    "Who repaired the lighthouse clock?",
    "What was the name of the first ferry?",
    "When did the puppet theatre close?",
    "How many goats did the miller keep?",
    "Where is the key to the boathouse?",
    "Why was the chess final put off?",
    "Which of the twins plays the oboe?",
    "How long does the plum dough have to rise?",
    "What is the main use of a flax comb?",
    "In what year was the glove factory sold?",
    "Who was in charge of the kite festival?",
    "How much does a ticket for the cable car cost?",
    "What did the beekeeper find in the attic?",
    "How do I tune a hammered dulcimer?",
    "What type of wood is the sledge made of?",
    "Where did the juggler go after the war?",
    "What happens if the kiln cools too fast?",
    "Is there a limit on the size of a marrow?",
    "What percentage of the tulips were yellow?",
    "Which company made the new carousel?",
    "How often should a tortoise be weighed?",
    "What are the two parts of a butter churn called?",
    "Who can use the skating pond?",
});

}  // namespace

std::vector<Example> make_control_questions(std::span<const Example> examples) {
  const std::size_t target_count = std::max(kMinClassCount, examples.size() / 3);
  const std::size_t unanswerable = examples.size() - std::ranges::count_if(examples, is_answerable);
  std::vector<Example> controls(
      examples.empty() ? 0 : target_count - std::min(target_count, unanswerable));
  for (std::size_t i = 0; i < controls.size(); ++i) {
    controls[i] = examples[i * examples.size() / controls.size()];
    controls[i].question = kQuestions.at(i % kQuestions.size());
    controls[i].answers.emplace();
  }
  return controls;
}

}  // namespace quoth
