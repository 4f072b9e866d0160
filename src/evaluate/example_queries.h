// Turns a data file's examples into queries.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "datasets/example.h"
#include "quoth/reader.h"

namespace quoth {

// What examples are asked of. With neither member, each is asked of its own context.
struct QueryTarget {
  const Index* index = nullptr;
  // May throw for an example whose documents cannot be read.
  std::function<std::span<const Document>(const Example&)> get_documents = {};

  [[nodiscard]] bool uses_contexts() const { return index == nullptr && !get_documents; }
};

// The examples and the target must outlive it. An example with an error gets an empty query.
class ExampleQueries {
 public:
  ExampleQueries(std::span<const Example> examples, const QueryTarget& target);
  ExampleQueries(const ExampleQueries&) = delete;
  ExampleQueries& operator=(const ExampleQueries&) = delete;

  [[nodiscard]] std::span<const Query> get_queries() const { return queries_; }

 private:
  std::vector<Document> contexts_;
  std::vector<Query> queries_;
};

}  // namespace quoth
