// quoth calibrate: fits a model's scores and threshold to labelled questions.
#include "workflows/calibrate.h"

#include "cli/commands.h"
#include "cli/output.h"

namespace quoth::cli {

void add_calibrate(CLI::App& app) {
  const auto request = std::make_shared<CalibrateRequest>();
  CLI::App& command =
      *app.add_subcommand("calibrate", "Fit scores and the threshold to your own questions");
  command.add_option("data", request->data, "SQuAD JSON, JSON Lines, MRQA, CSV or TSV")->required();
  command.add_option("--out", request->output_directory, "The directory for the calibrated model")
      ->required();
  command
      .add_option("--target-precision", request->target_precision,
                  "The fraction of answers that must be correct; default: the best F1")
      ->check(CLI::Range(0.01, 1.0));
  command.add_flag("--overwrite", request->overwrite, "Replace the model in --out");
  add_source_options(command, request->source);
  add_model_options(command, request->reader);
  const CLI::Option* json = command.add_flag("--json", "Print JSON");
  command.callback([request, json] {
    const OrderedJson metrics = run_calibration(*request, print_error);
    print(*json ? dump_json(metrics, 2) + '\n' : format_outline(metrics));
  });
}

}  // namespace quoth::cli
