#include "text/subwords/tokenizer.h"

#include <algorithm>

#include "text/subwords/description.h"

namespace quoth::subwords {
namespace {

WordSplitter make_splitter(const Json& steps, Vocabulary vocabulary) {
  const Json& model = steps.at("model");
  // Older files do not say.
  std::string type = model.contains("max_input_chars_per_word") ? "WordPiece" : "BPE";
  type = model.value("type", model.contains("unk_id") ? "Unigram" : type);
  const auto& pieces = vocabulary.pieces;
  if (type == "WordPiece") {
    const auto unknown = std::ranges::find(pieces, model.at("unk_token").get<std::string>());
    vocabulary.unknown = static_cast<std::int32_t>(unknown - pieces.begin());
  }
  for (const Json& added : steps.at("added_tokens")) {
    if (!added.at("special"))
      fail("its added token {} is not supported", added.at("content").dump());
    if (const std::size_t id = added.at("id"); id < pieces.size()) vocabulary.pieces[id] = {};
  }
  for (const char* key : {"byte_fallback", "ignore_merges", "dropout", "end_of_word_suffix"}) {
    const Json value = model.value(key, Json());
    if (!value.is_null() && value != false && value != Json("") && value != 0)
      fail("{} is not supported", key);
  }
  if (type == "WordPiece") {
    return make_word_piece_splitter(std::move(vocabulary), model.at("continuing_subword_prefix"),
                                    model.at("max_input_chars_per_word"));
  }
  if (type == "Unigram" && vocabulary.scores.size() == pieces.size()) {
    vocabulary.unknown = model.at("unk_id");
    return make_unigram_splitter(std::move(vocabulary));
  }
  const Json& first_step = steps.at("pre_tokenizer");
  if (type != "BPE" || first_step.is_null() || first_step.at("type") != "ByteLevel")
    fail("its model, {}, is not WordPiece, Unigram or byte-level BPE", type);
  return make_bpe_splitter(vocabulary);
}

PairTemplate parse_template(const Json& description) {
  PairTemplate pair;
  std::string order;
  for (const Json& item : description.at("pair")) {
    if (item.contains("Sequence")) {
      order += item.at("Sequence").at("id").get<std::string>();
      (order == "A" ? pair.question_segment : pair.passage_segment) =
          item["Sequence"].at("type_id");
      continue;
    }
    const Json& token = item.at("SpecialToken");
    auto& tokens = order == "A" ? pair.between : pair.after;
    for (const Json& id :
         description.at("special_tokens").at(token.at("id").get<std::string>()).at("ids"))
      (order.empty() ? pair.before : tokens).push_back({id, token.at("type_id")});
  }
  if (order != "AB") fail("its template does not put the question before the passage");
  return pair;
}

}  // namespace

Tokenizer::Tokenizer(const std::filesystem::path& directory) try {
  Description description = describe_tokenizer(directory);
  for (const std::string& name : description.files) files_.emplace(name, directory / name);
  normalizers_ = parse_normalizers(description.steps.at("normalizer"));
  pre_tokenizers_ = parse_pre_tokenizers(description.steps.at("pre_tokenizer"));
  id_count_ = description.vocabulary.pieces.size();
  split_word_ = make_splitter(description.steps, std::move(description.vocabulary));
  read_post_processor(description.steps.at("post_processor"));
  if (pair_.before.empty()) fail("it puts no token first, where \"no answer\" would point");
  for (const PairTemplate::SpecialToken token : pair_.list_tokens())
    id_count_ = std::max(id_count_, std::size_t{static_cast<std::uint32_t>(token.id)} + 1);
} catch (const Json::exception& error) {
  fail("the tokenizer in {} is damaged ({}); download it again", directory.string(),
       get_error_message(error));
} catch (const Error& error) {
  fail("cannot use the tokenizer in {}: {}", directory.string(), error.what());
}

void Tokenizer::read_post_processor(const Json& description) {
  if (description.is_null()) return;
  const std::string type = description.at("type");
  if (type == "RobertaProcessing" || type == "ByteLevel") {
    trim_offsets_ = description.at("trim_offsets");
    add_prefix_space_ = description.at("add_prefix_space");
  }
  if (type == "Sequence") {
    for (const Json& inner : description.at("processors")) read_post_processor(inner);
  } else if (type == "TemplateProcessing") {
    pair_ = parse_template(description);
  } else if (type == "BertProcessing" || type == "RobertaProcessing") {
    const std::int32_t first = description.at("cls").at(1);
    const std::int32_t separator = description.at("sep").at(1);
    const std::int32_t second = type == "BertProcessing" ? 1 : 0;
    pair_ = {{{first, 0}}, {{separator, 0}}, {{separator, second}}, 0, second};
    if (type == "RobertaProcessing") pair_.between.push_back({separator, 0});
  } else if (type != "ByteLevel") {
    fail("its post-processor, {}, is not supported", type);
  }
}

std::vector<Subword> Tokenizer::split(AlignedText text) const {
  for (const Normalizer& normalize : normalizers_) text = normalize(text);
  if (text.text.empty()) return {};
  const auto size = static_cast<std::uint32_t>(text.text.size());
  Words words{std::move(text), {{0, size}}};
  for (const PreTokenizer& step : pre_tokenizers_) step(words);
  std::vector<Subword> subwords;
  for (const ByteRange word : words.ranges) {
    const std::size_t first = subwords.size();
    split_word_(words.text.text, word, subwords);
    subwords[first].begins_word = true;
  }
  for (Subword& subword : subwords) {
    const ByteRange normalized_range = subword.range;
    subword.range = words.text.get_origin(normalized_range);
    if (!trim_offsets_) continue;
    const std::string_view piece = normalized_range.in(words.text.text);
    const std::size_t leading = std::min(piece.find_first_not_of(' '), piece.size());
    if (leading == 1 && add_prefix_space_ && subword.range.begin == 0) continue;
    subword.range =
        leading == piece.size()
            ? ByteRange{subword.range.end, subword.range.end}
            : words.text.get_origin({static_cast<std::uint32_t>(normalized_range.begin + leading),
                                     static_cast<std::uint32_t>(normalized_range.begin +
                                                                piece.find_last_not_of(' ') + 1)});
  }
  return subwords;
}

}  // namespace quoth::subwords
