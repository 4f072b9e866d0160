// BM25's terms. They are FTS5's, so that an index and documents in memory rank alike.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace quoth {

// Letters and digits, in lower case, without accents, as Porter stems.
constexpr const char* kFts5Tokenizer = "porter unicode61 remove_diacritics 2";

// Calls visit(stem, the word as written).
void for_each_term(std::string_view text,
                   const std::function<void(std::string_view, std::string_view)>& visit);

struct QueryTerm {
  std::string stem;
  std::string_view word;
};

// Distinct, and without English stop words unless there are no other terms.
std::vector<QueryTerm> extract_query_terms(std::string_view question);

}  // namespace quoth
