// Options that several commands share.
#include "base/limits.h"
#include "cli/commands.h"
#include "reader/option_table.h"
#include "workflows/question_source.h"

namespace quoth::cli {

// A list option would parse the path "[a,b]" as two. This scalar option clears itself after each
// value, so that it accepts the next.
void add_paths_argument(CLI::App& command, std::vector<std::string>& paths, const char* help) {
  const auto add_path = [&command, &paths](const std::string& path) {
    paths.push_back(path);
    command.get_option("paths")->clear();
  };
  command.add_option_function<std::string>("paths", add_path, help)->trigger_on_parse();
}

void add_threads_option(CLI::App& command, int& threads) {
  command.add_option("--threads", threads, "Default: every core")
      ->check(CLI::Range(0, kMaxThreads));
}

void add_device_options(CLI::App& command, std::string& device, int& threads) {
  command.add_option("--device", device, "cuda and torch-cpu run LibTorch's own operations")
      ->check(CLI::IsMember({"cpu", "cuda", "torch-cpu"}))
      ->capture_default_str();
  add_threads_option(command, threads);
}

void add_model_options(CLI::App& command, ReaderOptions& reader) {
  command.add_option("--model", reader.model,
                     "A model directory, a Hugging Face name, or a bundled model: default or fast");
  command
      .add_option_function<std::string>(
          "--compute",
          [&reader](const std::string& name) {
            reader.compute = name == "int8" ? Compute::int8 : Compute::fp32;
          },
          "Default: int8")
      ->check(CLI::IsMember({"int8", "fp32"}));
  add_device_options(command, reader.device, reader.threads);
}

void add_source_options(CLI::App& command, SourceOptions& source) {
  CLI::Option* index =
      command.add_option("--index", source.index, "Ask this index; rows then need no context");
  command
      .add_option("--documents", source.documents,
                  "Ask this file or directory, or each row's \"collection\" inside it")
      ->excludes(index);
}

void add_reading_options(CLI::App& command, ReadingOptions& options) {
  add_model_options(command, options.reader);
  add_ask_options(command, options.ask);
}

void add_ask_options(CLI::App& command, AskOptions& options) {
  for_each_option(options, [&]<class Field>(const auto& spec, Field& field) {
    std::string flag = std::string("--") + spec.name;
    std::ranges::replace(flag, '_', '-');
    using Value = OptionValue<Field>;
    if constexpr (std::is_same_v<Value, bool>) {
      command.add_flag(flag, field, spec.help);
    } else {
      CLI::Option* option = command.add_option(flag, field, spec.help)
                                ->check(CLI::Range(static_cast<Value>(spec.minimum),
                                                   static_cast<Value>(spec.maximum)));
      if (std::is_same_v<Value, Field>) option->capture_default_str();
    }
  });
}

}  // namespace quoth::cli
