// Reads a Hugging Face config.json. The defaults are those of Transformers.
#include <array>
#include <set>

#include "base/settings.h"
#include "models/transformer.h"

namespace quoth {
namespace {

struct Kind {
  std::string_view type;
  std::string_view class_name;
  std::string_view prefix;
};

constexpr auto kKinds = std::to_array<Kind>({{"bert", "Bert", "bert"},
                                             {"distilbert", "DistilBert", "distilbert"},
                                             {"electra", "Electra", "electra"},
                                             {"roberta", "Roberta", "roberta"},
                                             {"xlm-roberta", "XLMRoberta", "roberta"},
                                             {"deberta-v2", "DebertaV2", "deberta"}});

struct Config {
  const Json& json;
  std::string_view name;

  [[nodiscard]] int number(const char* key, int low, int high, const Json& usual = {}) const {
    const Json value = json.value(key, usual);
    if (!value.is_number_integer()) fail("{}: {} must be a whole number", name, key);
    SettingChecks{name}.within(key, value.get<std::int64_t>(), low, high);
    return value;
  }

  void require(const char* key, const Json& supported, const Json& usual) const {
    if (const Json value = json.value(key, usual); value != supported)
      fail("{}: {} is {}, and Quoth supports only {}", name, key, value.dump(), supported.dump());
  }
};

void read_deberta(const Config& config, Transformer& model_config) {
  config.require("relative_attention", true, false);
  config.require("share_att_key", true, false);
  config.require("position_biased_input", false, true);
  config.require("norm_rel_ebd", "layer_norm", "none");
  config.require("conv_kernel_size", 0, 0);
  config.require("embedding_size", model_config.hidden, model_config.hidden);
  config.require("attention_head_size", model_config.hidden / model_config.heads,
                 model_config.hidden / model_config.heads);
  // It may be a list, or one string.
  const std::string terms = config.json.value("pos_att_type", Json()).dump();
  if (!terms.contains("c2p") || !terms.contains("p2c"))
    fail("{}: pos_att_type is {}, and Quoth supports only p2c with c2p", config.name, terms);
  model_config.position_buckets = config.number("position_buckets", 4, 4096, -1);
  model_config.position_reach = config.number("max_relative_positions", -1, 1 << 16, -1);
  if (model_config.position_reach < 1) model_config.position_reach = model_config.positions;
  SettingChecks{config.name}.within("max_relative_positions", model_config.position_reach,
                                    (model_config.position_buckets / 2) + 2, 1 << 16);
  model_config.positions = 0;
}

}  // namespace

Transformer parse_transformer(const Json& json, std::string_view name) try {
  const Config config{json, name};
  Transformer model_config;
  model_config.config = json.dump();
  model_config.type = json.at("model_type");
  const auto* kind = std::ranges::find(kKinds, model_config.type, &Kind::type);
  if (kind == kKinds.end()) {
    fail(
        "{}: the {} architecture is not supported; choose a BERT, DistilBERT, ELECTRA, RoBERTa, "
        "XLM-RoBERTa or DeBERTa-v3 model",
        name, model_config.type);
  }
  model_config.reader_class = std::string(kind->class_name) + "ForQuestionAnswering";
  model_config.prefix = kind->prefix;
  const bool distilled = model_config.type == "distilbert";
  const bool deberta = model_config.type == "deberta-v2";
  model_config.vocabulary = config.number("vocab_size", 1, 1 << 24);
  model_config.hidden = config.number(distilled ? "dim" : "hidden_size", 1, 8192);
  model_config.layers = config.number(distilled ? "n_layers" : "num_hidden_layers", 1, 128);
  model_config.heads = config.number(distilled ? "n_heads" : "num_attention_heads", 1, 256);
  if (model_config.hidden % model_config.heads != 0)
    fail("{}: the width must be a multiple of the heads", name);
  model_config.feed_forward =
      config.number(distilled ? "hidden_dim" : "intermediate_size", 1, 32768);
  model_config.embedding_width = model_config.type == "electra"
                                     ? config.number("embedding_size", 1, 8192, 128)
                                     : model_config.hidden;
  const char* activation = distilled ? "activation" : "hidden_act";
  SettingChecks{name}.among(activation, json.value(activation, "gelu"), {"gelu", "relu"});
  model_config.relu = json.value(activation, "gelu") == "relu";
  model_config.epsilon =
      distilled ? 1e-12F : json.value("layer_norm_eps", deberta ? 1e-7F : 1e-12F);
  SettingChecks{name}.within("layer_norm_eps", model_config.epsilon, 1e-30F, 1.0F);
  model_config.segments = distilled ? 0 : config.number("type_vocab_size", 0, 256, deberta ? 0 : 2);
  model_config.positions = config.number("max_position_embeddings", 32, 1 << 16, 512);
  if (model_config.prefix == "roberta")
    model_config.first_position = config.number("pad_token_id", 0, 8, 1) + 1;
  model_config.max_tokens = model_config.positions - model_config.first_position;
  config.require("position_embedding_type", "absolute", "absolute");
  config.require("is_decoder", false, false);
  config.require("pruned_heads", Json::object(), Json::object());
  config.require("quantization_config", nullptr, nullptr);
  if (deberta) read_deberta(config, model_config);
  return model_config;
} catch (const Json::exception& problem) {
  fail("{} has a setting of the wrong type: {}", name, get_error_message(problem));
}

}  // namespace quoth
