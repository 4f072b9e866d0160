// Plain structs of settings, read from JSON and checked.
#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "base/json.h"

// Defines to_json and from_json for the named members. A missing key keeps its default.
#define QUOTH_DEFINE_SETTINGS(Type, ...)                                       \
  void to_json(Json& nlohmann_json_j, const Type& nlohmann_json_t) {           \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))   \
  }                                                                            \
  void from_json(const Json& object, Type& settings) {                         \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(QUOTH_READ_SETTING, __VA_ARGS__)) \
  }
#define QUOTH_READ_SETTING(member) read_setting(object, #member, settings.member);

namespace quoth {

template <class T>
void read_setting(const Json& object, const char* key, T& value) {
  if (!object.contains(key)) return;
  try {
    object[key].get_to(value);
  } catch (const Json::exception&) {
    // parse_settings sees that the value was not parsed, and reports its key.
    value = T();
  }
}

// A misspelt key or a value of the wrong type is an error, not a silent default.
template <class Settings>
Settings parse_settings(const Json& object, std::string_view name) {
  if (!object.is_object()) fail("{} must be a JSON object", name);
  auto settings = object.get<Settings>();
  const Json parsed = settings;
  for (const auto& [key, value] : object.items()) {
    if (!parsed.contains(key)) fail("{}: there is no setting called \"{}\"", name, key);
    if (parsed[key] != value) fail("{}: {} cannot be {}", name, key, value.dump());
  }
  return settings;
}

struct SettingChecks {
  std::string_view source;

  template <class Number, class Bound>
  void within(std::string_view key, Number value, Bound low, Bound high) const {
    if (!(value >= low && value <= high)) {
      fail("{}: {} must be from {} to {}, not {}", source, key, low, high, value);
    }
  }

  void among(std::string_view key, std::string_view value,
             std::initializer_list<std::string_view> choices) const {
    if (!std::ranges::contains(choices, value)) {
      fail("{}: {} must be one of {}, not \"{}\"", source, key, fmt::join(choices, ", "), value);
    }
  }
};

}  // namespace quoth
