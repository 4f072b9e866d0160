// quoth batch: a result for each row, in order, as the rows arrive.
#include <set>
#include "pipeline/result_json.h"

#include "cli/commands.h"
#include "cli/output.h"
#include "datasets/example_reader.h"
#include "reader/options.h"
#include "workflows/question_source.h"

namespace quoth::cli {
namespace {

struct Arguments {
  std::string file = "-";
  ReadingOptions options;
  SourceOptions source;
};

// Waits for one row, then takes what else has arrived, up to enough to keep the cores busy.
// A fault of the whole file is kept for later, so that the rows before it are still answered.
std::vector<Example> read_available_rows(ExampleReader& rows, std::exception_ptr& file_error) {
  constexpr std::size_t kMaxRows = 1024;
  constexpr std::size_t kMaxBytes = 4 << 20;
  std::vector<Example> available;
  std::size_t bytes = 0;
  try {
    while (available.empty() ||
           (available.size() < kMaxRows && bytes < kMaxBytes && rows.is_ready())) {
      std::optional<Example> row = rows.next();
      if (!row) break;
      if (row->context) bytes += row->context->size();
      available.push_back(*std::move(row));
    }
  } catch (const Error&) {
    file_error = std::current_exception();
  }
  return available;
}

OrderedJson convert_id(const Example& row) {
  if (row.id.empty()) return nullptr;
  return row.id_is_number ? OrderedJson::parse(row.id) : OrderedJson(row.id);
}

void run_batch(const Arguments& arguments) {
  check_options(arguments.options.ask);
  ExampleReader file(arguments.file, arguments.source.get_contexts());
  const QuestionSource source(arguments.source, arguments.options.reader.threads, print_error);
  const Reader reader(arguments.options.reader);
  std::set<std::string> shown_warnings;
  bool failed = false;
  for (std::exception_ptr file_error;;) {
    std::vector<Example> rows = read_available_rows(file, file_error);
    // A row whose documents cannot be read fails alone.
    for (Example& row : rows) {
      try {
        if (!row.error && source.get_target().get_documents) source.get_target().get_documents(row);
      } catch (const Error& error) {
        row.error = error.what();
      }
    }
    const ExampleQueries queries(rows, source.get_target());
    const std::vector<Reply> replies =
        reader.ask_many(queries.get_queries(), arguments.options.ask);
    std::string lines;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      OrderedJson line = {{"id", convert_id(rows[i])}};
      if (const auto& error = rows[i].error ? rows[i].error : replies[i].error) {
        const std::string message =
            fmt::format("{}, {}: {}", file.name(), rows[i].location, *error);
        print_error(message);
        line["error"] = message;
        failed = true;
      } else {
        line.update(serialize_result(replies[i].result, Passages::included));
        for (const std::string& warning : replies[i].result.warnings) {
          if (shown_warnings.insert(warning).second) print_error(warning);
        }
      }
      lines += dump_json(line) + '\n';
    }
    print(lines);
    if (file_error) std::rethrow_exception(file_error);
    if (rows.empty()) break;
  }
  if (failed) throw ReportedFailure();
}

}  // namespace

void add_batch(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command =
      *app.add_subcommand("batch", "Answer rows of questions and contexts, as JSON Lines");
  command.add_option("file", arguments->file,
                     "JSON Lines, CSV, TSV or SQuAD JSON; default: standard input");
  add_source_options(command, arguments->source);
  add_reading_options(command, arguments->options);
  command.add_flag("--json", "Results are always JSON");
  command.callback([arguments] { run_batch(*arguments); });
}

}  // namespace quoth::cli
