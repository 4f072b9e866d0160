// Where a byte of a document's text is: in code points, and in its file.
#pragma once

#include <cstddef>

#include "quoth/documents.h"

namespace quoth {

struct SourceLocation {
  std::size_t byte = 0;
  std::size_t code_point = 0;
  // 0 if there is none.
  std::uint32_t line = 1;
  std::uint32_t page = 0;
};

// Moves forward only, so that locating any number of offsets scans the text once.
class LocationCursor {
 public:
  explicit LocationCursor(const Document& document)
      : text_(document.text), remaining_landmarks_(document.landmarks) {}

  SourceLocation advance_to(std::size_t byte);

 private:
  std::string_view text_;
  std::span<const Landmark> remaining_landmarks_;
  SourceLocation location_;
};

}  // namespace quoth
