// quoth index: creates, updates or lists an index.
#include "quoth/index.h"

#include <unistd.h>

#include <chrono>

#include "cli/commands.h"
#include "cli/output.h"

namespace quoth::cli {
namespace {

struct Arguments {
  std::vector<std::string> paths;
  std::vector<std::string> removed_paths;
  std::string index;
  int threads = 0;
  bool list = false;
  bool json = false;
};

void list_paths(const Arguments& arguments) {
  OrderedJson paths = OrderedJson::array();
  std::string text;
  for (const auto& [path, files, passages] : Index::list(arguments.index)) {
    paths.push_back({{"path", path}, {"files", files}, {"passages", passages}});
    text += fmt::format("{}: {} files, {} passages\n", format_for_terminal(path), files, passages);
  }
  print(arguments.json ? dump_json({{"paths", paths}}) + '\n' : text);
}

void remove_paths(const Arguments& arguments) {
  const IndexReport report = Index::remove(arguments.index, arguments.removed_paths);
  for (const std::string& error : report.problems) print_error(error);
  const OrderedJson counts = {{"files_forgotten", report.files_forgotten},
                              {"passages", report.passages}};
  print(arguments.json ? dump_json(counts) + '\n' : format_outline(counts));
  if (!report.problems.empty()) throw ReportedFailure();
}

void update_index(const Arguments& arguments) {
  using Clock = std::chrono::steady_clock;
  const bool on_terminal = ::isatty(STDERR_FILENO) != 0;
  auto last_report_time = Clock::now();
  const auto progress = [&](std::size_t done, std::size_t total) {
    if (!on_terminal && Clock::now() - last_report_time < std::chrono::seconds(5)) return;
    last_report_time = Clock::now();
    fmt::print(stderr, "indexed {} of {} files{}", done, total,
               on_terminal && done < total ? '\r' : '\n');
  };
  const IndexReport report =
      Index::update(arguments.index, arguments.paths, {arguments.threads, progress});
  for (const std::string& error : report.problems) print_error(error);
  const OrderedJson counts = {{"files_read", report.files_read},
                              {"files_unchanged", report.files_unchanged},
                              {"files_forgotten", report.files_forgotten},
                              {"files_unreadable", report.problems.size()},
                              {"passages", report.passages}};
  print(arguments.json ? dump_json(counts) + '\n' : format_outline(counts));
  if (report.files_read + report.files_unchanged == 0 && !report.problems.empty())
    throw ReportedFailure();
}

void run_index(const Arguments& arguments) {
  const bool is_removal = !arguments.removed_paths.empty();
  if (!arguments.paths.empty() && (arguments.list || is_removal))
    fail<UsageError>("--list and --remove cannot be combined with paths to index");
  if (arguments.list) return list_paths(arguments);
  is_removal ? remove_paths(arguments) : update_index(arguments);
}

}  // namespace

void add_index(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command =
      *app.add_subcommand("index", "Create or update an index of files and directories");
  add_paths_argument(command, arguments->paths,
                     "Files or directories; without any, those given before are refreshed");
  command.add_option("--index", arguments->index, "The index's file")->required();
  CLI::Option* list = command.add_flag("--list", arguments->list, "List the indexed paths");
  // Not as a list option, which would read "[a,b]" as two values.
  const auto add_removed_path = [arguments](const std::string& path) {
    arguments->removed_paths.push_back(path);
  };
  command
      .add_option_function<std::string>("--remove", add_removed_path,
                                        "Forget the files under this path; may be repeated")
      ->trigger_on_parse()
      ->excludes(list);
  add_threads_option(command, arguments->threads);
  command.add_flag("--json", arguments->json, "Print JSON");
  command.callback([arguments] { run_index(*arguments); });
}

}  // namespace quoth::cli
