// quoth ask: one question, or a prompt for many, of some text, files or an index.
#include <unistd.h>

#include <iostream>

#include "cli/commands.h"
#include "cli/describe.h"
#include "cli/output.h"
#include "cli/warnings.h"
#include "pipeline/result_json.h"
#include "reader/options.h"
#include "text/question.h"

namespace quoth::cli {
namespace {

struct Arguments {
  std::optional<std::string> question;
  std::vector<std::string> paths;
  std::vector<std::string> contexts;
  std::optional<std::string> index;
  ReadingOptions options;
  bool json = false;
};

// On a terminal, a first argument that names a file is one.
void resolve_question(Arguments& arguments) {
  const bool on_terminal = ::isatty(STDIN_FILENO) != 0;
  if (std::error_code too_long; on_terminal && arguments.question && !arguments.index &&
                                std::filesystem::exists(*arguments.question, too_long)) {
    arguments.paths.insert(arguments.paths.begin(), *arguments.question);
    arguments.question.reset();
  }
  if (!arguments.question && !on_terminal)
    fail<UsageError>("give a question; only a terminal gets a prompt for one");
  if (arguments.question) tokenize_question(*arguments.question);
}

void run_prompt(const std::function<void(const std::string&)>& answer) {
  std::cerr << "Ask a question, or press Ctrl-D to leave.\n";
  for (std::string line; std::cerr << "\n? ", std::getline(std::cin, line);) {
    try {
      if (line.find_first_not_of(" \t\r") != std::string::npos) answer(line);
    } catch (const Error& error) {
      print_error(error.what());
    }
  }
  std::cerr << '\n';
}

void ask(Arguments& arguments) {
  // Refuses a bad request before reading anything.
  resolve_question(arguments);
  const bool has_text = !arguments.paths.empty() || !arguments.contexts.empty();
  if (has_text == arguments.index.has_value()) {
    fail<UsageError>(
        "give something to read: files, directories, - for standard input, or --context TEXT; or "
        "else "
        "--index FILE");
  }
  const AskOptions& options = arguments.options.ask;
  check_options(options);
  for (const std::string& path : arguments.paths) {
    if (std::error_code error;
        path != "-" && !std::filesystem::exists(std::filesystem::status(path, error)))
      fail("cannot open {}: {}; to give the text itself, use --context", path, error.message());
  }

  const std::optional<Index> index =
      arguments.index ? std::optional(Index(*arguments.index)) : std::nullopt;
  const DocumentFiles found = read_documents(arguments.paths, arguments.options.reader.threads);
  for (const std::string& error : found.problems) print_error(error);
  std::vector<Document> documents;
  documents.reserve(arguments.contexts.size() + found.files.size());
  for (const std::string& context : arguments.contexts) documents.push_back({context, {}});
  for (const DocumentFile& file : found.files) documents.push_back(file.view());
  if (documents.empty() && !found.problems.empty()) throw ReportedFailure();

  ReaderOptions reader_options = arguments.options.reader;
  // A single question ends too soon for a copy to be worth its load time.
  reader_options.copy_model = !arguments.question;
  const Reader reader(reader_options);
  const auto answer = [&](const std::string& question) {
    const Result result =
        index ? reader.ask(question, *index, options) : reader.ask(question, documents, options);
    // An empty --context is a value that a script may pass, and abstaining answers it.
    if (arguments.contexts.empty()) report_warnings(result.warnings, result.passages_total);
    print(arguments.json ? dump_json(serialize_result(result, Passages::included)) + '\n'
                         : format_result(result, options.top_k > 1, reader.calibrated()));
  };
  arguments.question ? answer(*arguments.question) : run_prompt(answer);
}

}  // namespace

void add_ask(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command =
      *app.add_subcommand("ask", "Answer a question from text, files, directories or an index");
  command.add_option("question", arguments->question, "Without one, a terminal gets a prompt");
  add_paths_argument(
      command, arguments->paths,
      "Text, Markdown, HTML, PDF or DOCX files, directories, or - for standard input");
  // Not as a list option, which would read "[a,b]" as two values.
  const auto add_context = [arguments](const std::string& text) {
    arguments->contexts.push_back(text);
  };
  command
      .add_option_function<std::string>("--context", add_context, "Text to read; may be repeated")
      ->trigger_on_parse();
  command.add_option("--index", arguments->index, "A file that `index` wrote");
  add_reading_options(command, arguments->options);
  command.add_flag("--json", arguments->json, "Print the whole result as JSON");
  command.callback([arguments] { ask(*arguments); });
}

}  // namespace quoth::cli
