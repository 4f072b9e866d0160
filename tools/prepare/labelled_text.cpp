#include "prepare/labelled_text.h"

#include <algorithm>

#include "base/json.h"
#include "base/limits.h"
#include "base/lines.h"
#include "inputs/word_encoder.h"
#include "text/utf8.h"

namespace quoth {
namespace {

std::vector<LabelledRange> read_ranges(const Json& list, const std::vector<std::uint32_t>& bytes) {
  std::vector<LabelledRange> ranges;
  for (const Json& entry : list) {
    const auto [begin, end, label] = entry.get<std::tuple<std::size_t, std::size_t, std::string>>();
    ranges.push_back({{bytes.at(begin), bytes.at(end)}, label});
  }
  return ranges;
}

// 0 for a label that Quoth does not have.
std::uint8_t find_label_id(std::string_view label, std::span<const std::string_view> labels) {
  const auto found = std::ranges::find(labels, label);
  return static_cast<std::uint8_t>(found != labels.end() ? found - labels.begin() : 0);
}

void mark_entity(const LabelledRange& entity, LabelledText& text) {
  const auto first =
      std::ranges::find(text.tokens, entity.bytes.begin, &ByteRange::begin) - text.tokens.begin();
  const auto last =
      std::ranges::find(text.tokens, entity.bytes.end, &ByteRange::end) - text.tokens.begin();
  const int type = find_label_id(entity.label, kEntityTypes);
  if (type == 0 || first > last || last == std::ssize(text.tokens)) return;
  for (auto i = first; i <= last; ++i)
    text.tags[i].entity_label = entity_label(type, EntityPosition::inner);
  text.tags[first].entity_label = entity_label(type, EntityPosition::first);
  text.tags[last].entity_label =
      entity_label(type, first == last ? EntityPosition::only : EntityPosition::last);
}

LabelledText align(const Json& row) {
  const auto source = row.at("text").get<std::string>();
  std::vector<std::uint32_t> bytes = {0};
  while (bytes.back() < source.size())
    bytes.push_back(bytes.back() + decode_code_point(source, bytes.back()).bytes);

  LabelledText text;
  text.tokens = tokenize(source);
  text.words = normalize_tokens(source, text.tokens);
  text.tags.resize(text.tokens.size());
  const std::vector<LabelledRange> parts = read_ranges(row.at("tags"), bytes);
  auto part = parts.begin();
  for (std::size_t i = 0; i < text.tokens.size(); ++i) {
    while (part != parts.end() && part->bytes.end <= text.tokens[i].begin) ++part;
    if (part != parts.end())
      text.tags[i].part_of_speech = find_label_id(part->label, kPartsOfSpeech);
  }
  text.entities = read_ranges(row.at("entities"), bytes);
  for (const LabelledRange& entity : text.entities) mark_entity(entity, text);
  return text;
}

}  // namespace

std::vector<LabelledText> read_labelled_texts(const std::filesystem::path& path) {
  std::vector<LabelledText> texts;
  LineReader lines(path, kMaxDocumentBytes);
  while (const auto line = lines.next()) {
    texts.push_back(
        align(parse_json(*line, fmt::format("{}, line {}", lines.name(), lines.number()))));
  }
  return texts;
}

}  // namespace quoth
