#include "reader/abstention.h"

#include <algorithm>
#include <array>

namespace quoth {

bool can_abstain(const PassageReader& reader) {
  constexpr auto kUnanswerable = std::to_array<std::array<std::string_view, 2>>(
      {{"Who painted the chapel?", "The canal was dug in 1821 by Irish workers."},
       {"When did the mine close?", "Oslo opened its first library in 1785."}});
  std::vector<ReadRequest> requests;
  requests.reserve(kUnanswerable.size());
  for (const auto& [question, passage] : kUnanswerable)
    requests.push_back({reader.encoder.encode_question(question), {{passage}}});
  return std::ranges::any_of(reader.read(requests, {}), [](const std::vector<SpanHit>& hits) {
    return !hits.empty() && hits[0].features.log_null > hits[0].features.log_span;
  });
}

}  // namespace quoth
