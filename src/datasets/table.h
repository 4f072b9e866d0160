// Examples from CSV and TSV, as spreadsheets save them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/lines.h"
#include "datasets/example.h"

namespace quoth {

class TableLayout {
 public:
  // Returns nullopt unless the line names a question column, and a context column if required.
  static std::optional<TableLayout> from_header(std::string_view line, const std::string& file_name,
                                                Contexts contexts);

  // Reads the record that begins with `line`, taking more lines if a quoted cell continues.
  // Returns nullopt for an empty row.
  std::optional<Example> read_row(std::string_view line, LineReader& lines) const;

 private:
  [[nodiscard]] std::optional<std::size_t> find_column(std::string_view name) const;
  void fill_example(const std::vector<std::string>& cells, Example& example) const;

  char separator_ = ',';
  std::vector<std::string> names_;
};

}  // namespace quoth
