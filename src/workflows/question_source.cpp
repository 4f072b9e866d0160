#include "workflows/question_source.h"

#include <algorithm>
#include <filesystem>

#include "base/fail.h"

namespace quoth {

QuestionSource::QuestionSource(const SourceOptions& options, int threads, WarningHandler warn)
    : threads_(threads), warn_(std::move(warn)) {
  if (options.index && options.documents) fail<UsageError>("give an index or documents, not both");
  if (options.index) target_.index = &index_.emplace(*options.index);
  if (options.documents) {
    target_.get_documents = [this, root = *options.documents](const Example& example) {
      return load_collection(root, example);
    };
  }
}

std::span<const Document> QuestionSource::load_collection(const std::string& root,
                                                          const Example& example) {
  auto found = collections_.find(example.collection);
  if (found != collections_.end()) return found->second.documents;
  const std::filesystem::path relative = example.collection;
  if (relative.is_absolute() || std::ranges::contains(relative, "..")) {
    fail("{}: the collection \"{}\" must be a path inside {}", example.name(), example.collection,
         root);
  }
  const std::string path = relative.empty() ? root : (root / relative).string();
  DocumentFiles files = read_documents({&path, 1}, threads_);
  std::ranges::for_each(files.problems, warn_);
  if (files.files.empty()) fail("{} holds no readable document", path);
  return collections_.try_emplace(example.collection, std::move(files)).first->second.documents;
}

}  // namespace quoth
