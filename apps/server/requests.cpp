#include "server/requests.h"

#include <algorithm>
#include <set>

#include "base/limits.h"
#include "pipeline/result_json.h"
#include "reader/option_table.h"
#include "reader/options.h"
#include "retrieval/retriever.h"
#include "server/http_error.h"
#include "text/utf8.h"

namespace quoth::server {
namespace {

// These bound the work of a request, and the size of its response.
constexpr std::size_t kMaxCandidates = 2000;
constexpr std::size_t kTypicalPassageBytes = 800;

// An unknown key is an error, not a silent default. A null value counts as absent.
class FieldReader {
 public:
  FieldReader(const Json& object, const char* name) : object_(object) {
    if (!object.is_object()) throw HttpError(400, "{} must be a JSON object", name);
  }

  const Json* find(const char* key) {
    known_keys_.insert(key);
    const auto found = object_.find(key);
    return found == object_.end() || found->is_null() ? nullptr : &*found;
  }

  template <class Field>
  void read(const char* key, Field& field) {
    const Json* value = find(key);
    if (value == nullptr) return;
    using Value = OptionValue<Field>;
    if constexpr (std::is_same_v<Value, bool>) {
      if (!value->is_boolean()) throw HttpError(400, "{} must be true or false", key);
    } else if constexpr (std::is_same_v<Value, int>) {
      // JSON has one number type, so 3.0 is an integer.
      const double number = value->is_number() ? value->get<double>() : NAN;
      if (number != std::trunc(number)) throw HttpError(400, "{} must be an integer", key);
      if (std::abs(number) > 1e9) throw HttpError(400, "{} is too large", key);
    } else if (!value->is_number()) {
      throw HttpError(400, "{} must be a number", key);
    }
    field = value->get<Value>();
  }

  template <class Options>
  void read_options(Options& options) {
    for_each_option(options, [&](const auto& spec, auto& field) { read(spec.name, field); });
    check_options(options);
  }

  void reject_unknown_keys() const {
    for (const auto& [key, value] : object_.items()) {
      if (!known_keys_.contains(key))
        throw HttpError(400, "there is no field called \"{:.40}\"", key);
    }
  }

