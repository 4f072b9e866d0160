#include "server/openapi.h"

#include "base/json.h"
#include "reader/option_table.h"
#include "server/assets.h"

namespace quoth::server {
namespace {

template <class Options>
void add_option_schemas(const Options& defaults, OrderedJson& properties) {
  for_each_option(defaults, [&]<class Field>(const auto& spec, const Field& field) {
    using Value = OptionValue<Field>;
    OrderedJson& schema = properties[spec.name];
    if constexpr (std::is_same_v<Value, bool>) {
      schema["type"] = "boolean";
    } else {
      schema = {{"type", std::is_integral_v<Value> ? "integer" : "number"},
                {"minimum", static_cast<Value>(spec.minimum)},
                {"maximum", static_cast<Value>(spec.maximum)}};
    }
    schema["description"] = spec.help;
    if (const std::optional<Value> value = field; value.has_value()) schema["default"] = *value;
  });
}

}  // namespace

std::string build_openapi_document() {
  OrderedJson document = OrderedJson::parse(get_asset("openapi.json"));
  OrderedJson& schemas = document["components"]["schemas"];
  add_option_schemas(AskOptions{}, schemas["AnswerRequest"]["properties"]);
  add_option_schemas(PipelineOptions{},
                     schemas["PipelineRequest"]["properties"]["parameters"]["properties"]);
  return dump_json(document, 2) + '\n';
}

}  // namespace quoth::server
