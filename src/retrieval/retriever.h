// The Retrieve stage: selects the passages that are most likely to answer a question.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "documents/chunker.h"
#include "quoth/reader.h"

namespace quoth {

// How many passages are read by default. docs/retrieval.md has the measurements.
constexpr int kDefaultPassageCount = 20;

struct RetrievalScores {
  // BM25 divided by the best BM25 of any passage, or 0 if the passage has no term of the question.
  float lexical = 0;
  // The cosine between the embeddings of the question and the passage.
  float embedding = 0;
  // Their weighted mean, by which candidates are ordered.
  float combined = 0;
};

struct Candidate {
  // A view into `document.text`.
  std::string_view text;
  // Never null.
  std::shared_ptr<const HeadingPath> headings;
  Document document;
  // Equal for the candidates of one retrieval that have the same `document`.
  std::size_t document_index = 0;
  // A passage of an index is a document of its own. These are its offsets in its file's text.
  std::size_t bytes_before = 0;
  std::size_t code_points_before = 0;
  // Absent if the input was not ranked.
  std::optional<RetrievalScores> scores = std::nullopt;
  // Owns the text of a passage of an index.
  std::shared_ptr<const void> storage = nullptr;
};

struct Retrieval {
  // Best first, or in document order if not ranked. No two have the same text.
  std::vector<Candidate> candidates;
  std::size_t total_passage_count = 0;
  std::vector<std::string> warnings = {};
};

struct RetrievalOptions {
  // 0 selects every passage.
  std::size_t max_count = kDefaultPassageCount;
  // By default an input of at most `max_count` passages is not ranked, and needs no embeddings.
  bool always_rank = false;
  Deadline deadline = std::nullopt;

  [[nodiscard]] bool needs_ranking(std::size_t passage_count) const {
    return passage_count > 0 && (always_rank || (max_count > 0 && passage_count > max_count));
  }
};

// Safe to share between threads.
class Retriever {
 public:
  Retriever() = default;
  Retriever(const Retriever&) = delete;
  Retriever& operator=(const Retriever&) = delete;
  virtual ~Retriever() = default;

  // `question` is valid UTF-8.
  [[nodiscard]] virtual Retrieval retrieve(std::string_view question,
                                           const RetrievalOptions& options) const = 0;
};

}  // namespace quoth
