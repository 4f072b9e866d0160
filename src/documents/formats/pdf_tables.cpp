#include "documents/formats/pdf_tables.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>

#include "documents/formats/pdf_words.h"
#include "text/utf8.h"

namespace quoth {
namespace {

// As multiples of the font size.
constexpr float kMinColumnGap = 0.9F;
constexpr float kMaxRowGap = 2;
constexpr std::size_t kMaxColumnCount = 64;
constexpr std::size_t kMaxHeaderBytes = 50;

struct Interval {
  float left;
  float right;

  [[nodiscard]] bool overlaps(const Interval& other) const {
    return left < other.right && other.left < right;
  }
};

struct Fragment {
  Interval interval;
  std::vector<PdfWord> words;
};

// The text on one baseline.
struct VisualRow {
  Box box;
  float font_size = 0;
  std::vector<std::size_t> line_indices = {};
  std::vector<Fragment> fragments = {};
};

void split_into_fragments(VisualRow& row, std::span<const PdfLine> lines) {
  std::vector<PdfWord> words;
  for (const std::size_t index : row.line_indices) words.append_range(lines[index].words);
  std::ranges::stable_sort(words, {}, [](const PdfWord& word) { return word.box.left; });
  for (PdfWord& word : words) {
    if (row.fragments.empty() ||
        word.box.left - row.fragments.back().interval.right > kMinColumnGap * row.font_size)
      row.fragments.push_back({{word.box.left, word.box.right}, {}});
    Fragment& fragment = row.fragments.back();
    fragment.interval.right = std::max(fragment.interval.right, word.box.right);
    fragment.words.push_back(std::move(word));
  }
}

std::vector<VisualRow> group_by_baseline(std::span<const PdfLine> lines) {
  std::vector<std::size_t> order(lines.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return lines[index].box.top; });
  std::vector<VisualRow> rows;
  for (const std::size_t index : order) {
    const PdfLine& line = lines[index];
    if (rows.empty() || line.box.top > rows.back().box.top + (rows.back().font_size / 2))
      rows.push_back({line.box, line.font_size});
    VisualRow& row = rows.back();
    row.box.left = std::min(row.box.left, line.box.left);
    row.box.right = std::max(row.box.right, line.box.right);
    row.line_indices.push_back(index);
  }
  for (VisualRow& row : rows) split_into_fragments(row, lines);
  return rows;
}

// Widens `columns` to cover `row`. Returns false, with no change, if a fragment spans two columns.
bool extend_columns(std::vector<Interval>& columns, const VisualRow& row) {
  std::vector<Interval> extended = columns;
  for (const Fragment& fragment : row.fragments) {
    const auto overlaps = [&](const Interval& column) {
      return column.overlaps(fragment.interval);
    };
    if (extended.size() > kMaxColumnCount || std::ranges::count_if(extended, overlaps) > 1)
      return false;
    const auto column = std::ranges::find_if(extended, overlaps);
    if (column == extended.end()) {
      extended.push_back(fragment.interval);
    } else {
      *column = {std::min(column->left, fragment.interval.left),
                 std::max(column->right, fragment.interval.right)};
    }
  }
  std::ranges::sort(extended, {}, &Interval::left);
  columns = std::move(extended);
  return true;
}

float get_gap(const VisualRow& above, const VisualRow& row) {
  return row.box.top - above.box.bottom;
}

// The count of leading `rows` that share columns.
std::size_t find_table_size(std::span<const VisualRow> rows, std::vector<Interval>& columns) {
  std::size_t size = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const VisualRow& row = rows[i];
    const float gap = i > 0 ? get_gap(rows[i - 1], row) : 0;
    const bool is_single = row.fragments.size() == 1;
    if (gap > kMaxRowGap * row.font_size || row.font_size > 1.1F * rows[0].font_size ||
        (is_single && i > size + 1) || !extend_columns(columns, row))
      break;
    // A single fragment ends a table only as the continuation of a cell.
    const bool is_wrapped =
        i == size && gap < row.font_size * 0.6F &&
        (row.box.left >= columns[0].right || starts_in_lower_case(row.fragments[0].words[0].text));
    if (!is_single || is_wrapped) size = i + 1;
  }
  return size;
}

std::vector<std::string> assign_cells(const VisualRow& row, std::span<const Interval> columns) {
  std::vector<std::string> cells(columns.size());
  for (const Fragment& fragment : row.fragments) {
    const auto column = std::ranges::find_if(
        columns, [&](const Interval& other) { return other.right > fragment.interval.left; });
    std::string& cell = cells[std::min<std::size_t>(column - columns.begin(), cells.size() - 1)];
    cell.append(cell.empty() ? "" : " ").append(join_words(fragment.words));
  }
  return cells;
}

