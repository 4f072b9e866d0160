#include "text/subwords/description.h"

#include <fmt/ranges.h>
#include <simdjson.h>

#include <algorithm>
#include <ranges>

#include "base/files.h"
#include "base/limits.h"
#include "text/subwords/sentencepiece.h"

namespace quoth::subwords {
namespace {

namespace fs = std::filesystem;
using Element = simdjson::dom::element;

// Vocabularies are megabytes of JSON, and are read at every start.
Element load_json(const fs::path& file, Vocabulary& vocabulary) {
  const auto parser = std::make_shared<simdjson::dom::parser>();
  vocabulary.storage.push_back(parser);
  return parser->parse(read_file(file, kMaxDocumentBytes));
}

std::string_view load_bytes(const fs::path& file, Vocabulary& vocabulary) {
  const auto bytes = std::make_shared<std::string>(read_file(file, kMaxDocumentBytes));
  vocabulary.storage.push_back(bytes);
  return *bytes;
}

std::vector<std::string_view> load_lines(const fs::path& file, Vocabulary& vocabulary) {
  std::string_view text = load_bytes(file, vocabulary);
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    std::string_view& line = lines.emplace_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (line.ends_with('\r')) line.remove_suffix(1);
  }
  return lines;
}

void read_pieces(Element pieces, Vocabulary& vocabulary) {
  if (pieces.is_array()) {
    for (const Element entry : pieces.get_array()) {
      vocabulary.pieces.push_back(entry.at(0).get_string());
      vocabulary.scores.push_back(entry.at(1).get_double());
    }
    return;
  }
  const simdjson::dom::object ids = pieces;
  for (const auto [piece, value] : ids) {
    const std::uint64_t id = value.get_uint64();
    // Ids may skip a few numbers.
    if (id > 2 * ids.size()) fail("its vocabulary has an id of {}", id);
    vocabulary.pieces.resize(std::max<std::size_t>(vocabulary.pieces.size(), id + 1));
    vocabulary.pieces[id] = piece;
  }
}

void add_merge(std::string_view line, Vocabulary& vocabulary) {
  const std::size_t space = line.find(' ');
  vocabulary.merges.emplace_back(line.substr(0, space), line.substr(space + 1));
}

Json make_binary(std::string_view bytes) { return Json::binary({bytes.begin(), bytes.end()}); }

std::string decode_base64(std::string_view text) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  for (std::size_t i = 1; i < text.size() && text[i] != '='; ++i) {
    const std::size_t bits = (kDigits.find(text[i - 1]) << 6U) | kDigits.find(text[i]);
    if (i % 4 != 0) bytes += static_cast<char>(bits >> (6 - (2 * (i % 4))));
  }
  return bytes;
}

void decode_character_maps(Json& normalizer) {
  if (!normalizer.is_structured()) return;
  for (Json& inner : normalizer) decode_character_maps(inner);
  if (!normalizer.contains("precompiled_charsmap")) return;
  Json& map = normalizer["precompiled_charsmap"];
  map = make_binary(map.is_null() ? "" : decode_base64(map.get<std::string>()));
}

Json convert_to_json(Element element) { return parse_json(simdjson::minify(element), "it"); }

void read_tokenizer_json(const fs::path& file, Description& out) {
  const Element root = load_json(file, out.vocabulary);
  for (const char* key : {"added_tokens", "normalizer", "pre_tokenizer", "post_processor"})
    out.steps[key] = convert_to_json(root[key]);
  decode_character_maps(out.steps["normalizer"]);
  for (const auto [key, value] : root["model"].get_object()) {
    if (key == "vocab") {
      read_pieces(value, out.vocabulary);
    } else if (key == "merges") {
      for (const Element merge : value.get_array()) {
        if (merge.is_string()) {
          add_merge(merge, out.vocabulary);
        } else {
          out.vocabulary.merges.emplace_back(merge.at(0).get_string(), merge.at(1).get_string());
        }
      }
    } else {
      out.steps["model"][key] = convert_to_json(value);
    }
  }
}

