// Paths and messages, between Python's strings and bytes.
#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <string_view>
#include <vector>

namespace quoth::python {

// File names need not be UTF-8, and error messages contain them.
inline nanobind::str decode_path(std::string_view bytes) {
  return nanobind::steal<nanobind::str>(
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is given.
      PyUnicode_DecodeFSDefaultAndSize(bytes.data(), std::ssize(bytes)));
}

inline nanobind::list decode_messages(const std::vector<std::string>& messages) {
  nanobind::list decoded;
  for (const std::string& message : messages) decoded.append(decode_path(message));
  return decoded;
}

inline std::string_view view_bytes(const nanobind::bytes& bytes) {
  return {bytes.c_str(), bytes.size()};
}

}  // namespace quoth::python
