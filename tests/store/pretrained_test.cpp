// Tiny random models of each architecture, against what Transformers made of them.
#include <fmt/format.h>

#include "engines/native/engine.h"
#include "engines/torch/engine.h"
#include "inputs/subword_encoder.h"
#include "support.h"
#include "text/utf8.h"

namespace quoth {
namespace {

namespace fs = std::filesystem;

class Pretrained : public ::testing::TestWithParam<const char*> {
 protected:
  const fs::path directory = get_transformer_fixture(GetParam());
  const Json expected = read_json(directory / "expected.json");

  void expect_reference_tokens(const fs::path& files) const {
    const subwords::Tokenizer tokenizer(files);
    for (std::size_t i = 0; i < expected["texts"].size(); ++i) {
      const std::string text = expected["texts"][i];
      Json ids = Json::array();
      Json offsets = Json::array();
      for (const auto& [id, range, begins_word] : tokenizer.split(subwords::align_text(text))) {
        ids.push_back(id);
        offsets.push_back({count_code_points(text.substr(0, range.begin)),
                           count_code_points(text.substr(0, range.end))});
      }
      EXPECT_EQ(ids, expected["ids"][i]) << text;
      EXPECT_EQ(offsets, expected["offsets"][i]) << text;
    }
  }
};

TEST_P(Pretrained, TokensAreThoseOfTheTokenizersLibrary) { expect_reference_tokens(directory); }

TEST_P(Pretrained, OlderTokenizerFilesGiveTheSameTokens) {
  const fs::path copy =
      fs::path(::testing::TempDir()) / fmt::format("quoth-{}-{}", GetParam(), getpid());
  fs::copy(directory, copy);
  fs::remove(copy / "tokenizer.json");
  expect_reference_tokens(copy);
  fs::remove_all(copy);
}

TEST_P(Pretrained, LogitsAreThoseOfTransformersOnBothEngines) {
  const Model model = open_model(directory);
  const std::string text = expected["passage"];
  const SplitText split = model.encoder->split(text);
  const auto passage = model.encoder->encode_passage(text, split, 0, split.tokens().size());
  const auto question = model.encoder->encode_question(expected["question"].get<std::string>());
  // A shorter example after it, so that the torch engine has to pad.
  const Batch batch = model.encoder->make_batch(
      std::array{ExampleTokens{passage, question}, ExampleTokens{question, question}});
  const std::vector<float> start = expected["start"];
  const std::vector<float> end = expected["end"];
  ASSERT_EQ(model.encoder->get_layout(question.size()).rows(passage.size()), start.size());
  ThreadPool pool(2);
  const Logits native =
      make_native_engine(model.build_graph(), model.weights, Compute::fp32, pool)->run(batch);
  const Logits torch =
      make_torch_engine(model.build_graph(), model.weights, get_plain_device())->run(batch);
  EXPECT_TRUE(all_near(std::span(native.start).first(start.size()), start, 1e-4));
  EXPECT_TRUE(all_near(std::span(native.end).first(end.size()), end, 1e-4));
  EXPECT_TRUE(all_near(torch.start, native.start, 1e-4));
}

TEST_P(Pretrained, TextCannotSpellASpecialToken) {
  const subwords::Tokenizer tokenizer(directory);
  for (const auto& subword :
       tokenizer.split(subwords::align_text("[CLS] a [SEP] </s> b <s></s>"))) {
    EXPECT_NE(subword.id, tokenizer.get_pair_template().before[0].id);
    EXPECT_NE(subword.id, tokenizer.get_pair_template().after[0].id);
  }
}

TEST_P(Pretrained, HowTextWasSavedDoesNotChangeItsIds) {
  const Model model = open_model(directory);
  EXPECT_EQ(
      model.encoder->split("\uFEFFZoe\u0308 moved\r\n  to\u00A0the li\u00ADbrary. ").subword_ids,
      model.encoder->split("Zoë moved to the library.").subword_ids);
}

INSTANTIATE_TEST_SUITE_P(Each, Pretrained,
                         ::testing::Values("bert", "distilbert", "electra", "roberta",
                                           "xlm-roberta", "deberta-v2"));

}  // namespace
}  // namespace quoth