 private:
  const Json& object_;
  std::set<std::string_view> known_keys_;
};

std::string_view get_string(const Json* value, const char* name) {
  if (value == nullptr || !value->is_string()) throw HttpError(400, "{} must be a string", name);
  return value->get_ref<const std::string&>();
}

// parse_json bounds the depth.
void replace_nul_in_strings(Json& value) {
  if (auto* text = value.get_ptr<std::string*>()) *text = replace_nul_with_space(std::move(*text));
  if (!value.is_structured()) return;
  for (Json& child : value) replace_nul_in_strings(child);
}

FieldReader parse_body(IncomingRequest& request, Job& job) {
  try {
    job.body = parse_json(std::exchange(request.body, {}), "the body");
  } catch (const Error& error) {
    throw HttpError(400, "{}", error.what());
  }
  replace_nul_in_strings(job.body);
  return {job.body, "the body"};
}

// Null if the object has no context.
const std::vector<Document>* read_contexts(FieldReader& fields, Job& job) {
  const Json* single = fields.find("context");
  const Json* list = fields.find("contexts");
  if (single == nullptr && list == nullptr) return nullptr;
  std::vector<Document>& documents = job.documents.emplace_back();
  if (single != nullptr) documents.push_back({get_string(single, "context"), {}});
  if (list == nullptr) return &documents;
  if (!list->is_array()) throw HttpError(400, "contexts must be a list");
  for (const Json& entry : *list) {
    if (entry.is_string()) {
      documents.push_back({get_string(&entry, "a context"), {}});
      continue;
    }
    FieldReader context_fields(entry, "a context that is not a string");
    const Json* source = context_fields.find("source");
    documents.push_back({get_string(context_fields.find("text"), "text"),
                         source != nullptr ? get_string(source, "source") : ""});
    if (documents.back().source.size() > 4096)
      throw HttpError(400, "source is longer than 4096 bytes");
    context_fields.reject_unknown_keys();
  }
  return &documents;
}

// How many times more windows than usual the job reads, at least 1.
std::size_t get_window_multiplier(const Job& job) {
  const auto* options = std::get_if<AskOptions>(&job.options);
  if (options == nullptr) return 1;
  const AskOptions defaults;
  return std::max(1, (defaults.window - defaults.overlap) / (options->window - options->overlap));
}

void add_query(Job& job, std::string_view question, const std::vector<Document>* documents,
               const Index* index) {
  if (documents == nullptr && index == nullptr)
    throw HttpError(400, "give a context or contexts, since no index is being served");
  const std::size_t multiplier = get_window_multiplier(job);
  job.cost += question.size();
  if (documents == nullptr) {
    job.queries.push_back({question, {}, index});
    job.cost +=
        multiplier * kTypicalPassageBytes *
        std::clamp(std::get<AskOptions>(job.options).passages.value_or(kDefaultPassageCount), 1,
                   kMaxPassages);
    if (multiplier == 1) return;
  } else {
    job.queries.push_back({question, *documents});
    for (const Document& document : *documents)
      job.cost += (multiplier * document.text.size()) + 16;
  }
  if (job.cost > kMaxDocumentBytes)
    throw HttpError(413,
                    "the question count times the context size exceeds {} MB; send fewer "
                    "questions, or widen the stride (window - overlap)",
                    kMaxDocumentBytes >> 20U);
}

const Result& get_single_result(const Job& job) {
  const Reply& reply = job.replies.front();
  // Without an index, only the client's text can be invalid.
  if (reply.error)
    throw HttpError(reply.wrong_usage || job.queries[0].index == nullptr ? 400 : 500, "{}",
                    *reply.error);
  return reply.result;
}

}  // namespace

ResponseWriter read_pipeline_request(IncomingRequest& request, Job& job) {
  FieldReader body = parse_body(request, job);
  auto& options = job.options.emplace<PipelineOptions>();
  if (const Json* value = body.find("parameters")) {
    FieldReader parameters(*value, "parameters");
    parameters.read_options(options);
    // The pipeline takes it, and with a fast tokenizer does not use it.
    parameters.find("max_question_len");
    parameters.reject_unknown_keys();
  }
  // Older clients send it, to say how to wait for the model.
  body.find("options");
  const Json* value = body.find("inputs");
  if (value == nullptr) throw HttpError(400, "give inputs, with a question and a context");
  FieldReader inputs(*value, "inputs");
  const auto& context =
      job.documents.emplace_back(1, Document{get_string(inputs.find("context"), "context"), {}});
  add_query(job, get_string(inputs.find("question"), "question"), &context, nullptr);
  inputs.reject_unknown_keys();
  body.reject_unknown_keys();
  // Small strides, or many answers, multiply the work.
  if (options.top_k > 20 || options.doc_stride || options.max_seq_len ||
      options.max_answer_len > 64)
    job.cost *= 64;
  return [as_list = options.top_k > 1](const Job& finished_job) {
    OrderedJson answers = OrderedJson::array();
    for (const Span& span : get_single_result(finished_job).candidates)
      answers.push_back({{"answer", span.answer},
                         {"score", span.score},
                         {"start", span.start},
                         {"end", span.end}});
    return as_list ? answers : answers[0];
  };
}

ResponseWriter read_answer_request(IncomingRequest& request, Job& job) {
  FieldReader body = parse_body(request, job);
  auto& options = job.options.emplace<AskOptions>();
  bool include_passage = false;
  body.read_options(options);
  body.read("include_passage", include_passage);
  const Passages passages = include_passage ? Passages::included : Passages::omitted;
  const std::vector<Document>* shared_contexts = read_contexts(body, job);
  const Json* single = body.find("question");
  const Json* list = body.find("questions");
  body.reject_unknown_keys();
  if ((single == nullptr) == (list == nullptr))
    throw HttpError(400, "give either question or questions");
  if (single != nullptr) {
    add_query(job, get_string(single, "question"), shared_contexts, request.index);
    return [passages](const Job& finished_job) {
      return serialize_result(get_single_result(finished_job), passages);
    };
  }
  if (!list->is_array()) throw HttpError(400, "questions must be a list");
  if (list->size() * std::max(options.top_k, 1) > kMaxCandidates)
    throw HttpError(413, "the question count times top_k exceeds {}; send fewer questions",
                    kMaxCandidates);
  for (const Json& entry : *list) {
    if (entry.is_string()) {
      add_query(job, get_string(&entry, "a question"), shared_contexts, request.index);
      continue;
    }
    FieldReader question_fields(entry, "a question that is not a string");
    const std::vector<Document>* own_contexts = read_contexts(question_fields, job);
    add_query(job, get_string(question_fields.find("question"), "question"),
              own_contexts != nullptr ? own_contexts : shared_contexts, request.index);
    question_fields.reject_unknown_keys();
  }
  return [passages](const Job& finished_job) {
    OrderedJson results = OrderedJson::array();
    for (const Reply& reply : finished_job.replies)
      results.push_back(reply.error ? OrderedJson{{"error", *reply.error}}
                                    : serialize_result(reply.result, passages));
    return OrderedJson{{"results", std::move(results)}};
  };
}

ResponseWriter read_extract_request(IncomingRequest& request, Job& job) {
  // The other formats are detected from their content.
  std::string name = "the upload";
  if (request.content_type.starts_with("text/markdown")) name += ".md";
  if (request.content_type.starts_with("text/html")) name += ".html";
  const auto file = std::make_shared<DocumentFile>(DocumentFile{name, std::move(request.body)});
  job.cost = SIZE_MAX;
  job.task = [file, threads = request.threads](const Deadline& deadline) {
    try {
      *file = parse_document(std::move(file->text), file->source, threads, deadline);
    } catch (const Timeout&) {
      throw;
    } catch (const Error& error) {
      throw HttpError(422, "{}", error.what());
    }
    if (file->text.size() > kMaxBodyBytes)
      throw HttpError(413, "its text is over {} MB; use `quoth index`", kMaxBodyBytes >> 20U);
  };
  return [file](const Job& /*finished_job*/) {
    OrderedJson landmarks = OrderedJson::array();
    for (const Landmark mark : file->landmarks)
      landmarks.push_back({mark.byte, mark.line, mark.page});
    return OrderedJson{{"text", file->text}, {"landmarks", std::move(landmarks)}};
  };
}

}  // namespace quoth::server
