#include "base/lines.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/limits.h"

namespace quoth {

bool LineReader::has_line() {
  const auto is_line_end = [](char byte) { return byte == '\n' || byte == '\r'; };
  const std::string_view rest = std::string_view(buffer_).substr(scanned_);
  scanned_ += std::ranges::find_if(rest, is_line_end) - rest.begin();
  // A CR at the very end may be the first half of a CRLF.
  return at_eof_ || scanned_ + 1 < buffer_.size() ||
         (scanned_ < buffer_.size() && buffer_[scanned_] == '\n');
}

// A data set can be one huge line, but a text that is past the limit need not fill memory first.
void LineReader::measure_long_line() {
  auto& [at, discarded, text] = long_line_;
  while (at + 1 < scanned_ && text <= kMaxDocumentBytes) {
    text = buffer_[at] == '"' ? 0 : text + 1;
    const std::size_t escaped = buffer_[at + 1] == 'u' ? 6 : 2;
    at += buffer_[at] == '\\' ? escaped : 1;
  }
  if (text <= kMaxDocumentBytes) return;
  buffer_.erase(0, scanned_);
  discarded += scanned_;
  dropped_ += std::exchange(scanned_, 0);
}

void LineReader::fill_buffer() {
  buffer_.erase(0, begin_);
  dropped_ += begin_;
  scanned_ -= begin_;
  begin_ = 0;
  // Doubling would need three times as much.
  if (buffer_.size() > kMaxDocumentBytes / 4) buffer_.reserve(kMaxDocumentBytes * 3 / 2);
  if (buffer_.size() > kMaxDocumentBytes || long_line_.discarded > 0) measure_long_line();
  if (buffer_.size() + long_line_.discarded > line_limit_) {
    fail("{}, line {} is longer than the limit of {} MB; split it", name(), number_ + 1,
         line_limit_ >> 20U);
  }
  at_eof_ = !file_.read_some(buffer_);
}

bool LineReader::is_ready() {
  while (!has_line()) {
    if (!file_.is_ready()) return false;
    fill_buffer();
  }
  return true;
}

std::optional<std::string_view> LineReader::next() {
  while (!has_line()) fill_buffer();
  const std::string_view buffer = buffer_;
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (buffer.substr(begin_).starts_with(kByteOrderMark)) begin_ += kByteOrderMark.size();
  const bool too_large = std::exchange(long_line_, {}).discarded > 0;
  if (begin_ == buffer.size() && !too_large) return std::nullopt;

  const std::string_view line = buffer.substr(begin_, scanned_ - begin_);
  const std::string_view line_end =
      buffer.substr(scanned_, buffer.substr(scanned_).starts_with("\r\n") ? 2 : 1);
  offset_ = dropped_ + begin_;
  begin_ = scanned_ += line_end.size();
  ++number_;
  if (too_large) {
    fail<TextTooLargeError>(
        "{}, line {} holds a text that is larger than the limit of {} MB; split it", name(),
        number_, kMaxDocumentBytes >> 20U);
  }
  return line;
}

}  // namespace quoth
