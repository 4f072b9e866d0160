#include "retrieval/terms.h"

#include <sqlite3.h>

#include <algorithm>
#include <array>

#include "retrieval/database.h"

namespace quoth {
namespace {

class TermTokenizer {
 public:
  TermTokenizer() {
    fts5_api* api = &database_.get_fts5_api();
    void* context = nullptr;
    std::array settings = {"unicode61", "remove_diacritics", "2"};
    database_.check_status(api->xFindTokenizer(api, "porter", &context, &methods));
    database_.check_status(methods.xCreate(context, settings.data(), settings.size(), &state));
  }
  TermTokenizer(const TermTokenizer&) = delete;
  TermTokenizer& operator=(const TermTokenizer&) = delete;
  ~TermTokenizer() { methods.xDelete(state); }

  fts5_tokenizer methods{};
  Fts5Tokenizer* state = nullptr;

 private:
  Database database_{{}, "in memory", Database::Access::read_write};
};

// As stems.
constexpr auto kStopTerms = std::to_array<std::string_view>(
    {"a",    "an",    "and",   "ar",   "as",   "at",  "be",   "by",  "did",  "do",
     "doe",  "for",   "from",  "ha",   "have", "how", "in",   "is",  "it",   "of",
     "on",   "or",    "s",     "that", "the",  "thi", "to",   "wa",  "were", "what",
     "when", "where", "which", "who",  "whom", "why", "with", "mani"});

}  // namespace

void for_each_term(std::string_view text,
                   const std::function<void(std::string_view, std::string_view)>& visit) {
  thread_local const TermTokenizer kTermTokenizer;
  auto call = std::pair(text, &visit);
  kTermTokenizer.methods.xTokenize(
      kTermTokenizer.state, &call, FTS5_TOKENIZE_DOCUMENT, text.data(),
      static_cast<int>(text.size()),
      [](void* context, int, const char* term, int size, int begin, int end) {
        const auto& [input, visitor] = *static_cast<decltype(call)*>(context);
        (*visitor)({term, static_cast<std::size_t>(size)}, input.substr(begin, end - begin));
        return SQLITE_OK;
      });
}

std::vector<QueryTerm> extract_query_terms(std::string_view question) {
  std::vector<QueryTerm> terms;
  for_each_term(question, [&](std::string_view term, std::string_view word) {
    if (!std::ranges::contains(terms, term, &QueryTerm::stem))
      terms.push_back({std::string(term), word});
  });
  const auto is_stop_word = [](const QueryTerm& term) {
    return std::ranges::contains(kStopTerms, term.stem);
  };
  if (!std::ranges::all_of(terms, is_stop_word)) std::erase_if(terms, is_stop_word);
  return terms;
}

}  // namespace quoth
