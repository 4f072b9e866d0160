#include "cli/describe.h"

#include <unistd.h>

#include <cstdlib>
#include <span>

#include "base/terminal.h"
#include "cli/output.h"

namespace quoth::cli {
namespace {

bool is_color_enabled() {
  const char* no_color = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return ::isatty(STDOUT_FILENO) != 0 && (no_color == nullptr || *no_color == 0) &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::string format_sentence(const Span& span) {
  if (!is_color_enabled()) return format_for_terminal(span.sentence);
  const std::size_t begin = span.byte_start - span.sentence_byte_start;
  // A letter stands in for the span, so that the spaces beside it are kept.
  std::string before = format_for_terminal(span.sentence.substr(0, begin) + 'x');
  before.pop_back();
  const std::string after =
      format_for_terminal('x' + span.sentence.substr(begin + span.answer.size()));
  return fmt::format("{}\x1b[1;4m{}\x1b[0m{}", before, format_for_terminal(span.answer),
                     after.substr(1));
}

std::string format_source(const Span& span) {
  std::string source = span.source.empty() ? "" : ", " + span.source;
  if (span.line && !source.empty()) source += fmt::format(":{}", *span.line);
  if (!span.line && !span.page && !span.location.empty()) source += ", " + span.location;
  if (span.page) source += fmt::format(", page {}", *span.page);
  return sanitize_line(source);
}

std::string format_result(const Span& span, bool calibrated) {
  return fmt::format("{}\n  {}\n  score {:.2f}{}{}\n", format_for_terminal(span.answer),
                     format_sentence(span), span.score, calibrated ? "" : " (uncalibrated)",
                     format_source(span));
}

}  // namespace

std::string format_result(const Result& result, bool list_others, bool calibrated) {
  std::string text =
      result.abstained ? "No answer.\n" : format_result(result.candidates.front(), calibrated);
  if (result.abstained && !result.candidates.empty() && !list_others) {
    const Span& closest = result.candidates.front();
    text += fmt::format("  Closest passage, which is not an answer{}:\n  {}\n",
                        format_source(closest), format_for_terminal(closest.passage));
  }
  if (result.passages_read < result.passages_total)
    text += fmt::format("  read the likeliest {} of {} passages\n", result.passages_read,
                        result.passages_total);
  const auto others = std::span(result.candidates).subspan(result.abstained ? 0 : 1);
  if (!list_others || others.empty()) return text;
  text += result.abstained ? "\nBest guesses:\n" : "\nOther candidates:\n";
  for (const Span& other : others) text += format_result(other, calibrated);
  return text;
}

}  // namespace quoth::cli
