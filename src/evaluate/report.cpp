#include "evaluate/report.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>

#include "base/html.h"
#include "evaluate/metrics.h"
#include "text/tokenizer.h"
#include "text/utf8.h"

namespace quoth {
namespace {

constexpr std::string_view kStyle =
    R"(render_table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}
th,td{text-align:right;padding:.2rem .4rem;border-bottom:1px solid #8884}th:first-child{text-align:left}
tbody th{font-weight:400;white-space:nowrap}td:last-child{width:14%}.bar{background:#2b7bd6;height:.6rem}
summary{cursor:pointer}.kind{margin:.5rem 0}.kind>summary{font-weight:600}
.kind details{margin:.3rem 0 .3rem 1.2rem;overflow-wrap:anywhere}
blockquote{margin:.5rem 0;padding-left:1rem;border-left:3px solid #8886}
mark{color:inherit;background:none}.reference{background:#3c64}
.predicted{text-decoration:underline 3px #e0632a;text-underline-offset:3px;text-decoration-skip-ink:none}
)";

constexpr auto kAnswerability =
    std::to_array<std::string_view>({"all", "answerable", "unanswerable"});
constexpr auto kQuestionWords = std::to_array<std::string_view>(
    {"what", "who", "when", "which", "how", "where", "why", "other"});
constexpr auto kLengths = std::to_array<std::string_view>(
    {"1 word", "2 words", "3 to 4 words", "5 to 8 words", "9 or more"});

// The first one that the question holds.
std::string_view find_question_word(std::string_view question) {
  for (const ByteRange token : tokenize(question)) {
    std::string word = to_lower(token.in(question));
    if (word == "whom" || word == "whose") word = "who";
    if (const auto* found = std::ranges::find(kQuestionWords, word); found < &kQuestionWords.back())
      return *found;
  }
  return kQuestionWords.back();
}

std::string_view get_length_label(const Answer& answer) {
  const auto spaces = static_cast<unsigned>(std::ranges::count(collapse_spaces(answer.text), ' '));
  return kLengths.at(std::min<std::size_t>(std::bit_width(spaces), kLengths.size() - 1));
}

struct Group {
  double questions = 0;
  double answered = 0;
  double exact = 0;
  double f1 = 0;
};

using Groups = std::map<std::string_view, Group>;

std::string render_table(std::string_view title, std::span<const std::string_view> names,
                         const Groups& groups) {
  std::string html = fmt::format(
      "<section><h2>{}</"
      "h2><table><thead><tr><th><th>Questions<th>Answered<th>Exact<th>F1<th><tbody>\n",
      title);
  for (const std::string_view name : names) {
    if (!groups.contains(name)) continue;
    const Group& group = groups.at(name);
    const double percent = 100 / group.questions;
    html += fmt::format(
        R"(<tr><th>{0}<td>{1}<td>{2:.0f}%<td>{3:.1f}<td>{4:.1f}<td><div class="bar" style="width:{4:.1f}%"></div>)"
        "\n",
        name, group.questions, group.answered * percent, group.exact * percent, group.f1 * percent);
  }
  return html + "</table></section>\n";
}

}  // namespace

std::string render_report_page(std::string_view title, std::span<const Example> examples,
                               std::span<const Prediction> predictions) {
  Groups groups;
  std::vector<ScoredPrediction> best_spans;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    const Example& example = examples[i];
    const MatchScores match = score_prediction(predictions[i].text, example);
    if (const auto& best_span = predictions[i].best_span) best_spans.push_back(*best_span);
    std::vector names = {kAnswerability[0], kAnswerability[is_answerable(example) ? 1 : 2],
                         find_question_word(example.question)};
    if (example.answers && !example.answers->empty())
      names.push_back(get_length_label(example.answers->front()));
    for (const std::string_view name : names) {
      Group& group = groups[name];
      group = {group.questions + 1, group.answered + (predictions[i].text.empty() ? 0 : 1),
               group.exact + match.exact, group.f1 + match.f1};
    }
  }
  return render_html_page(
      title, std::string(kStyle).append(kChartStyle),
      fmt::format(
          "<div class=\"panels\">\n{}{}{}{}{}</div>\n<h2>Mistakes</h2>\n{}",
          render_table("Answerable against unanswerable", kAnswerability, groups),
          render_table("By the length of the reference answer", kLengths, groups),
          render_table("By question word", kQuestionWords, groups),
          render_line_chart("Reliability: how often the best span is right", "its score",
                            compute_reliability(best_spans), true),
          render_line_chart("Precision, as the threshold falls", "share of questions answered",
                            compute_precision_by_coverage(best_spans)),
          render_error_list(examples, predictions)));
}

}  // namespace quoth
