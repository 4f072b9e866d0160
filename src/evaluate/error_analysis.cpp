#include "evaluate/error_analysis.h"

#include <algorithm>
#include <array>

#include "base/html.h"
#include "evaluate/metrics.h"
#include "text/utf8.h"

namespace quoth {
namespace {

// Bytes shown on each side of a mark, or twice this of a passage with none.
constexpr std::size_t kContextBytes = 600;

struct Mark {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] bool covers(std::size_t at) const { return begin <= at && at < end; }
  [[nodiscard]] bool is_near(std::size_t at) const {
    return end > 0 && begin <= at + kContextBytes && at < end + kContextBytes;
  }
};

Mark find_mark(std::string_view context, std::string_view text, std::optional<std::size_t> byte) {
  if (!byte || !context.substr(*byte).starts_with(text)) byte = context.find(text);
  if (text.empty() || byte == std::string_view::npos) return {};
  return {*byte, *byte + text.size()};
}

std::string render_marked_passage(std::string_view context, Mark reference, Mark predicted) {
  constexpr std::string_view kOmitted = "left out";
  const bool unmarked = reference.end == 0 && predicted.end == 0;
  const auto get_style = [&](std::size_t at) -> std::string_view {
    if (reference.covers(at)) return predicted.covers(at) ? "reference predicted" : "reference";
    if (predicted.covers(at)) return "predicted";
    return reference.is_near(at) || predicted.is_near(at) || (unmarked && at < 2 * kContextBytes)
               ? ""
               : kOmitted;
  };
  std::string html;
  for (std::size_t begin = 0, end = 0; begin < context.size(); begin = end) {
    const std::string_view style = get_style(begin);
    while (end < context.size() && get_style(end) == style)
      end += decode_code_point(context, end).bytes;
    const std::string text =
        style == kOmitted ? " […] " : escape_html(context.substr(begin, end - begin));
    html += style.empty() || style == kOmitted
                ? text
                : fmt::format(R"(<mark class="{}">{}</mark>)", style, text);
  }
  return html;
}

std::string render_error(const Example& example, const Prediction& prediction) {
  const std::string_view context = *example.context;
  const std::vector<Answer> answers = example.answers.value_or(std::vector<Answer>());
  std::string references;
  Mark reference;
  for (const Answer& answer : answers) {
    const std::string quoted = fmt::format("<q>{}</q> ", escape_html(answer.text));
    if (!references.contains(quoted)) references += quoted;
    const auto byte = answer.start.value_or(-1) >= 0
                          ? find_byte_offset(context, answer.start.value_or(0))
                          : std::nullopt;
    if (reference.end == 0) reference = find_mark(context, answer.text, byte);
  }
  return fmt::format(
      R"(<details><summary>{}</summary><p><mark class="reference">Reference</mark> {}<br><mark class="predicted">Predicted</mark> {}<blockquote>{}</blockquote><small>{}</small></details>)"
      "\n",
      escape_html(example.question), answers.empty() ? "no answer" : references,
      prediction.text.empty() ? "no answer"
                              : fmt::format("<q>{}</q>", escape_html(prediction.text)),
      render_marked_passage(context, reference,
                            find_mark(context, prediction.text, prediction.byte_start)),
      escape_html(example.name()));
}

}  // namespace

std::string render_error_list(std::span<const Example> examples,
                              std::span<const Prediction> predictions) {
  struct Kind {
    std::string_view name;
    std::string items = {};
    int count = 0;
  };
  std::array<Kind, 4> kinds = {{{"Answered, though there is no answer"},
                                {"Abstained, though there is an answer"},
                                {"Wrong span"},
                                {"Partly right span"}}};
  auto& [invented, missed, incorrect, partial] = kinds;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    const MatchScores match = score_prediction(predictions[i].text, examples[i]);
    if (match.exact == 1) continue;
    Kind* kind = match.f1 > 0 ? &partial : &incorrect;
    if (predictions[i].text.empty()) kind = &missed;
    if (!is_answerable(examples[i])) kind = &invented;
    kind->items += render_error(examples[i], predictions[i]);
    ++kind->count;
  }
  std::string html;
  for (const Kind& kind : kinds) {
    html += fmt::format("<details class=\"kind\"><summary>{}: {}</summary>\n{}</details>\n",
                        kind.name, kind.count, kind.items);
  }
  return html;
}

}  // namespace quoth
