#include "datasets/example_reader.h"

#include <algorithm>
#include <unordered_set>

#include "base/limits.h"
#include "datasets/json_examples.h"
#include "text/question.h"
#include "text/utf8.h"

namespace quoth {
namespace {

// A data set can be one line of JSON, so lines may be longer than one document.
constexpr std::size_t kMaxJsonBytes = 4 * kMaxDocumentBytes;
// Titles and notes above a table's header.
constexpr std::size_t kMaxPreambleLines = 30;

std::string get_extension(const std::filesystem::path& path) {
  std::string name = path.filename().string();
  std::ranges::transform(name, name.begin(), [](unsigned char byte) { return std::tolower(byte); });
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  return std::filesystem::path(name).extension().string();
}

[[noreturn]] void fail_unknown_format(const std::string& name) {
  fail("{} is neither JSON nor a table whose header names a question and a context column", name);
}

}  // namespace

ExampleReader::ExampleReader(const std::filesystem::path& path, Contexts contexts)
    : lines_(path, kMaxJsonBytes),
      contexts_(contexts),
      extension_(get_extension(path)),
      is_json_(extension_ == ".jsonl" || extension_ == ".ndjson") {}

bool ExampleReader::is_ready() {
  // Blank lines give no example, so a waiting line does not yet mean that one is ready.
  while (pending_.empty() || !(is_json_ || table_)) {
    if (!lines_.is_ready()) return false;
    if (!read_line()) break;
  }
  return true;
}

std::optional<Example> ExampleReader::next() {
  while (pending_.empty() || !(is_json_ || table_)) {
    if (!read_line()) return std::nullopt;
  }
  Example example = std::move(pending_.front());
  pending_.pop_front();
  if (!example.error && !example.context) {
    example.context = std::make_shared<std::string>();
    if (contexts_ == Contexts::required) example.error = "\"context\" is missing, or is not text";
  }
  return example;
}

bool ExampleReader::read_line() {
  std::optional<std::string_view> line;
  try {
    line = lines_.next();
  } catch (const TextTooLargeError& error) {
    // In a table, what follows may be the rest of a cell.
    if (!is_json_) throw;
    add_invalid_row(error);
    return true;
  }
  if (!line) {
    if (!pending_.empty()) fail_unknown_format(name());
    return false;
  }
  if (line->find_first_not_of(" \t") == std::string_view::npos) return true;
  if (table_) {
    if (auto example = table_->read_row(*line, lines_)) pending_.push_back(std::move(*example));
  } else if (lines_.number() == 1 && is_json_ && trim(*line) == "[") {
    // A list, saved under the ending of JSON Lines.
    read_json_document(*line);
  } else if (is_json_) {
    read_json_line(*line);
  } else {
    detect_format(*line);
  }
  return true;
}

void ExampleReader::detect_format(std::string_view line) {
  const char opening = line[line.find_first_not_of(" \t")];
  const char closing = line[line.find_last_not_of(" \t")];
  is_json_ = (opening == '{' || opening == '[') && extension_ != ".csv" && extension_ != ".tsv";
  if (is_json_) {
    const bool continues = std::string_view("{[,").contains(closing);
    const bool whole_file = opening == '[' || continues || line.starts_with("{\"version\"") ||
                            line.starts_with("{\"data\"");
    return whole_file && pending_.empty() ? read_json_document(line) : read_json_line(line);
  }
  check_utf8(line, name(), lines_.offset());
  table_ = TableLayout::from_header(line, name(), contexts_);
  if (table_) return pending_.clear();
  // Until the format is known, this is either a title above a table or a bad row of JSON Lines.
  read_json_line(line);
  if (pending_.size() > kMaxPreambleLines) fail_unknown_format(name());
}

void ExampleReader::add_invalid_row(const Error& error) {
  Example& example = pending_.emplace_back();
  example.location = fmt::format("line {}", lines_.number());
  example.error = error.what();
}

void ExampleReader::read_json_line(std::string_view line) {
  try {
    check_utf8(line, "the row", lines_.offset());
    add_json_examples(parse_json(line, "the row"), fmt::format("line {}", lines_.number()),
                      pending_);
  } catch (const Error& error) {
    add_invalid_row(error);
  }
}

void ExampleReader::read_json_document(std::string_view first_line) {
  // Blank lines keep the parser's line numbers true.
  std::string text(lines_.number() - 1, '\n');
  for (std::optional line = first_line; line; line = lines_.next()) {
    if (text.size() + line->size() > kMaxJsonBytes) {
      fail("{} is larger than the limit of {} MB; save it as JSON Lines", name(),
           kMaxJsonBytes >> 20U);
    }
    check_utf8(*line, name(), lines_.offset());
    text.append(*line).push_back('\n');
  }
  add_json_examples(parse_json(text, name()), "", pending_);
}

std::vector<Example> read_labelled_examples(const std::filesystem::path& path, Contexts contexts) {
  ExampleReader reader(path, contexts);
  std::vector<Example> examples;
  while (auto example = reader.next()) {
    try {
      if (example->error) fail("{}", *example->error);
      if (!example->answers)
        fail("it has no answer field or column; give an empty one if there is no answer");
      tokenize_question(example->question);
      check_utf8(*example->context, "the context");
    } catch (const Error& error) {
      example->error = error.what();
    }
    examples.push_back(std::move(*example));
  }
  if (examples.empty()) fail("{} holds no questions", reader.name());
  return examples;
}

std::vector<Example> read_evaluation_examples(const std::filesystem::path& path,
                                              Contexts contexts) {
  std::vector<Example> examples = read_labelled_examples(path, contexts);
  std::unordered_set<std::string_view> names;
  for (const Example& example : examples) {
    if (example.error) fail("{}, {}: {}", path.string(), example.name(), *example.error);
    if (!names.insert(example.name()).second) {
      fail("{}, {}: the id {} was used before; make the ids unique", path.string(),
           example.location, example.id);
    }
  }
  return examples;
}

std::vector<std::string_view> list_distinct_contexts(const std::vector<Example>& examples) {
  std::unordered_set<std::string_view> seen;
  std::vector<std::string_view> contexts;
  for (const Example& example : examples) {
    if (!example.error && seen.insert(*example.context).second)
      contexts.emplace_back(*example.context);
  }
  return contexts;
}

}  // namespace quoth
