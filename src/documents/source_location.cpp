#include "documents/source_location.h"

#include "text/segments.h"
#include "text/utf8.h"

namespace quoth {

SourceLocation LocationCursor::advance_to(std::size_t byte) {
  location_.code_point += count_code_points(text_.substr(location_.byte, byte - location_.byte));
  for (; !remaining_landmarks_.empty() && remaining_landmarks_.front().byte <= byte;
       remaining_landmarks_ = remaining_landmarks_.subspan(1))
    location_ = {remaining_landmarks_.front().byte, location_.code_point,
                 remaining_landmarks_.front().line, remaining_landmarks_.front().page};
  if (location_.line > 0)
    location_.line += count_line_breaks(text_.substr(location_.byte, byte - location_.byte));
  location_.byte = byte;
  return location_;
}

}  // namespace quoth
