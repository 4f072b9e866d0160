// quoth-client MODEL JOB ARGUMENT...: a user's program, linked to libquoth. client.py is its twin.
#include <quoth/reader.h>

#include <fstream>
#include <iostream>

namespace {

constexpr std::string_view kQuestion = "Who founded the company in this note?";

// Each line is a question, a tab and a context.
std::size_t answer_pairs(const quoth::Reader& reader, const std::string& file) {
  std::vector<std::string> lines;
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  std::vector<quoth::Document> contexts(lines.size());
  std::vector<quoth::Query> queries;
  for (const std::string_view line : lines) {
    quoth::Document& context = contexts[queries.size()];
    context.text = line.substr(line.find('\t') + 1);
    queries.push_back({line.substr(0, line.find('\t')), {&context, 1}});
  }
  return reader.ask_many(queries).size();
}

std::size_t run(const std::string& model, const std::string& job,
                std::span<const std::string> paths) {
  if (job == "index") return quoth::Index::update(paths[0], paths.subspan(1)).passages;
  const quoth::Reader reader({.model = model});
  if (job == "pairs") return answer_pairs(reader, paths[0]);
  if (job == "indexed") return reader.ask(kQuestion, quoth::Index(paths[0])).passages_read;
  return reader.ask(kQuestion, quoth::read_documents(paths).views()).passages_read;
}

}  // namespace

int main(int count, char** values) {
  try {
    const std::vector<std::string> arguments(values, values + count);
    return run(arguments.at(1), arguments.at(2), std::span(arguments).subspan(3)) > 0 ? 0 : 1;
  } catch (const std::exception& problem) {
    std::cerr << problem.what() << '\n';
    return 1;
  }
}
