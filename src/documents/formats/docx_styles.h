// WordprocessingML's styles and automatic numbering (ECMA-376 part 1, 17.7 and 17.9).
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "documents/formats/markup.h"
#include "documents/formats/text_builder.h"

namespace quoth {

// The value of an ST_OnOff attribute. An element such as <w:b/> with no value is on.
bool is_on(std::string_view value);

// The paragraph and run properties that affect the text. An unset one is inherited.
struct DocxProperties {
  // 0 is body text.
  std::optional<int> heading_level;
  std::optional<int> numbering_id;
  std::optional<int> numbering_level;
  std::optional<BlockKind> kind;
  std::optional<VerticalAlignment> alignment;
  std::optional<bool> is_title;
  std::optional<bool> is_table_of_contents;
  std::optional<bool> is_bold;
  std::optional<bool> is_struck;
  std::optional<bool> is_double_struck;
  std::optional<bool> is_hidden;
  std::optional<bool> has_symbol_font;

  // Ignores an element that is not one of these properties.
  void read_element(const Tag& tag);
  void inherit_from(const DocxProperties& parent);
};

class DocxStyles final : public MarkupHandler {
 public:
  bool on_start_element(const Tag& tag) override;

  // With the properties of the styles that it is based on.
  [[nodiscard]] DocxProperties resolve_style(std::string_view id) const;

 private:
  struct Style {
    std::string parent_id;
    DocxProperties properties;
  };

  std::map<std::string, Style, std::less<>> styles_;
  Style* current_ = nullptr;
};

class DocxNumbering final : public MarkupHandler {
 public:
  bool on_start_element(const Tag& tag) override;

  // Advances the list's counter, and returns a label such as "2.1". Empty for a bullet.
  std::string generate_label(int numbering_id, int level);

 private:
  static constexpr int kLevelCount = 9;

  struct Level {
    int start = 0;
    bool is_legal = false;
    std::string format;
    std::string pattern;
  };
  struct Definition {
    std::map<int, Level> levels;
    std::array<std::optional<int>, kLevelCount> counters;
  };
  // Instances of one definition share its counters.
  struct Instance {
    int definition_id = -1;
    std::map<int, Level> level_overrides;
    std::map<int, int> pending_restarts;
  };

  std::map<int, Definition> definitions_;
  std::map<int, Instance> instances_;
  std::map<int, Level>* current_levels_ = nullptr;
  Instance* current_instance_ = nullptr;
  Level* current_level_ = nullptr;
  int overridden_level_ = 0;
};

}  // namespace quoth
