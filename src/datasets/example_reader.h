// Reads any supported data file, gzipped or not, an example at a time.
#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <vector>

#include "base/lines.h"
#include "datasets/example.h"
#include "datasets/table.h"

namespace quoth {

// An invalid row is returned as an example with `error` set. Only file-level errors throw.
class ExampleReader {
 public:
  // "-" is standard input.
  explicit ExampleReader(const std::filesystem::path& path, Contexts contexts = Contexts::required);

  std::optional<Example> next();
  // False if next() may have to wait for a writer.
  bool is_ready();
  [[nodiscard]] const std::string& name() const { return lines_.name(); }

 private:
  bool read_line();
  void detect_format(std::string_view line);
  void add_invalid_row(const Error& error);
  void read_json_line(std::string_view line);
  void read_json_document(std::string_view first_line);

  LineReader lines_;
  Contexts contexts_;
  std::string extension_;
  bool is_json_ = false;
  std::optional<TableLayout> table_;
  std::deque<Example> pending_;
};

// Every example of a file that has answers. Throws if there is none.
std::vector<Example> read_labelled_examples(const std::filesystem::path& path,
                                            Contexts contexts = Contexts::required);

// The same, but an invalid row or a duplicate id is an error, because it would skew the scores.
std::vector<Example> read_evaluation_examples(const std::filesystem::path& path,
                                              Contexts contexts = Contexts::required);

// The contexts of the usable examples, each once.
std::vector<std::string_view> list_distinct_contexts(const std::vector<Example>& examples);

}  // namespace quoth
