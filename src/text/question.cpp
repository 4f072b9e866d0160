#include "text/question.h"

#include "base/fail.h"
#include "base/limits.h"
#include "text/utf8.h"

namespace quoth {

std::vector<ByteRange> tokenize_question(std::string_view question) {
  check_utf8(question, "the question");
  if (question.size() > kMaxQuestionCharacters) {
    const std::size_t length = count_code_points(collapse_spaces(question));
    if (length > kMaxQuestionCharacters || question.size() > kMaxDocumentBytes) {
      fail<UsageError>("the question has {} characters and the limit is {}; shorten it", length,
                       kMaxQuestionCharacters);
    }
  }
  std::vector<ByteRange> tokens = tokenize(question);
  if (tokens.empty()) fail<UsageError>("the question is empty; give one to answer");
  return tokens;
}

std::string make_casual_question(std::string_view question) {
  question = trim(question);
  if (question.ends_with('?') && tokenize(question).size() > 1) question.remove_suffix(1);
  return to_lower(question);
}

}  // namespace quoth
