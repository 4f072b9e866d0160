#include "datasets/example.h"

#include <charconv>
#include <cmath>

#include "base/fail.h"
#include "text/utf8.h"

namespace quoth {

std::optional<std::int64_t> parse_offset(std::string_view text) {
  std::string number(trim(text));
  if (number.empty()) return std::nullopt;
  // "17.0" and "17,00" are 17, but "1.000" could be a thousand.
  const std::size_t separator = number.find_first_of(".,");
  const bool ambiguous = separator != std::string::npos && separator + 4 == number.size();
  if (separator != std::string::npos) number[separator] = '.';
  double value = 0;
  const char* const end = number.data() + number.size();
  const auto [parsed_end, error] = std::from_chars(number.data(), end, value);
  if (ambiguous || error != std::errc() || parsed_end != end || !(std::abs(value) < 1e15) ||
      value != std::floor(value)) {
    fail(
        "the offset \"{}\" is not a plain whole number; write it in digits alone, or leave it "
        "empty",
        text);
  }
  return static_cast<std::int64_t>(value);
}

}  // namespace quoth
