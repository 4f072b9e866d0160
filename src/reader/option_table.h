// The one declaration of each option. The command line, HTTP, OpenAPI, Python and check_options all
// iterate over these tables. Defaults are the member initializers of the option structs.
#pragma once

#include <array>
#include <variant>

#include "base/limits.h"
#include "quoth/reader.h"

namespace quoth {

template <class Options>
struct OptionSpec {
  // As in JSON and Python. The command line replaces underscores with hyphens.
  const char* name;
  std::variant<bool Options::*, int Options::*, double Options::*, std::optional<int> Options::*,
               std::optional<double> Options::*>
      member;
  const char* help;
  // Inclusive, and unused for a boolean.
  double minimum = 0;
  double maximum = 1;
};

inline constexpr auto kAskOptions = std::to_array<OptionSpec<AskOptions>>({
    {"top_k", &AskOptions::top_k, "Number of candidates to return", 1, kMaxTopK},
    {"threshold", &AskOptions::threshold, "Abstain below this score; default: the model's", 0, 1},
    {"always_answer", &AskOptions::always_answer, "Return the best span whatever its score"},
    {"paper_rule", &AskOptions::paper_rule,
     "Abstain when \"no answer\" outscores the best span of at most 15 tokens"},
    {"max_answer_tokens", &AskOptions::max_answer_tokens, "Maximum answer length, in tokens", 1,
     kMaxWindowTokens},
    {"passages", &AskOptions::passages, "Number of passages to retrieve and read; 0 reads all", 0,
     kMaxPassages},
    {"screen_passages", &AskOptions::screen_passages,
     "Number of passages that screening passes to the reader; 0 disables screening", 0,
     kMaxPassages},
    {"screen_sentences", &AskOptions::screen_sentences,
     "Keep only the sentences with this cumulative probability, such as 0.99", 0.01, 1},
    {"window", &AskOptions::window, "Window length, in tokens", 2, kMaxWindowTokens},
    {"overlap", &AskOptions::overlap, "Tokens shared by adjacent windows; less than the window", 0,
     kMaxWindowTokens - 1},
});

inline constexpr auto kPipelineOptions = std::to_array<OptionSpec<PipelineOptions>>({
    {"top_k", &PipelineOptions::top_k, "Number of answers to return", 1, kMaxTopK},
    {"max_answer_len", &PipelineOptions::max_answer_len, "Maximum answer length, in tokens", 1,
     kMaxWindowTokens},
    {"max_seq_len", &PipelineOptions::max_seq_len,
     "Window length, with the question; default: 384, or the model's limit if that is less", 2,
     kMaxWindowTokens},
    {"doc_stride", &PipelineOptions::doc_stride,
     "Tokens shared by adjacent windows; default: 128, or half of max_seq_len if that is less", 0,
     kMaxWindowTokens},
    {"handle_impossible_answer", &PipelineOptions::handle_impossible_answer,
     "Allow the empty answer"},
    {"align_to_words", &PipelineOptions::align_to_words, "Extend answers to whole words"},
});

constexpr const auto& get_option_table(const AskOptions& /*options*/) { return kAskOptions; }
constexpr const auto& get_option_table(const PipelineOptions& /*options*/) {
  return kPipelineOptions;
}

// Calls visit(spec, field) with a reference to each field of `options` that its table declares.
template <class Options, class Visitor>
void for_each_option(Options& options, const Visitor& visit) {
  for (const auto& spec : get_option_table(options))
    std::visit([&](auto member) { visit(spec, options.*member); }, spec.member);
}

// bool, int or double: the type of an option's field, without std::optional.
template <class Field>
using OptionValue = decltype(std::optional(std::declval<Field>()))::value_type;

}  // namespace quoth
