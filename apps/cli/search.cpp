// quoth search: the passages that best match a query, without reading them.
#include <fmt/ranges.h>

#include "base/limits.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/warnings.h"
#include "documents/source_location.h"
#include "retrieval/document_retriever.h"
#include "retrieval/index_retriever.h"
#include "text/question.h"

namespace quoth::cli {
namespace {

struct Arguments {
  std::string query;
  std::vector<std::string> paths;
  std::optional<std::string> index;
  std::size_t top_k = 10;
  int threads = 0;
  bool json = false;
};

OrderedJson serialize_candidate(const Candidate& candidate) {
  const SourceLocation location =
      LocationCursor(candidate.document)
          .advance_to(candidate.text.data() - candidate.document.text.data());
  const auto serialize_position = [](std::uint32_t position) {
    return position > 0 ? OrderedJson(position) : OrderedJson();
  };
  const RetrievalScores scores = candidate.scores.value_or(RetrievalScores());
  return {{"text", candidate.text},
          {"score", scores.combined},
          {"lexical_score", scores.lexical},
          {"embedding_score", scores.embedding},
          {"source", candidate.document.source},
          {"headings", *candidate.headings},
          {"line", serialize_position(location.line)},
          {"page", serialize_position(location.page)}};
}

std::string format_passage(const OrderedJson& passage) {
  std::string location = passage["source"];
  if (!passage["line"].is_null()) location += fmt::format(":{}", passage["line"].get<int>());
  if (!passage["page"].is_null()) location += fmt::format(", page {}", passage["page"].get<int>());
  if (const HeadingPath headings = passage["headings"]; !headings.empty())
    location += fmt::format(" ({})", fmt::join(headings, " > "));
  return fmt::format("{:.2f} {}\n  {}\n", passage["score"].get<double>(),
                     format_for_terminal(location),
                     format_for_terminal(passage["text"].get<std::string>()));
}

void print_best_passages(const Retriever& retriever, const Arguments& arguments) {
  const Retrieval retrieval =
      retriever.retrieve(arguments.query, {.max_count = arguments.top_k, .always_rank = true});
  report_warnings(retrieval.warnings, retrieval.total_passage_count);
  OrderedJson passages = OrderedJson::array();
  for (const Candidate& candidate : retrieval.candidates)
    passages.push_back(serialize_candidate(candidate));
  if (arguments.json) {
    print(dump_json({{"passages", passages}, {"passages_total", retrieval.total_passage_count}}) +
          '\n');
    return;
  }
  for (const OrderedJson& passage : passages) print(format_passage(passage));
}

void run_search(const Arguments& arguments) {
  tokenize_question(arguments.query);
  if (arguments.paths.empty() != arguments.index.has_value())
    fail<UsageError>("give either the files and directories to search, or --index FILE");
  if (arguments.index) return print_best_passages(IndexRetriever(*arguments.index), arguments);
  const DocumentFiles files = read_documents(arguments.paths, arguments.threads);
  for (const std::string& error : files.problems) print_error(error);
  const std::vector<Document> documents = files.views();
  ThreadPool pool(arguments.threads);
  const std::span<const Document> collection = documents;
  print_best_passages(*create_document_retrievers({&collection, 1}, pool).front(), arguments);
}

}  // namespace

void add_search(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& command = *app.add_subcommand("search", "List the passages that best match a query");
  command.add_option("query", arguments->query, "A question or keywords")->required();
  add_paths_argument(command, arguments->paths, "Files, directories, or - for standard input");
  command.add_option("--index", arguments->index, "A file that `index` wrote");
  command.add_option("--top-k", arguments->top_k, "How many passages to list")
      ->check(CLI::Range(1, kMaxTopK))
      ->capture_default_str();
  add_threads_option(command, arguments->threads);
  command.add_flag("--json", arguments->json, "Print JSON");
  command.callback([arguments] { run_search(*arguments); });
}

}  // namespace quoth::cli
