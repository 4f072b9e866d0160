// quoth train: hands its options to the LibTorch plug-in.
#include "base/plugin.h"
#include "cli/commands.h"
#include "train/trainer.h"

namespace quoth::cli {

void add_train(CLI::App& app) {
  const auto options = std::make_shared<TrainOptions>();
  const CLI::Validator positive(
      [](const std::string& text) {
        double value = 0;
        return CLI::detail::lexical_cast(text, value) && value > 0 && value < 1e15
                   ? ""
                   : "it must be a number above 0";
      },
      "");
  CLI::App& command = *app.add_subcommand("train", "Train a model, or fine-tune one");
  add_paths_argument(command, options->data,
                     "One or more data files: SQuAD JSON, JSON Lines, MRQA, CSV or TSV");
  command
      .add_option("--weights", options->weights,
                  "How many times an epoch draws each file's questions, such as 2,1; default: 1")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(positive);
  command.add_option("--out", options->out, "The directory for the model and its checkpoint")
      ->required();
  CLI::Option* from = command.add_option(
      "--from", options->from, "Fine-tune this model: a directory, a hub name, or \"default\"");
  command
      .add_option("--preset", options->preset, "A name from presets/, or a JSON file; default: bpm")
      ->excludes(from);
  command
      .add_option("--vectors", options->vectors,
                  "GloVe or fastText text; default: the bundled vectors")
      ->excludes(from);
  command.add_option("--teacher", options->teacher,
                     "Also learn from this model: a directory or a hub name");
  command.add_option("--recipe", options->recipe, "A name from presets/recipes/, or a JSON file");
  command.add_option("--dev", options->dev,
                     "Questions to score and calibrate on; default: part of the data");
  command.add_option("--epochs", options->epochs, "Default: the recipe's")->check(positive);
  command.add_option("--max-steps", options->max_steps, "Fit the schedule to this many steps")
      ->check(positive);
  command.add_option("--max-minutes", options->max_minutes, "Fit the schedule into this time")
      ->check(positive);
  command
      .add_option("--pause-after", options->pause_after_minutes,
                  "Save and exit after this many minutes")
      ->check(positive);
  command.add_option("--save-minutes", options->save_minutes, "Time between checkpoints")
      ->check(positive)
      ->capture_default_str();
  command.add_option("--dev-minutes", options->dev_minutes, "Time between dev scores")
      ->check(positive)
      ->capture_default_str();
  command.add_option("--seed", options->seed, "Default: 1");
  CLI::Option* resume = command.add_flag("--resume", options->resume, "Continue the run in --out");
  command.add_flag("--overwrite", options->overwrite, "Replace what is in --out")->excludes(resume);
  add_device_options(command, options->device, options->threads);
  command.callback(
      [options] { load_plugin_function<decltype(train)>(Plugin::torch, "quoth_train")(*options); });
}

}  // namespace quoth::cli
