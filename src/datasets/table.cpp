#include "datasets/table.h"

#include <algorithm>
#include <span>

#include "base/fail.h"
#include "base/limits.h"
#include "text/utf8.h"

namespace quoth {
namespace {

// RFC 4180. A cell is quoted only if it begins with a quote.
class Record {
 public:
  explicit Record(char separator) : separator_(separator) {}

  // False if a quoted cell goes on to the next line.
  bool add_line(std::string_view line) {
    if (quoted_) cells.back() += '\n';
    for (std::size_t at = 0; at < line.size(); ++at) {
      const char next = line[at];
      std::string& cell = cells.back();
      if (quoted_ && line.substr(at).starts_with("\"\"")) {
        cell += line[++at];
      } else if (quoted_ && next == '"') {
        quoted_ = false;
        closed_ = true;
      } else if (!quoted_ && next == separator_) {
        cells.emplace_back();
        closed_ = false;
      } else if (!quoted_ && !closed_ && next == '"' &&
                 cell.find_first_not_of(' ') == std::string::npos) {
        cell.clear();
        quoted_ = true;
      } else if (!closed_) {
        cell += next;
      } else if (next != ' ') {
        stray_quote = true;
      }
    }
    return !quoted_;
  }

  std::vector<std::string> cells = {""};
  // Text followed a closing quote.
  bool stray_quote = false;

 private:
  char separator_;
  bool quoted_ = false;
  bool closed_ = false;
};

std::string normalize_column_name(std::string_view cell) {
  std::string name = to_lower(collapse_spaces(cell));
  std::ranges::replace(name, ' ', '_');
  std::ranges::replace(name, '-', '_');
  if (name == "offset" || name == "start" || name == "answerstart") return "answer_start";
  return name == "answer_text" || name == "answers" ? "answer" : name;
}

bool is_blank(const std::string& cell) { return trim(cell).empty(); }

}  // namespace

std::optional<TableLayout> TableLayout::from_header(std::string_view line,
                                                    const std::string& file_name,
                                                    Contexts contexts) {
  for (const char separator : {',', '\t', ';', '|'}) {
    Record header(separator);
    header.add_line(line);
    TableLayout layout;
    layout.separator_ = separator;
    std::ranges::transform(header.cells, std::back_inserter(layout.names_), normalize_column_name);
    if (!layout.find_column("question") ||
        (contexts == Contexts::required && !layout.find_column("context")))
      continue;
    for (const char* name : {"question", "context", "answer", "answer_start", "id"}) {
      if (std::ranges::count(layout.names_, name) > 1)
        fail("{} has two {} columns; keep one", file_name, name);
    }
    return layout;
  }
  return std::nullopt;
}

std::optional<std::size_t> TableLayout::find_column(std::string_view name) const {
  const auto found = std::ranges::find(names_, name);
  if (found == names_.end()) return std::nullopt;
  return found - names_.begin();
}

std::optional<Example> TableLayout::read_row(std::string_view line, LineReader& lines) const {
  Example example;
  example.location = fmt::format("line {}", lines.number());
  const std::size_t begin = lines.offset();
  Record record(separator_);
  // The header was UTF-8, so a NUL here does not mean UTF-16.
  const auto add_line = [&] {
    const std::string text = replace_nul_with_space(std::string(line));
    check_utf8(text, lines.name(), lines.offset());
    return record.add_line(text);
  };
  while (!add_line()) {
    const auto more = lines.next();
    if (!more || lines.offset() - begin > kMaxDocumentBytes) {
      fail(
          "{}, {}: a quoted cell is never closed, or is over {} MB; write quotes inside a cell as "
          "\"\"",
          lines.name(), example.location, kMaxDocumentBytes >> 20U);
    }
    line = *more;
  }
  if (std::ranges::all_of(record.cells, is_blank)) return std::nullopt;
  // Joined exports repeat their header.
  if (std::ranges::equal(record.cells, names_, {}, normalize_column_name)) return std::nullopt;
  try {
    fill_example(record.cells, example);
    if (record.stray_quote)
      fail(
          "text follows a closing quote; quote the whole cell, and write quotes inside it as \"\"");
  } catch (const Error& error) {
    example.error = error.what();
  }
  return example;
}

void TableLayout::fill_example(const std::vector<std::string>& cells, Example& example) const {
  const auto get_cell = [&](std::string_view name) -> std::string_view {
    const auto at = find_column(name);
    if (at && *at < cells.size()) return cells[*at];
    return {};
  };
  example.id = trim(get_cell("id"));
  const bool too_many = cells.size() > names_.size() &&
                        !std::ranges::all_of(std::span(cells).subspan(names_.size()), is_blank);
  if (too_many || cells.size() <= std::max(find_column("question"), find_column("context"))) {
    fail(
        "the row has {} cells and the header has {}; put quotes around cells that hold a separator",
        cells.size(), names_.size());
  }
  example.question = get_cell("question");
  example.context = std::make_shared<std::string>(get_cell("context"));
  example.title = get_cell("title");
  example.collection = trim(get_cell("collection"));
  if (!find_column("answer")) return;
  std::vector<Answer>& answers = example.answers.emplace();
  const std::string_view answer = trim(get_cell("answer"));
  if (answer.starts_with("{'text'") || answer.starts_with("{\"text\"") ||
      answer.starts_with("{'answer_start'")) {
    fail(
        "the answer cell holds a dictionary; give the answer's text alone, or save the data as "
        "JSON Lines");
  }
  if (!answer.empty())
    answers.push_back({std::string(answer), parse_offset(get_cell("answer_start"))});
}

}  // namespace quoth
