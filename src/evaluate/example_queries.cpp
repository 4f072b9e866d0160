#include "evaluate/example_queries.h"

#include <ranges>

namespace quoth {

ExampleQueries::ExampleQueries(std::span<const Example> examples, const QueryTarget& target)
    : contexts_(examples.size()), queries_(examples.size()) {
  for (auto [example, context, query] : std::views::zip(examples, contexts_, queries_)) {
    if (example.error) continue;
    context.text = *example.context;
    query = {example.question,
             target.get_documents ? target.get_documents(example) : std::span(&context, 1),
             target.index};
  }
}

}  // namespace quoth
