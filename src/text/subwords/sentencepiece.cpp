// The file is a protocol buffer. Its own library would take longer to load than Quoth takes to
// answer.
#include "text/subwords/sentencepiece.h"

#include <cstring>

#include "base/fail.h"

namespace quoth::subwords {
namespace {

std::string_view read_bytes(std::string_view& bytes, std::uint64_t count) {
  if (count > bytes.size()) fail("its SentencePiece model is damaged");
  return std::exchange(bytes, bytes.substr(count)).substr(0, count);
}

std::uint64_t read_varint(std::string_view& bytes) {
  std::uint64_t number = 0;
  for (unsigned shift = 0;; shift += 7) {
    const auto byte = static_cast<unsigned char>(read_bytes(bytes, 1)[0]);
    number |= std::uint64_t{byte & 0x7FU} << (shift % 64);
    if (byte < 0x80) return number;
  }
}

// Calls visit(field, its number or 0, its bytes or nothing).
template <class Visit>
void for_each_field(std::string_view bytes, const Visit& visit) {
  while (!bytes.empty()) {
    const std::uint64_t tag = read_varint(bytes);
    const std::uint64_t wire_type = tag % 8;
    const std::uint64_t number = wire_type == 0 ? read_varint(bytes) : 0;
    std::uint64_t size = wire_type == 2 ? read_varint(bytes) : 0;
    if (wire_type == 1 || wire_type == 5) size = wire_type == 1 ? 8 : 4;
    visit(tag / 8, number, read_bytes(bytes, size));
  }
}

void add_piece(std::string_view message, SentencePieceModel& model) {
  enum Kind : std::uint8_t { kNormal = 1, kUnknown, kControl, kUserDefined, kUnused, kByte };
  Vocabulary& vocabulary = model.vocabulary;
  const auto id = static_cast<std::int32_t>(vocabulary.pieces.size());
  std::string_view& text = vocabulary.pieces.emplace_back();
  float score = 0;
  for_each_field(message, [&](std::uint64_t field, std::uint64_t number, std::string_view bytes) {
    if (field == 1) text = bytes;
    if (field == 2 && bytes.size() == sizeof(score))
      std::memcpy(&score, bytes.data(), bytes.size());
    if (field != 3) return;
    if (number == kUnknown) vocabulary.unknown = id;
    if (number == kUnknown || number == kControl) model.special_ids.push_back(id);
    if (number == kUserDefined) fail("its user-defined symbols are not supported");
  });
  vocabulary.scores.push_back(score);
}

}  // namespace

SentencePieceModel parse_sentencepiece(std::string_view bytes) {
  SentencePieceModel model;
  for_each_field(bytes, [&](std::uint64_t part, std::uint64_t /*number*/,
                            std::string_view message) {
    if (part == 1) return add_piece(message, model);
    if (part > 3) return;
    for_each_field(message, [&](std::uint64_t field, std::uint64_t number, std::string_view value) {
      if (part == 2 && field == 3 && number != 1)
        fail("its SentencePiece model is not of type unigram, the only supported type");
      if (part == 3 && field == 2) model.character_map = value;
    });
  });
  return model;
}

}  // namespace quoth::subwords
