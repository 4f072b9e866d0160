// Reads a possibly gzipped file a line at a time, as it arrives.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"
#include "quoth/error.h"

namespace quoth {

// A line contains a text over kMaxDocumentBytes. It is discarded; the next line can be read.
struct TextTooLargeError : Error {
  using Error::Error;
};

class LineReader {
 public:
  LineReader(const std::filesystem::path& path, std::size_t line_limit)
      : file_(path, InputFile::Gzip::unpack), line_limit_(line_limit) {}

  // Without its line end (LF, CRLF or CR) or a byte-order mark. Valid until the next call.
  std::optional<std::string_view> next();
  // False if next() would wait for a writer.
  bool is_ready();
  // Of the line that next() last returned, from 1.
  [[nodiscard]] std::size_t number() const { return number_; }
  // The position in the file of that line's first byte.
  [[nodiscard]] std::size_t offset() const { return offset_; }
  [[nodiscard]] const std::string& name() const { return file_.name(); }

 private:
  bool has_line();
  void fill_buffer();
  void measure_long_line();

  InputFile file_;
  std::size_t line_limit_;
  std::string buffer_;
  std::size_t dropped_ = 0;
  std::size_t begin_ = 0;
  std::size_t scanned_ = 0;
  std::size_t number_ = 0;
  std::size_t offset_ = 0;
  bool at_eof_ = false;
  // For a line over kMaxDocumentBytes: the bytes measured, the bytes discarded, and a lower bound
  // on the decoded size of its current quoted or unquoted text.
  struct {
    std::size_t measured;
    std::size_t discarded;
    std::size_t text;
  } long_line_{};
};

}  // namespace quoth
