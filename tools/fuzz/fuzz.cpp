// libFuzzer's way into each parser. QUOTH_FUZZ names one, and tools/sanitize.sh runs them all.
// An input's first line is a name, and the rest is bytes. Only a quoth::Error may come of it.
#include <zip.h>

#include <fstream>

#include "datasets/example_reader.h"
#include "documents/chunker.h"
#include "documents/formats/formats.h"
#include "evaluate/metrics.h"
#include "evaluate/predictions.h"
#include "inputs/lexicon_builder.h"
#include "inputs/word_encoder.h"
#include "pipeline/result_json.h"
#include "server/access.h"
#include "server/requests.h"
#include "store/bundled.h"
#include "text/subwords/tokenizer.h"
#include "text/utf8.h"
#include "train/checkpoint.h"

namespace quoth {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kQuestion = "Who founded Lumen?";
constexpr std::string_view kContext = "Zoë Okafor founded Lumen-Vela in 1987 🚀.";

void expect(bool condition) {
  if (!condition) std::abort();
}

fs::path fixture(const fs::path& name) {
  return get_bundled_directory() / "tests" / "fixtures" / name;
}

const Reader& get_tiny_reader() {
  static const Reader reader({.model = fixture("formats/words-1"), .threads = 1});
  return reader;
}

// Each input gets an empty directory, below the one that the fuzzer runs in.
fs::path write_alone(const std::string& name, std::string_view bytes) {
  fs::remove_all("input");
  fs::create_directory("input");
  const fs::path path = fs::path("input") / name;
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

void expect_quotations(const Result& result, std::string_view text) {
  for (const Span& span : result.candidates) {
    expect(text.substr(span.byte_start, span.byte_end - span.byte_start) == span.answer);
    expect(count_code_points(text.substr(0, span.byte_start)) == span.start);
    expect(count_code_points(span.answer) == span.end - span.start);
    expect(span.score >= 0 && span.score <= 1);
  }
}

void fuzz_text(const std::string& question, std::string_view text) {
  const AskOptions options{.top_k = 3, .window = 32, .overlap = 8, .passages = 2};
  expect_quotations(get_tiny_reader().ask(question, text, options), text);
  Example example;
  example.answers = {{std::string(text)}};
  std::ignore = score_prediction(question, example);
}

void fuzz_subwords(const std::string& question, std::string_view text) {
  static const std::vector<Reader> readers = [] {
    std::vector<Reader> all;
    for (const char* family : {"bert", "roberta", "xlm-roberta", "deberta-v2"})
      all.emplace_back(ReaderOptions{.model = fixture("transformers") / family, .threads = 1});
    return all;
  }();
  const Reader& reader = readers[question.size() % readers.size()];
  expect_quotations(reader.ask(question, text, {.top_k = 3, .screen_passages = 0}), text);
  const Document document{text, {}};
  const Query query{question, {&document, 1}};
  expect_quotations(reader.ask_as_pipeline({&query, 1}, {.top_k = 3})[0].result, text);
}

// Mutations of a whole archive would only ever fail its checksums.
std::string zipped(std::string_view document) {
  const fs::path path = write_alone("word.docx", "");
  zip_t* archive = zip_open(path.c_str(), ZIP_TRUNCATE, nullptr);
  for (const char* part : {"word/document.xml", "word/styles.xml"}) {
    const auto index = zip_file_add(
        archive, part, zip_source_buffer(archive, document.data(), document.size(), 0), 0);
    zip_set_file_compression(archive, index, ZIP_CM_STORE, 0);
  }
  zip_close(archive);
  return read_file(path, SIZE_MAX);
}

void fuzz_documents(const std::string& name, std::string_view bytes) {
  DocumentFile file;
  if (name == "layout") {
    TextBuilder builder;
    const auto source = [&](std::span<char> buffer) {
      const std::size_t count = bytes.copy(buffer.data(), buffer.size());
      bytes.remove_prefix(count);
      return count;
    };
    parse_pdf_layout(source, builder);
    file = builder.finish();
  } else if (name == "word.xml") {
    file = parse_document(zipped(bytes), "word.docx");
  } else if (!bytes.starts_with("%PDF") && (name == "a.md" || name == "a.html" || name == "a")) {
    file = parse_document(std::string(bytes), name);
  }
  expect(std::ranges::is_sorted(file.landmarks, {}, &Landmark::byte));
  try {
    check_utf8(file.text, name);
    for (const Passage& passage : chunk_document(file.view())) {
      check_utf8(passage.range.in(file.text), name);
      expect(!trim(passage.range.in(file.text)).empty());
    }
  } catch (const Error&) {
    std::abort();
  }
}

void fuzz_data(const std::string& name, std::string_view bytes) {
  if (name == "vectors.txt") {
    std::ignore = build_lexicon(write_alone(name, bytes), {}, std::array{kContext}, 50);
  } else if (name == "predictions.json") {
    Example example;
    example.id = "q0";
    std::ignore = read_predictions(write_alone(name, bytes), {&example, 1});
  } else if (name == "recipe.json") {
    std::ignore = parse_recipe(parse_json(bytes, name), name);
  } else if (name == "a.json" || name == "a.jsonl" || name == "a.csv" || name == "a") {
    std::ignore = read_evaluation_examples(write_alone(name, bytes));
  }
}

// The name is one of a fixture's files, which the bytes replace.
void fuzz_models(const std::string& name, std::string_view bytes) {
  if (name == "lexicon" || name == "tagger") {
    // With a checksum, as a file that was made to deceive would have.
    const TensorFile unsealed(write_alone(name, bytes), TensorFile::Writer::anyone);
    TensorFile sealed(serialize_tensors(unsealed.tensors()), name);
    const std::vector<std::string> words = normalize_tokens(kContext, tokenize(kContext));
    if (name == "tagger") return void(Tagger(std::move(sealed)).tag(words));
    const Lexicon lexicon(std::move(sealed));
    std::vector<float> vector(lexicon.width());
    for (const std::string& word : words)
      lexicon.copy_vector(lexicon.find(word, word), vector.data());
    return;
  }
  if (name == "checkpoint") {
    // No file's header can hold anything else.
    check_utf8(bytes, name);
    const std::string sealed = serialize_tensors({}, {{"format_version", "1"},
                                                      {"run", std::string(bytes)},
                                                      {"parent", "null"},
                                                      {"metrics", "[]"}});
    return void(open_checkpoint(write_alone(name, sealed)));
  }
  const fs::path original = fixture(name);
  std::error_code unusable;
  if (name.contains("..") || !name.ends_with(original.filename().native()) ||
      name.starts_with('/') || name.contains('\0') || !fs::is_regular_file(original, unusable))
    return;
  const fs::path directory = write_alone(original.filename(), bytes).parent_path();
  // The older forms of a tokenizer are read only if this is missing.
  const bool older = !name.ends_with(".json") || name.ends_with("vocab.json") ||
                     name.ends_with("tokens.json") || name.ends_with("tokenizer_config.json");
  for (const fs::path& other : fs::directory_iterator(original.parent_path())) {
    if (!older || other.filename() != "tokenizer.json")
      fs::create_symlink(other, directory / other.filename(), unusable);
  }
  expect_quotations(Reader({.model = directory, .threads = 1}).ask(kQuestion, kContext), kContext);
}

void fuzz_index(const std::string& question, std::string_view bytes) {
  std::ignore =
      serialize_result(get_tiny_reader().ask(question, Index(write_alone("index.db", bytes))));
}

void fuzz_requests(const std::string& path, std::string_view body) {
  using namespace server;  // NOLINT(google-build-using-namespace)
  if (!path.starts_with('/')) return check_origin({path, std::string(body), {}}, true);
  IncomingRequest request{std::string(body), {}, nullptr};
  Job job;
  const ResponseWriter respond =
      (path == "/" ? read_pipeline_request : read_answer_request)(request, job);
  const auto* pipeline = std::get_if<PipelineOptions>(&job.options);
  job.replies = pipeline != nullptr
                    ? get_tiny_reader().ask_as_pipeline(job.queries, *pipeline)
                    : get_tiny_reader().ask_many(job.queries, std::get<AskOptions>(job.options));
  std::ignore = dump_json(respond(job));
}

}  // namespace
}  // namespace quoth

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace quoth;  // NOLINT(google-build-using-namespace)
  static const auto target =
      std::map<std::string_view, void (*)(const std::string&, std::string_view)>{
          {"text", fuzz_text},        {"subwords", fuzz_subwords}, {"documents", fuzz_documents},
          {"data", fuzz_data},        {"models", fuzz_models},     {"index", fuzz_index},
          {"requests", fuzz_requests}}
          .at(std::getenv("QUOTH_FUZZ"));  // NOLINT(concurrency-mt-unsafe)
  const std::string_view input(data, size);
  const std::size_t end = input.find('\n');
  try {
    if (end != std::string_view::npos)
      target(std::string(input.substr(0, end)), input.substr(end + 1));
  } catch (const Error&) {
    // A refusal is a right answer.
    return 0;
  }
  return 0;
}
