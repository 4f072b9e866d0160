// quoth eval: scores a model, or a file of predictions, as the official scorer does.
#include "cli/commands.h"
#include "cli/output.h"
#include "workflows/evaluate.h"

namespace quoth::cli {
namespace {

std::string format_scores(const OrderedJson& scores) {
  std::string text = fmt::format("{:<13}{:>10}{:>8}{:>8}\n", "", "questions", "exact", "F1");
  for (const auto& [label, key] : {std::pair<const char*, std::string>{"all", ""},
                                   {"answerable", "HasAns_"},
                                   {"unanswerable", "NoAns_"}}) {
    if (!scores.contains(key + "total")) continue;
    text += fmt::format("{:<13}{:>10}{:>8.2f}{:>8.2f}\n", label, scores[key + "total"].get<int>(),
                        scores[key + "exact"].get<double>(), scores[key + "f1"].get<double>());
  }
  OrderedJson pipeline_scores = OrderedJson::object();
  for (const char* key : {"accuracy", "precision", "recall", "calibration_error"}) {
    if (scores.contains(key)) pipeline_scores[key] = scores[key];
  }
  return pipeline_scores.empty() ? text : text + '\n' + format_outline(pipeline_scores);
}

}  // namespace

void add_eval(CLI::App& app) {
  const auto request = std::make_shared<EvaluateRequest>();
  CLI::App& command =
      *app.add_subcommand("eval", "Score a model, or predictions, on labelled questions");
  command.add_option("data", request->data, "SQuAD JSON, JSON Lines, MRQA, CSV or TSV")->required();
  command.add_option("--predictions", request->predictions,
                     "Score this JSON object of ids and answers, not a model");
  command.add_option("--out", request->output_directory,
                     "A directory for predictions.json and report.html");
  command
      .add_option(
          "--against", request->against,
          "Ask each answerable question of all the contexts with its title, or with another")
      ->check(CLI::IsMember({"context", "article", "other-article"}))
      ->capture_default_str();
  add_source_options(command, request->source);
  command.add_flag("--casual", request->casual, "Ask in lower case, without question marks");
  add_model_options(command, request->reader);
  add_ask_options(command, request->ask);
  const CLI::Option* json = command.add_flag("--json", "Print the official scorer's keys");
  command.callback([request, json] {
    const OrderedJson scores = run_evaluation(*request, print_error);
    print(*json ? dump_json(scores, 2) + '\n' : format_scores(scores));
  });
}

}  // namespace quoth::cli
