#include "pipeline/result_json.h"

namespace quoth {
namespace {

OrderedJson serialize_span(const Span& span, Passages passages) {
  const auto or_null = [](const auto& value) {
    return value ? OrderedJson(*value) : OrderedJson();
  };
  OrderedJson json = {{"answer", span.answer},
                      {"score", span.score},
                      {"start", span.start},
                      {"end", span.end},
                      {"byte_start", span.byte_start},
                      {"byte_end", span.byte_end},
                      {"sentence", span.sentence},
                      {"source", span.source.empty() ? OrderedJson() : OrderedJson(span.source)},
                      {"line", or_null(span.line)},
                      {"page", or_null(span.page)},
                      {"location", span.location},
                      {"headings", span.headings}};
  if (passages == Passages::included)
    json.update({{"passage", span.passage}, {"passage_byte_start", span.passage_byte_start}});
  return json;
}

}  // namespace

OrderedJson serialize_result(const Result& result, Passages passages) {
  OrderedJson json = serialize_span(result, passages);
  json["abstained"] = result.abstained;
  json["passages_read"] = result.passages_read;
  json["passages_total"] = result.passages_total;
  json["warnings"] = result.warnings;
  json["candidates"] = OrderedJson::array();
  for (const Span& candidate : result.candidates)
    json["candidates"].push_back(serialize_span(candidate, passages));
  return json;
}

}  // namespace quoth