// Marks a token as special, if the vocabulary or added_tokens.json has it, and returns [text, id].
Json add_special_token(const std::string& text, Description& out) {
  const auto& pieces = out.vocabulary.pieces;
  const auto found = std::ranges::find(pieces, text);
  const Json id = found != pieces.end() ? Json(found - pieces.begin())
                                        : out.added_token_ids.value(text, Json());
  if (id.is_null()) return nullptr;
  out.steps["added_tokens"].push_back({{"id", id}, {"content", text}, {"special", true}});
  return {text, id};
}

// Whether `config`, a tokenizer_config.json or a special_tokens_map.json, makes `text` special.
bool declares_special_token(const Json& config, const std::string& text) {
  const auto is_token = [&](const Json& token) {
    return (token.is_object() ? token.value("content", Json()) : token) == Json(text);
  };
  const auto is_special_token = [&](const Json& token) {
    return is_token(token) && token.value("special", false);
  };
  for (const auto& [key, value] : config.items()) {
    if ((key.ends_with("_token") && is_token(value)) ||
        (key.ends_with("_special_tokens") && std::any_of(value.begin(), value.end(), is_token)) ||
        (key == "added_tokens_decoder" &&
         std::any_of(value.begin(), value.end(), is_special_token)))
      return true;
  }
  return false;
}

void add_bert_special_tokens(Description& out) {
  for (const char* text : {"[PAD]", "[UNK]", "[MASK]"}) add_special_token(text, out);
  out.steps["post_processor"] = {{"type", "BertProcessing"},
                                 {"cls", add_special_token("[CLS]", out)},
                                 {"sep", add_special_token("[SEP]", out)}};
}

void add_roberta_special_tokens(bool trim, Description& out) {
  for (const char* text : {"<pad>", "<unk>", "<mask>"}) add_special_token(text, out);
  out.steps["post_processor"] = {{"type", "RobertaProcessing"},
                                 {"cls", add_special_token("<s>", out)},
                                 {"sep", add_special_token("</s>", out)},
                                 {"trim_offsets", trim},
                                 {"add_prefix_space", false}};
}

void read_bert(const fs::path& directory, Description& out) {
  out.vocabulary.pieces = load_lines(directory / "vocab.txt", out.vocabulary);
  out.steps = R"({"normalizer": {"type": "BertNormalizer", "clean_text": true, "lowercase": true,
                                 "handle_chinese_chars": true, "strip_accents": null},
                  "pre_tokenizer": {"type": "BertPreTokenizer"},
                  "model": {"unk_token": "[UNK]", "continuing_subword_prefix": "##",
                            "max_input_chars_per_word": 100}})"_json;
  add_bert_special_tokens(out);
}

void read_roberta(const fs::path& directory, Description& out) {
  read_pieces(load_json(directory / "vocab.json", out.vocabulary), out.vocabulary);
  for (const std::string_view line : load_lines(directory / "merges.txt", out.vocabulary)) {
    if (!line.empty() && !line.starts_with("#version")) add_merge(line, out.vocabulary);
  }
  out.steps = R"({"normalizer": null, "model": {"type": "BPE"},
                  "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": false}})"_json;
  add_roberta_special_tokens(true, out);
}

