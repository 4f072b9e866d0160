// Splits a document of any format into passages with heading paths.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "quoth/documents.h"
#include "text/tokenizer.h"

namespace quoth {

// Outermost first, at most three levels.
using HeadingPath = std::vector<std::string>;

struct Passage {
  // In the document's text.
  ByteRange range;
  // Never null. The passages of one section share it.
  std::shared_ptr<const HeadingPath> headings;
};

// In document order. None is blank.
std::vector<Passage> chunk_document(const Document& document);

// What precedes a passage for retrieval and reading: "Benefits > Leave. ", or "" with no headings.
std::string format_heading_prefix(const HeadingPath& headings);

}  // namespace quoth
