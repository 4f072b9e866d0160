#include "text/subwords/pre_tokenizers.h"

#include "text/subwords/pattern.h"

namespace quoth::subwords {
namespace {

// Each word becomes the matches within it.
PreTokenizer make_regex_splitter(std::string_view expression) {
  return [pattern = Pattern(expression)](Words& words) {
    std::vector<ByteRange> matches;
    for (const ByteRange word : words.ranges) pattern.find_all(words.text.text, word, matches);
    words.ranges = std::move(matches);
  };
}

enum class Prefix : std::uint8_t { none, first_word, every_word };

// Writes spaces as `replacement`, and puts one before words that lack it.
PreTokenizer make_space_replacer(std::string replacement, Prefix prefix) {
  return [replacement = std::move(replacement), prefix](Words& words) {
    const AlignedText source = std::exchange(words.text, {});
    for (ByteRange& word : words.ranges) {
      const std::uint32_t begin = words.text.text.size();
      const std::string_view text = word.in(source.text);
      const ByteRange origin = source.origins[word.begin];
      const bool needs_prefix =
          prefix == Prefix::every_word || (prefix == Prefix::first_word && origin.begin == 0);
      if (needs_prefix && text[0] != ' ' && !text.starts_with(replacement))
        words.text.append(replacement, origin);
      for (std::size_t i = 0; i < text.size(); ++i)
        words.text.append(text[i] == ' ' ? replacement : text.substr(i, 1),
                          source.origins[word.begin + i]);
      word = {begin, static_cast<std::uint32_t>(words.text.text.size())};
    }
  };
}

void add_metaspace(const Json& description, std::vector<PreTokenizer>& steps) {
  if (description.at("replacement") != "▁") fail("its Metaspace replacement is not U+2581");
  const std::string scheme = description.value("prepend_scheme", "always");
  Prefix prefix = scheme == "first" ? Prefix::first_word : Prefix::every_word;
  if (scheme == "never" || !description.value("add_prefix_space", true)) prefix = Prefix::none;
  steps.push_back(make_space_replacer("▁", prefix));
  if (description.value("split", true)) steps.push_back(make_regex_splitter("▁[^▁]*+|[^▁]++"));
}

void add_pre_tokenizers(const Json& description, std::vector<PreTokenizer>& steps) {
  if (description.is_null()) return;
  const std::string type = description.at("type");
  if (type == "Sequence") {
    for (const Json& inner : description.at("pretokenizers")) add_pre_tokenizers(inner, steps);
  } else if (type == "BertPreTokenizer") {
    steps.push_back(make_regex_splitter(R"([^\p{White_Space}\p{P}$+<=>^`|~]++|\P{White_Space})"));
  } else if (type == "WhitespaceSplit") {
    steps.push_back(make_regex_splitter(R"(\P{White_Space}++)"));
  } else if (type == "Metaspace") {
    add_metaspace(description, steps);
  } else if (type == "ByteLevel" && description.value("use_regex", true)) {
    if (description.at("add_prefix_space"))
      steps.push_back(make_space_replacer(" ", Prefix::every_word));
    // GPT-2's: contractions, then runs of one kind of character with the space before them.
    steps.push_back(make_regex_splitter(R"('(?:[stmd]|re|ve|ll)| ?\p{L}++| ?\p{N}++)"
                                        R"(| ?[^\p{White_Space}\p{L}\p{N}]++)"
                                        R"(|\p{White_Space}+(?!\P{White_Space})|\p{White_Space})"));
  } else {
    fail("its pre-tokenizer, {}, is not supported", type);
  }
}

}  // namespace

std::vector<PreTokenizer> parse_pre_tokenizers(const Json& description) {
  std::vector<PreTokenizer> steps;
  add_pre_tokenizers(description, steps);
  return steps;
}

}  // namespace quoth::subwords
