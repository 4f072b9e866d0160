// A question about a context, from any kind of data file.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace quoth {

struct Answer {
  std::string text;
  // In code points, as the file gave it: it may be wrong.
  std::optional<std::int64_t> start = std::nullopt;
};

// Parses an integer as spreadsheets and data frames format it. Returns nullopt for a blank.
std::optional<std::int64_t> parse_offset(std::string_view text);

// Whether rows must have a context. An optional one that is missing is read as empty.
enum class Contexts : bool { required, optional };

struct Example {
  // Empty if the file gave none.
  std::string id;
  bool id_is_number = false;
  // Its position in the file, such as "line 7".
  std::string location;
  std::string question;
  // Shared by the questions of one paragraph.
  std::shared_ptr<const std::string> context;
  std::string title;
  // A path inside the documents that it is asked of; empty for all of them.
  std::string collection;
  // Unset if the file has no answers; empty if the question is unanswerable.
  std::optional<std::vector<Answer>> answers;
  // Set if the row is invalid. Only its id and location are then meaningful.
  std::optional<std::string> error;

  [[nodiscard]] const std::string& name() const { return id.empty() ? location : id; }
};

}  // namespace quoth
