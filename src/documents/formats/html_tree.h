// Balances HTML's tags as the standard's tree construction does, which libxml2 does not implement.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace quoth {

// The stack of open elements. It omits foster parenting, and does not reopen formatting elements.
class HtmlElementStack {
 public:
  // `on_close` is called once for each element that was opened, innermost first.
  explicit HtmlElementStack(std::function<void(std::string_view name)> on_close)
      : on_close_(std::move(on_close)) {}

  // Closes the elements that the start tag `name` ends. Returns whether it opens an element.
  bool process_start_tag(std::string_view name);
  // Call this after reporting the element that process_start_tag opened.
  void close_void_element();
  void process_end_tag(std::string_view name);
  void close_all() { close_from(0); }

 private:
  struct Element {
    std::string name;
    std::uint32_t categories;
  };

  void close_from(std::size_t index);
  // Closes the innermost element that matches `name` or `categories`, unless one in `boundaries`
  // is nested in it.
  void close_in_scope(std::string_view name, std::uint32_t categories, std::uint32_t boundaries);
  [[nodiscard]] bool is_current(std::uint32_t categories) const;

  std::function<void(std::string_view)> on_close_;
  std::vector<Element> elements_;
};

}  // namespace quoth
