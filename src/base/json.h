// JSON in and out, within Quoth's limits.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "base/fail.h"

namespace quoth {

using Json = nlohmann::json;
// Keeps keys in insertion order, for output.
using OrderedJson = nlohmann::ordered_json;

// `name` identifies the source in error messages.
Json parse_json(std::string_view text, std::string_view name);
Json read_json(const std::filesystem::path& path);

// Invalid UTF-8, as file names may contain, becomes U+FFFD. Control characters are escaped.
std::string dump_json(const OrderedJson& value, int indent = -1);

// The library's message without its error code.
std::string_view get_error_message(const Json::exception& error);

}  // namespace quoth
