#include "evaluate/metrics.h"

#include <utf8proc.h>

#include <algorithm>
#include <cctype>

#include "text/utf8.h"

namespace quoth {
namespace {

// As \w in Python's regular expressions, once punctuation is gone.
bool is_word_character(char32_t code_point) {
  const auto category = utf8proc_category(static_cast<utf8proc_int32_t>(code_point));
  return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
         (category >= UTF8PROC_CATEGORY_ND && category <= UTF8PROC_CATEGORY_NO);
}

// Lower case, without ASCII punctuation or articles, split at white space.
std::vector<std::string> normalize_words(std::string_view answer) {
  std::string text = to_lower(answer);
  std::erase_if(text, [](unsigned char byte) { return byte < 0x80 && std::ispunct(byte) != 0; });
  text += ' ';
  std::vector<std::string> words = {""};
  std::string run;
  for (std::size_t at = 0; at < text.size();) {
    const CodePoint next = decode_code_point(text, at);
    const std::string_view character = std::string_view(text).substr(at, next.bytes);
    at += next.bytes;
    if (is_word_character(next.value)) {
      run += character;
      continue;
    }
    if (run == "a" || run == "an" || run == "the") {
      words.emplace_back();
    } else {
      words.back() += run;
    }
    run.clear();
    if (is_space(next.value)) {
      words.emplace_back();
    } else {
      words.back() += character;
    }
  }
  std::erase(words, "");
  return words;
}

double compute_f1(std::vector<std::string> predicted, std::vector<std::string> reference) {
  if (predicted.empty() || reference.empty()) return predicted == reference ? 1 : 0;
  std::ranges::sort(predicted);
  std::ranges::sort(reference);
  std::vector<std::string> common;
  std::ranges::set_intersection(predicted, reference, std::back_inserter(common));
  return 2.0 * static_cast<double>(common.size()) /
         static_cast<double>(predicted.size() + reference.size());
}

struct ScoreSum {
  MatchScores sum;
  int count = 0;

  void add(MatchScores match) {
    sum.exact += match.exact;
    sum.f1 += match.f1;
    ++count;
  }

  void report(const std::string& prefix, OrderedJson& scores) const {
    if (count == 0) return;
    scores[prefix + "exact"] = 100 * sum.exact / count;
    scores[prefix + "f1"] = 100 * sum.f1 / count;
    scores[prefix + "total"] = count;
  }
};

}  // namespace

bool is_answerable(const Example& example) { return example.answers && !example.answers->empty(); }

MatchScores score_prediction(std::string_view prediction, const Example& example) {
  std::vector<std::vector<std::string>> references;
  for (const Answer& answer : example.answers.value_or(std::vector<Answer>())) {
    if (auto words = normalize_words(answer.text); !words.empty())
      references.push_back(std::move(words));
  }
  if (references.empty()) references.emplace_back();
  const std::vector<std::string> predicted = normalize_words(prediction);
  MatchScores best;
  for (const std::vector<std::string>& reference : references) {
    if (predicted == reference) best.exact = 1;
    best.f1 = std::max(best.f1, compute_f1(predicted, reference));
  }
  return best;
}

bool is_correct_span(std::string_view span, const Example& example) {
  return score_prediction("", example).f1 == 0 && score_prediction(span, example).f1 >= 0.5;
}

OrderedJson compute_accuracy_scores(std::span<const Example> examples,
                                    std::span<const std::string> predictions) {
  double correct_spans = 0;
  double correct_abstentions = 0;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    correct_spans += is_correct_span(predictions[i], examples[i]) ? 1 : 0;
    correct_abstentions += predictions[i].empty() && !is_answerable(examples[i]) ? 1 : 0;
  }
  const auto get_percentage = [](double count, std::ptrdiff_t total) {
    return total == 0 ? 0 : 100 * count / static_cast<double>(total);
  };
  const auto answered_count = std::ssize(predictions) - std::ranges::count(predictions, "");
  return {
      {"accuracy", get_percentage(correct_spans + correct_abstentions, std::ssize(examples))},
      {"precision", get_percentage(correct_spans, answered_count)},
      {"recall", get_percentage(correct_spans, std::ranges::count_if(examples, is_answerable))}};
}

OrderedJson compute_official_scores(std::span<const Example> examples,
                                    std::span<const std::string> predictions) {
  ScoreSum all;
  ScoreSum answerable;
  ScoreSum unanswerable;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    const MatchScores match = score_prediction(predictions[i], examples[i]);
    all.add(match);
    (is_answerable(examples[i]) ? answerable : unanswerable).add(match);
  }
  OrderedJson scores = OrderedJson::object();
  all.report("", scores);
  answerable.report("HasAns_", scores);
  unanswerable.report("NoAns_", scores);
  return scores;
}

}  // namespace quoth
