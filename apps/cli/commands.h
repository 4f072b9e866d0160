// The program's commands. Each adds itself to the command line, and runs when it is chosen.
#pragma once

#include <CLI/CLI.hpp>

#include "quoth/reader.h"

namespace quoth {
struct SourceOptions;
}  // namespace quoth

namespace quoth::cli {

// Thrown by a command that has already said what went wrong.
struct ReportedFailure {};

void add_ask(CLI::App& app);
void add_batch(CLI::App& app);
void add_eval(CLI::App& app);
void add_train(CLI::App& app);
void add_calibrate(CLI::App& app);
void add_search(CLI::App& app);
void add_index(CLI::App& app);
void add_extract(CLI::App& app);
void add_serve(CLI::App& app);
void add_info(CLI::App& app);

struct ReadingOptions {
  ReaderOptions reader;
  AskOptions ask;
};

void add_paths_argument(CLI::App& command, std::vector<std::string>& paths, const char* help);
void add_threads_option(CLI::App& command, int& threads);
void add_device_options(CLI::App& command, std::string& device, int& threads);
void add_model_options(CLI::App& command, ReaderOptions& reader);
void add_ask_options(CLI::App& command, AskOptions& options);
void add_source_options(CLI::App& command, SourceOptions& source);
void add_reading_options(CLI::App& command, ReadingOptions& options);

}  // namespace quoth::cli
