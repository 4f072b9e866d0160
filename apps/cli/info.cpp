// quoth info: what a model is, and how this machine will run it.
#include "base/cores.h"
#include "base/json.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "kernels/convert.h"
#include "pipeline/loaded_model.h"
#include "reader/abstention.h"

namespace quoth::cli {
namespace {

struct Arguments {
  std::string model = "default";
  bool json = false;
};

OrderedJson describe_model(const LoadedModel& loaded) {
  const Model& model = loaded.get_model();
  std::size_t parameters = 0;
  for (const ParameterInfo& info : model.build_graph().parameters()) parameters += info.size();
  const Calibration& calibration = model.calibration;
  OrderedJson details = {{"version", QUOTH_VERSION},
                         {"instruction_set", kernels::get_instruction_set()},
                         {"threads", count_available_cores()},
                         {"model", loaded.get_directory().string()},
                         {"architecture", summarize_model_config(model.model_config)},
                         {"parameters", parameters},
                         {"lexicon_words", model.encoder->vector_count()},
                         {"taught_to_abstain", can_abstain(loaded.get_reader())},
                         {"calibrated", calibration.is_fitted()},
                         {"calibrated_on", calibration.fitted_on},
                         {"threshold", calibration.threshold}};
  details.update(OrderedJson::parse(model.about));
  return details;
}

}  // namespace

void add_info(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command =
      *app.add_subcommand("info", "Describe a model, and the instruction set in use");
  command.add_option("--model", arguments->model,
                     "A model directory, or a Hugging Face name; default: the bundled model");
  command.add_flag("--json", arguments->json, "Print JSON");
  command.callback([arguments] {
    ThreadPool pool(0);
    const OrderedJson details = describe_model(LoadedModel({.model = arguments->model}, pool));
    print(arguments->json ? dump_json(details, 2) + '\n' : format_outline(details));
  });
}

}  // namespace quoth::cli
