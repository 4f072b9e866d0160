#include "inputs/tag_features.h"

#include <algorithm>
#include <limits>

#include "base/hash.h"
#include "text/utf8.h"

namespace quoth {
namespace {

// Each argument is a template's value; its position tells the templates apart.
template <class... Values>
std::array<std::uint32_t, sizeof...(Values)> keys(std::uint64_t family, Values... values) {
  std::uint64_t position = family << 8U;
  return {static_cast<std::uint32_t>(hash_mix(++position, values))...};
}

template <class... Values>
constexpr std::uint64_t both(Values... values) {
  std::uint64_t joined = 0;
  ((joined = (joined + values + 1) * 0x9e3779b97f4a7c15U), ...);
  return joined;
}

// "McDonald" is "XxXxx", and "1987" is "dddd".
std::string get_word_shape(std::string_view word, std::string_view lower) {
  std::string shape;
  for (std::size_t at = 0; at < word.size(); at += decode_code_point(word, at).bytes) {
    const auto [value, bytes] = decode_code_point(word, at);
    char symbol = bytes == 1 ? static_cast<char>(value) : 'x';
    if (value >= 'a' && value <= 'z') symbol = 'x';
    if (value >= '0' && value <= '9') symbol = 'd';
    if (at >= lower.size() || lower.substr(at, bytes) != word.substr(at, bytes)) symbol = 'X';
    const std::size_t longest = symbol == 'd' ? 4 : 2;
    if (!shape.ends_with(std::string(longest, symbol))) shape += symbol;
  }
  return shape;
}

std::uint64_t get_part_of_speech(std::span<const Tags> tags, int index) {
  return index >= 0 && index < std::ssize(tags) ? tags[index].part_of_speech : 0;
}

}  // namespace

std::uint32_t hash_word_class(std::string_view lower) {
  return static_cast<std::uint32_t>(hash_bytes(lower));
}

TagContext::Traits TagContext::describe(const std::string& word, const HashIndex& word_classes) {
  const std::string lowered = to_lower(word);
  const std::string_view lower = lowered;
  const std::string shape = get_word_shape(word, lower);
  Traits traits{.word = hash_bytes(word),
                .lower = hash_bytes(lower),
                .shape = hash_bytes(shape),
                .prefix = hash_bytes(std::string_view(word).substr(0, 3))};
  for (std::size_t length = 1; length <= traits.suffixes.size(); ++length) {
    traits.suffixes[length - 1] =
        hash_bytes(lower.substr(lower.size() - std::min(length, lower.size())));
  }
  const auto word_class = word_classes.find(hash_word_class(lower));
  traits.fine_class = word_class ? *word_class + 2 : 1;
  traits.coarse_class = word_class ? (*word_class / kFineClasses) + 2 : 1;
  traits.initial = static_cast<std::uint32_t>(std::string_view("xXd").find(shape[0]) + 2);
  return traits;
}

TagContext::TagContext(std::span<const std::string> words, const HashIndex& word_classes)
    : traits_(words.size() + kMargin + kMargin) {
  for (std::size_t i = 0; i < words.size(); ++i)
    traits_[i + kMargin] = describe(words[i], word_classes);
}

std::array<std::uint32_t, 22> TagContext::get_word_features(int index) const {
  const Traits* at = &traits_[index + kMargin];
  const Traits& word = *at;
  return keys(1, word.word, word.lower, word.shape, word.prefix, word.suffixes[0], word.suffixes[1],
              word.suffixes[2], word.suffixes[3], both(word.fine_class, word.initial),
              both(word.coarse_class, word.suffixes[1]), at[-1].lower, at[-2].lower, at[1].lower,
              at[2].lower, at[-1].fine_class, at[1].fine_class, at[2].coarse_class,
              both(at[1].suffixes[1], at[1].initial), both(at[-1].lower, word.lower),
              both(word.lower, at[1].lower), both(word.lower, at[1].coarse_class),
              both(at[-1].initial, word.initial, at[1].initial, at[2].initial));
}

std::array<std::uint32_t, 4> TagContext::get_history_features(int index,
                                                              std::span<const Tags> tags) const {
  const Traits& word = traits_[index + kMargin];
  const std::uint64_t last = get_part_of_speech(tags, index - 1);
  const std::uint64_t before = get_part_of_speech(tags, index - 2);
  return keys(2, both(last, word.initial), both(last, before), both(last, word.lower),
              both(last, word.suffixes[1], word.initial));
}

std::array<std::uint32_t, 30> TagContext::get_entity_features(int index,
                                                              std::span<const Tags> tags) const {
  const Traits* at = &traits_[index + kMargin];
  const Traits& word = *at;
  const auto tag = [&](int offset) { return get_part_of_speech(tags, index + offset); };
  return keys(
      3, word.word, word.lower, word.shape, word.prefix, both(word.suffixes[1], word.initial),
      both(word.suffixes[2], word.initial), both(word.suffixes[3], word.initial),
      both(word.fine_class, word.initial), both(word.coarse_class, tag(0)), at[-1].word, at[1].word,
      at[-2].lower, at[2].lower, both(at[-1].fine_class, word.initial),
      both(at[1].fine_class, word.initial), at[-2].fine_class, at[2].fine_class,
      both(at[-1].lower, word.lower), both(word.lower, at[1].lower), both(at[-1].lower, word.shape),
      both(word.shape, at[1].lower), both(at[-1].shape, word.lower), both(word.lower, at[1].shape),
      both(at[-2].lower, at[-1].lower, word.initial), both(word.initial, at[1].lower, at[2].lower),
      both(at[-1].shape, word.shape, at[1].shape), both(tag(-1), tag(0), tag(1)),
      both(tag(-2), tag(-1), tag(0)), both(tag(0), tag(1), tag(2)),
      both(at[-2].initial, at[-1].initial, word.initial, at[1].initial, at[2].initial,
           at[3].initial));
}

void choose_entities(std::span<const EntityScores> scores, std::span<Tags> tags) {
  // Viterbi over states: 0 between entities, or the type of the entity that is still open.
  using Labels = std::array<std::uint8_t, kEntityIds>;
  std::vector<Labels> chosen(scores.size());
  std::array<std::int64_t, kEntityIds> best{};
  std::fill(best.begin() + 1, best.end(), std::numeric_limits<std::int64_t>::min() / 2);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const std::int64_t between = best[0];
    best[0] += scores[i][0];
    for (int type = 1; type < kEntityIds; ++type) {
      const std::int64_t open = best[type];
      const auto consider = [&](int state, std::int64_t from, EntityPosition position) {
        const std::uint8_t label = entity_label(type, position);
        const bool better = from + scores[i][label] > best[state];
        chosen[i][state] = better ? label : chosen[i][state];
        best[state] = std::max(best[state], from + scores[i][label]);
      };
      best[type] = std::numeric_limits<std::int64_t>::min();
      consider(type, between, EntityPosition::first);
      consider(type, open, EntityPosition::inner);
      consider(0, open, EntityPosition::last);
      consider(0, between, EntityPosition::only);
    }
  }
  int state = 0;
  for (std::size_t i = scores.size(); i-- > 0;) {
    const std::uint8_t label = tags[i].entity_label = chosen[i][state];
    const EntityPosition position = get_entity_position(label);
    state = position == EntityPosition::inner || position == EntityPosition::last
                ? get_entity_type(label)
                : 0;
  }
}

}  // namespace quoth
