// What a question returns.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace quoth {

/// A quotation from a document.
struct Span {
  std::string answer;
  /// Estimated probability that this is correct.
  double score = 0;
  /// Code points from the start of the document, end exclusive.
  std::size_t start = 0;
  std::size_t end = 0;
  /// The same range in UTF-8 bytes.
  std::size_t byte_start = 0;
  std::size_t byte_end = 0;
  std::string sentence;
  /// The document's name; empty for a bare context.
  std::string source;
  /// Both count from 1.
  std::optional<std::size_t> line;
  std::optional<std::size_t> page;
  /// The text that the model read, and the bytes of the document at which it and the sentence
  /// begin.
  std::string passage;
  std::size_t sentence_byte_start = 0;
  std::size_t passage_byte_start = 0;
  /// The passage's heading path, outermost first.
  std::vector<std::string> headings = {};
  /// For people: "page 3", "line 12", or else the nearest heading.
  std::string location = {};
};

/// The best span, or an empty one if Quoth abstained.
struct Result : Span {
  bool abstained = true;
  std::size_t passages_read = 0;
  std::size_t passages_total = 0;
  /// The best spans, best first and none overlapping another, also on abstention.
  std::vector<Span> candidates;
  /// For the user: an index that is empty, or files that have changed since they were indexed.
  std::vector<std::string> warnings;
};

}  // namespace quoth
