#include "train/display.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <indicators/progress_bar.hpp>
#include <iostream>

#include "base/terminal.h"

namespace quoth {
namespace {

using IdsByReason = std::map<std::string, std::vector<std::string>>;

constexpr std::size_t kMaxListedIds = 10;
constexpr double kSecondsBetweenLines = 30;

std::size_t count_ids(const IdsByReason& reasons) {
  std::size_t count = 0;
  for (const auto& [reason, ids] : reasons) count += ids.size();
  return count;
}

std::string list_ids(std::string_view action, const IdsByReason& reasons, bool list_all_ids) {
  std::string text;
  std::size_t lines = 0;
  for (const auto& [reason, ids] : reasons) {
    if (!list_all_ids && ++lines > kMaxListedIds)
      return text + fmt::format("  {} for other reasons too\n", action);
    const auto listed_ids =
        std::span(ids).first(list_all_ids ? ids.size() : std::min(ids.size(), kMaxListedIds));
    text += sanitize_line(fmt::format("  {} {}, because {}: {}{}", ids.size(), action, reason,
                                      fmt::join(listed_ids, ", "),
                                      listed_ids.size() < ids.size() ? ", ..." : "")) +
            '\n';
  }
  return text;
}

}  // namespace

std::string describe_corpus(const Corpus& corpus, std::size_t held_out, bool list_all_ids) {
  const CorpusReport& report = corpus.report;
  std::string text =
      fmt::format("{} examples used, of which {} repaired; {} left out", corpus.questions.size(),
                  count_ids(report.repaired), count_ids(report.skipped));
  if (held_out > 0)
    text += fmt::format("; {} held out for scoring, as there is no --dev", held_out);
  text += '\n';
  for (const CorpusFile& file : corpus.files) {
    if (corpus.files.size() == 1 && file.weight == 1) break;
    text += fmt::format("  {} from {}, with weight {}\n", file.question_count,
                        sanitize_line(file.path), file.weight);
  }
  text += list_ids("repaired", report.repaired, list_all_ids) +
          list_ids("left out", report.skipped, list_all_ids);
  if (report.answers > 0) {
    text += fmt::format(
        "{:.2f}% of answers begin and end on a token boundary; the rest are widened to one\n",
        100.0 * static_cast<double>(report.answers_on_token_boundaries) /
            static_cast<double>(report.answers));
  }
  return text;
}

struct Display::Bar {
  indicators::ProgressBar bar{indicators::option::BarWidth(16),
                              indicators::option::ShowPercentage(true),
                              indicators::option::Stream(std::cerr)};
};

Display::Display() : bar_(::isatty(STDERR_FILENO) != 0 ? std::make_unique<Bar>() : nullptr) {}

Display::~Display() {
  if (bar_) std::fputs("\r\033[K", stderr);
}

void Display::show_training(double progress, double remaining_seconds, const OrderedJson& row) {
  const std::string status = fmt::format(
      "epoch {:.2f}, loss {:.3f}, {:.0f} examples/s, {:.0f} min left", row["epoch"].get<double>(),
      row["loss"].get<double>(), row["examples_per_second"].get<double>(), remaining_seconds / 60);
  const auto percent = static_cast<std::size_t>(std::min(100 * progress, 99.0));
  if (bar_) {
    bar_->bar.set_option(indicators::option::PostfixText(status));
    bar_->bar.set_progress(percent);
  } else if (const double seconds = row["seconds"]; seconds >= next_line_seconds_) {
    next_line_seconds_ = seconds + kSecondsBetweenLines;
    print_line(fmt::format("{:2}% step {}, {}", percent, row["step"].dump(), status));
  }
}

void Display::show_dev(const OrderedJson& row) {
  const OrderedJson& dev = row["dev"];
  std::string line = fmt::format("step {}: dev F1 {:.2f}, exact {:.2f}", row["step"].dump(),
                                 dev["f1"].get<double>(), dev["exact"].get<double>());
  if (dev.contains("always_answer_HasAns_f1")) {
    line += fmt::format("; answerable F1 with --always-answer {:.2f}",
                        dev["always_answer_HasAns_f1"].get<double>());
  }
  print_line(line);
}

void Display::show_comparison(const Json& before, const Json& after, bool is_dev) {
  const auto format_scores = [](const Json& scores) {
    return fmt::format("F1 {:.2f}, exact {:.2f} on {} questions", scores.at("f1").get<double>(),
                       scores.at("exact").get<double>(), scores.at("total").dump());
  };
  const char* const split = is_dev ? "dev" : "training";
  print_line(fmt::format("before fine-tuning: {} {}", split, format_scores(before)));
  print_line(fmt::format("after fine-tuning:  {} {}", split, format_scores(after)));
  if (!is_dev)
    print_line("scores on training questions overstate accuracy; give --dev to measure it");
}

void Display::print_line(const std::string& line) {
  fmt::println(stderr, "{}{}", bar_ ? "\r\033[K" : "", sanitize_line(line));
}

}  // namespace quoth