// Whether `cells` are the next lines of the cells of `previous`.
bool is_continuation(const PdfLine& previous, std::span<const std::string> cells, float gap,
                     float max_gap) {
  const bool is_tight = gap < max_gap - (previous.font_size / 4);
  const bool has_empty_cell = std::ranges::contains(cells, "");
  const bool has_number = std::ranges::any_of(cells, [](const std::string& cell) {
    return std::isdigit(static_cast<unsigned char>(cell[0])) != 0 && !cell.contains(' ');
  });
  if (cells[0].empty()) return !has_number || (is_tight && gap < previous.font_size / 2);
  return has_empty_cell && !has_number && is_tight && gap < previous.font_size / 2;
}

std::vector<PdfLine> build_rows(std::span<const VisualRow> rows,
                                std::span<const Interval> columns) {
  // The median would be the line spacing when most cells wrap.
  float max_gap = 0;
  for (const auto& [above, row] : std::views::pairwise(rows))
    max_gap = std::max(max_gap, get_gap(above, row));
  std::vector<PdfLine> table;
  for (const VisualRow& row : rows) {
    std::vector<std::string> cells = assign_cells(row, columns);
    if (table.empty() ||
        !is_continuation(table.back(), cells, row.box.top - table.back().box.bottom, max_gap)) {
      table.push_back({.box = row.box,
                       .block_box = row.box,
                       .font_size = row.font_size,
                       .cells = std::move(cells),
                       .starts_table = table.empty()});
      continue;
    }
    table.back().box.bottom = row.box.bottom;
    for (auto [cell, next_line] : std::views::zip(table.back().cells, cells))
      cell.append(cell.empty() || next_line.empty() ? "" : "\n").append(next_line);
  }
  for (PdfLine& row : table) {
    for (const std::string& cell : row.cells) row.text.append(cell).push_back(' ');
    row.text = collapse_spaces(row.text);
  }
  return table;
}

// A bullet, "3.", "2.1", "(a)" or "[12]".
bool is_list_marker(std::string_view cell) {
  const bool is_number = cell.find_first_not_of("0123456789.") == std::string_view::npos;
  return count_code_points(cell) <= 1 || (is_number && (cell.size() < 3 || cell.contains('.'))) ||
         (cell.size() <= 6 && !cell.contains("()") &&
          std::string_view(".)]").contains(cell.back()));
}

bool is_table(std::span<const PdfLine> rows) {
  const std::size_t column_count = rows[0].cells.size();
  const std::size_t full_row_count = std::ranges::count_if(rows, [&](const PdfLine& row) {
    const std::size_t cell_count = column_count - std::ranges::count(row.cells, "");
    return cell_count >= 2 && 2 * cell_count >= column_count;
  });
  if (column_count > 2) return full_row_count >= 2 && 2 * full_row_count >= rows.size();
  return full_row_count >= 3 && !std::ranges::all_of(rows, [](const PdfLine& row) {
           return is_list_marker(row.cells[0]);
         });
}

bool has_digit(std::string_view text) {
  return text.find_first_of("0123456789") != std::string_view::npos;
}

}  // namespace

std::vector<PdfLine> merge_table_rows(std::vector<PdfLine> lines) {
  const std::vector<VisualRow> rows = group_by_baseline(lines);
  // By the index of the first line that each replaces.
  std::map<std::size_t, std::vector<PdfLine>> tables;
  for (std::span<const VisualRow> rest = rows; !rest.empty();) {
    std::vector<Interval> columns;
    const std::size_t size = rest[0].fragments.size() > 1 ? find_table_size(rest, columns) : 0;
    std::vector<PdfLine> table = build_rows(rest.first(size), columns);
    if (!table.empty() && is_table(table)) {
      std::size_t first_index = lines.size();
      for (const VisualRow& row : rest.first(size)) {
        for (const std::size_t index : row.line_indices) lines[index].text.clear();
        first_index = std::min(first_index, std::ranges::min(row.line_indices));
      }
      tables[first_index] = std::move(table);
    }
    rest = rest.subspan(std::max<std::size_t>(size, 1));
  }
  std::vector<PdfLine> merged;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (auto table = tables.extract(index))
      merged.append_range(std::views::as_rvalue(table.mapped()));
    if (!lines[index].text.empty()) merged.push_back(std::move(lines[index]));
  }
  return merged;
}

bool has_header_row(std::span<const PdfLine> rows) {
  const std::vector<std::string>& first = rows[0].cells;
  const auto is_name = [](const std::string& cell) {
    const int year = parse_integer(cell).value_or(0);
    const bool is_word = std::isalpha(static_cast<unsigned char>(cell[0])) != 0 || !has_digit(cell);
    return cell.size() <= kMaxHeaderBytes && (is_word || (year >= 1900 && year < 2100));
  };
  if (!std::ranges::all_of(first, is_name)) return false;
  // Only a row of several years is a header: one year is a value.
  if (std::ranges::count_if(
          first, [](const std::string& cell) { return parse_integer(cell).has_value(); }) == 1)
    return false;
  // Two columns are as often keys and values, unless the first row differs from the others.
  return first.size() > 2 ||
         (!has_digit(first[1]) && std::ranges::all_of(rows.subspan(1), [](const PdfLine& row) {
           return has_digit(row.cells[1]);
         }));
}

}  // namespace quoth