// With the steps that Transformers gives DeBERTa's file, or XLM-RoBERTa's.
void read_sentencepiece(const fs::path& file, const Json& settings, Description& out) {
  const bool deberta = file.filename() == "spm.model";
  if (settings.value("split_by_punct", false)) fail("split_by_punct is not supported");
  SentencePieceModel model = parse_sentencepiece(load_bytes(file, out.vocabulary));
  model.vocabulary.storage = std::move(out.vocabulary.storage);
  Vocabulary& vocabulary = out.vocabulary = std::move(model.vocabulary);
  const Json map = {{"type", "Precompiled"},
                    {"precompiled_charsmap", make_binary(model.character_map)}};
  const Json strip = {{"type", "Strip"}, {"strip_left", deberta}, {"strip_right", true}};
  const Json spaces = {
      {"type", "Replace"}, {"pattern", {{"Regex", " {2,}"}}}, {"content", deberta ? " " : "▁"}};
  Json steps = deberta ? Json::array({strip, map, spaces}) : Json::array({map, strip, spaces});
  if (deberta && settings.value("do_lower_case", false))
    steps.insert(steps.begin(), R"({"type": "Lowercase"})"_json);
  out.steps = {{"normalizer", {{"type", "Sequence"}, {"normalizers", steps}}},
               {"pre_tokenizer", {{"type", "Metaspace"}, {"replacement", "▁"}}}};
  if (!deberta && vocabulary.pieces.size() > 3) {
    // Its ids are fairseq's, which has four special tokens where the file has three.
    vocabulary.pieces.insert(vocabulary.pieces.begin(), "");
    vocabulary.scores.insert(vocabulary.scores.begin(), 0);
    std::ranges::copy(std::array{"<s>", "<pad>", "</s>", "<unk>"}, vocabulary.pieces.begin());
    vocabulary.unknown = 3;
  }
  out.steps["model"] = {{"unk_id", vocabulary.unknown}};
  deberta ? add_bert_special_tokens(out) : add_roberta_special_tokens(false, out);
}

// Transformers lets tokenizer_config.json override the other files.
void apply_settings(const Json& settings, Json& steps) {
  const auto override_setting = [&](const char* step, const char* type, const char* key,
                                    const char* setting) {
    if (steps[step].is_object() && steps[step]["type"] == type && settings.contains(setting))
      steps[step][key] = settings[setting];
  };
  override_setting("normalizer", "BertNormalizer", "lowercase", "do_lower_case");
  override_setting("normalizer", "BertNormalizer", "strip_accents", "strip_accents");
  override_setting("normalizer", "BertNormalizer", "handle_chinese_chars",
                   "tokenize_chinese_chars");
  override_setting("pre_tokenizer", "ByteLevel", "add_prefix_space", "add_prefix_space");
  override_setting("post_processor", "RobertaProcessing", "add_prefix_space", "add_prefix_space");
  if (settings.value("padding_side", "right") != "right")
    fail("padding on the left, which puts the passage first, is not supported");
}

}  // namespace

Description describe_tokenizer(const fs::path& directory) try {
  const auto exists = [&](const std::string& name) { return fs::exists(directory / name); };
  const auto sets = select_tokenizer_file_sets(directory);
  const auto files =
      std::ranges::find_if(sets, [&](const auto& set) { return std::ranges::all_of(set, exists); });
  if (files == sets.end()) fail("it needs one of these sets of files: {}", sets);
  Description out{.steps = {}, .vocabulary = {}, .files = *files};
  const auto read_optional_json = [&](const char* name) {
    return exists(name) ? read_json(directory / out.files.emplace_back(name)) : Json::object();
  };
  const Json settings = read_optional_json(kTokenizerConfigFile);
  out.added_token_ids = read_optional_json(kAddedTokensFile);
  const std::string& first = files->front();
  if (first == "tokenizer.json") {
    read_tokenizer_json(directory / first, out);
  } else if (first == "vocab.txt") {
    read_bert(directory, out);
  } else if (first == "vocab.json") {
    read_roberta(directory, out);
  } else {
    read_sentencepiece(directory / first, settings, out);
  }
  if (first != "tokenizer.json") {
    Json& added_tokens = out.steps["added_tokens"];
    // Read only if needed, since the files that were read make up a model's checksum.
    Json special_tokens;
    for (const auto& entry : out.added_token_ids.items()) {
      const std::string& text = entry.key();
      const auto has_text = [&](const Json& token) { return token["content"] == Json(text); };
      if (std::any_of(added_tokens.begin(), added_tokens.end(), has_text)) continue;
      bool is_special = declares_special_token(settings, text);
      if (!is_special) {
        if (special_tokens.is_null()) special_tokens = read_optional_json(kSpecialTokensFile);
        is_special = declares_special_token(special_tokens, text);
      }
      added_tokens.push_back({{"id", entry.value()}, {"content", text}, {"special", is_special}});
    }
  }
  apply_settings(settings, out.steps);
  return out;
} catch (const simdjson::simdjson_error& error) {
  fail("its vocabulary is damaged ({})", error.what());
}

}  // namespace quoth::subwords
