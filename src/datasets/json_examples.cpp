#include "datasets/json_examples.h"

#include "text/utf8.h"

namespace quoth {
namespace {

// Null if missing.
const Json& get_member(const Json& object, const char* key) {
  static const Json kNull;
  const auto found = object.find(key);
  return found != object.end() ? *found : kNull;
}

std::string get_string(const Json& value, std::string_view what) {
  if (value.is_null()) fail("\"{}\" is missing", what);
  if (!value.is_string()) fail("\"{}\" must be text, not {}", what, value.type_name());
  return replace_nul_with_space(value.get<std::string>());
}

std::optional<std::int64_t> get_offset(const Json& value) {
  if (value.is_null()) return std::nullopt;
  return parse_offset(value.is_string() ? value.get<std::string>() : value.dump());
}

// An empty answer means that there is none.
void add_answer(const Json& text, const Json& start, std::vector<Answer>& answers) {
  if (text.is_null()) return;
  Answer answer{text.is_number() ? text.dump() : get_string(text, "answer"), get_offset(start)};
  if (!trim(answer.text).empty()) answers.push_back(std::move(answer));
}

// Hugging Face keeps texts and offsets in two lists.
void add_listed_answers(const Json& texts, const Json& starts, std::vector<Answer>& answers) {
  if (!texts.is_array()) return add_answer(texts, starts, answers);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    add_answer(texts[i], starts.is_array() && i < starts.size() ? starts[i] : Json(), answers);
  }
}

void add_answers(const Json& value, std::vector<Answer>& answers) {
  if (value.is_array()) {
    for (const Json& entry : value) add_answers(entry, answers);
  } else if (!value.is_object()) {
    add_answer(value, Json(), answers);
  } else if (!value.contains("text")) {
    fail("an answer has no \"text\"");
  } else if (const Json& spans = get_member(value, "char_spans"); !spans.empty()) {
    add_answer(value["text"], spans.front().empty() ? Json() : spans.front().front(), answers);
  } else {
    add_listed_answers(value["text"], get_member(value, "answer_start"), answers);
  }
}

std::optional<std::vector<Answer>> parse_answers(const Json& row) {
  std::vector<Answer> answers;
  if (get_member(row, "is_impossible") == true) return answers;
  if (!row.contains("answers") && !row.contains("answer") && !row.contains("detected_answers"))
    return std::nullopt;
  add_answers(get_member(row, "detected_answers"), answers);
  add_answers(get_member(row, "answers"), answers);
  add_listed_answers(get_member(row, "answer"), get_member(row, "answer_start"), answers);
  return answers;
}

class ExampleCollector {
 public:
  explicit ExampleCollector(std::deque<Example>& examples) : examples_(examples) {}

  void visit(const Json& value, const std::string& location, const std::string& outer_title) {
    const Json& own_title = get_member(value, "title");
    const std::string title = own_title.is_string() ? get_string(own_title, "title") : outer_title;
    const auto visit_array = [&](const Json& list, std::string_view part) {
      for (std::size_t i = 0; i < list.size(); ++i)
        visit(list[i], append_location(location, part, i), title);
    };
    if (value.is_array() && location.empty()) return visit_array(value, "row");
    if (value.contains("question")) return add_row(value, get_context(value), location, title);
    if (get_member(value, "data").is_array()) return visit_array(value["data"], "entry");
    if (get_member(value, "paragraphs").is_array())
      return visit_array(value["paragraphs"], "paragraph");
    if (const Json& questions = get_member(value, "qas"); questions.is_array()) {
      const auto context = get_context(value);
      for (std::size_t i = 0; i < questions.size(); ++i) {
        add_row(questions[i], context, append_location(location, "question", i), title);
      }
    } else if (!value.contains("header")) {
      add_row(value, nullptr, location, title);
    }
  }

 private:
  static std::string append_location(const std::string& location, std::string_view part,
                                     std::size_t index) {
    return fmt::format("{}{}{} {}", location, location.empty() ? "" : ", ", part, index + 1);
  }

  static std::shared_ptr<const std::string> get_context(const Json& value) {
    const Json& context = get_member(value, "context");
    return context.is_string() ? std::make_shared<std::string>(get_string(context, "context"))
                               : nullptr;
  }

  void add_row(const Json& row, std::shared_ptr<const std::string> context,
               const std::string& location, const std::string& title) {
    Example& example = examples_.emplace_back();
    example.location = location.empty() ? "row 1" : location;
    example.title = title;
    const Json& id = get_member(row, row.contains("id") ? "id" : "qid");
    if (!id.is_null()) example.id = id.is_string() ? id.get<std::string>() : id.dump();
    example.id_is_number = id.is_number();
    try {
      if (!row.is_object()) fail("a row must be a JSON object, not {}", row.type_name());
      example.question = get_string(get_member(row, "question"), "question");
      if (const Json& collection = get_member(row, "collection"); collection.is_string())
        example.collection = collection.get<std::string>();
      example.context = std::move(context);
      example.answers = parse_answers(row);
    } catch (const Error& error) {
      example.error = error.what();
    }
  }

  std::deque<Example>& examples_;
};

}  // namespace

void add_json_examples(const Json& value, const std::string& location,
                       std::deque<Example>& examples) {
  ExampleCollector(examples).visit(value, location, "");
}

}  // namespace quoth
