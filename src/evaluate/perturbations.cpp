#include "evaluate/perturbations.h"

#include <map>

#include "base/fail.h"
#include "evaluate/metrics.h"
#include "text/utf8.h"

namespace quoth {
namespace {

struct Article {
  std::shared_ptr<std::string> text = std::make_shared<std::string>();
  std::size_t code_points = 0;
  // Where each context begins, in code points.
  std::map<std::string_view, std::size_t> starts;
};

std::map<std::string, Article> group_articles(const std::vector<Example>& examples) {
  std::map<std::string, Article> articles;
  for (const Example& example : examples) {
    if (example.title.empty())
      fail("{} has no title, which says what its article is", example.name());
    Article& article = articles[example.title];
    if (!article.starts.try_emplace(*example.context, article.code_points).second) continue;
    article.text->append(*example.context).append("\n\n");
    article.code_points += count_code_points(*example.context) + 2;
  }
  return articles;
}

std::vector<Example> keep_answerable(std::vector<Example> examples) {
  std::erase_if(examples, [](const Example& example) { return !is_answerable(example); });
  if (examples.empty()) fail("none of the questions has an answer");
  return examples;
}

}  // namespace

std::vector<Example> pair_with_own_article(const std::vector<Example>& examples) {
  const std::map<std::string, Article> articles = group_articles(examples);
  std::vector<Example> paired = keep_answerable(examples);
  for (Example& example : paired) {
    const Article& article = articles.at(example.title);
    std::vector<Answer> answers = example.answers.value_or(std::vector<Answer>());
    for (Answer& answer : answers) {
      if (answer.start)
        *answer.start += static_cast<std::int64_t>(article.starts.at(*example.context));
    }
    example.answers = std::move(answers);
    example.context = article.text;
  }
  return paired;
}

std::vector<Example> pair_with_other_article(const std::vector<Example>& examples) {
  const std::map<std::string, Article> articles = group_articles(examples);
  if (articles.size() < 2) fail("all the questions have one title, so there is no other article");
  std::vector<Example> paired = keep_answerable(examples);
  for (Example& example : paired) {
    const auto next = articles.upper_bound(example.title);
    example.context = (next == articles.end() ? articles.begin() : next)->second.text;
    example.answers.emplace();
  }
  return paired;
}

}  // namespace quoth
