// Streams HTML or XML through libxml2, without building a tree and without loading anything else.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "text/keywords.h"

namespace quoth {

// Names have no namespace prefix, and in HTML are in lower case.
struct Tag {
  std::string_view name;
  std::span<const std::pair<std::string_view, std::string_view>> attributes;

  // Empty if the attribute is absent.
  [[nodiscard]] std::string_view operator[](std::string_view attribute) const;
  [[nodiscard]] bool has_attribute(std::string_view attribute) const;
  // The number that the attribute begins with.
  [[nodiscard]] double get_number(std::string_view attribute, double default_value) const;
};

class MarkupHandler {
 public:
  MarkupHandler() = default;
  MarkupHandler(const MarkupHandler&) = delete;
  MarkupHandler& operator=(const MarkupHandler&) = delete;
  virtual ~MarkupHandler() = default;

  // Returning false skips the element and its descendants.
  virtual bool on_start_element(const Tag& tag) = 0;
  virtual void on_end_element(std::string_view /*name*/) {}
  // `line` is the line number at which `text` starts, in HTML.
  virtual void on_text(std::string_view /*text*/, int /*line*/) {}
};

// Fills part of the buffer and returns the byte count, which is 0 at the end of the input.
using ByteSource = std::function<std::size_t(std::span<char>)>;

enum class Markup : bool { html, xml };

// Throws for nesting past the limit, and for XML that is not well formed.
void parse_markup(Markup kind, const ByteSource& source, MarkupHandler& handler);

void check_nesting_depth(int depth);

// Compares ASCII letters only. `lower_case` has no capitals.
bool equals_ignoring_case(std::string_view text, std::string_view lower_case);

}  // namespace quoth
