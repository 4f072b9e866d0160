// Opens what a file of questions is asked of: an index, documents, or else each row's own context.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "datasets/example_reader.h"
#include "evaluate/example_queries.h"

namespace quoth {

using WarningHandler = std::function<void(const std::string&)>;

struct SourceOptions {
  std::optional<std::string> index = std::nullopt;
  // A file or a directory. A row's `collection` narrows it to one path inside it.
  std::optional<std::string> documents = std::nullopt;

  [[nodiscard]] Contexts get_contexts() const {
    return index || documents ? Contexts::optional : Contexts::required;
  }
};

class QuestionSource {
 public:
  QuestionSource(const SourceOptions& options, int threads, WarningHandler warn);
  QuestionSource(const QuestionSource&) = delete;
  QuestionSource& operator=(const QuestionSource&) = delete;

  // Valid while this object is. Each collection is read once, on first use.
  [[nodiscard]] const QueryTarget& get_target() const { return target_; }

 private:
  struct Collection {
    DocumentFiles files;
    std::vector<Document> documents = files.views();
  };

  std::span<const Document> load_collection(const std::string& root, const Example& example);

  int threads_;
  WarningHandler warn_;
  std::optional<Index> index_;
  std::map<std::string, Collection> collections_;
  QueryTarget target_;
};

}  // namespace quoth
