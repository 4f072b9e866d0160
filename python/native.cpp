// The compiled part of the Python package: the public API, with the GIL released during calls.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <deque>

#include "conversions.h"
#include "interrupts.h"
#include "quoth/reader.h"
#include "reader/option_table.h"
#include "workflows.h"

namespace nb = nanobind;

namespace quoth::python {
namespace {

using namespace nb::literals;  // NOLINT(google-build-using-namespace)

std::string_view view_text(const nb::str& text) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, static_cast<std::size_t>(size)};
}

std::vector<std::string> copy_paths(const std::vector<nb::bytes>& paths) {
  std::vector<std::string> copies;
  copies.reserve(paths.size());
  for (const nb::bytes& path : paths) copies.emplace_back(view_bytes(path));
  return copies;
}

// Arrays of plain structs cross into Python as bytes, so that a Document can be pickled.
template <class Element>
nb::bytes pack_array(const std::vector<Element>& elements) {
  return nb::bytes(elements.data(), elements.size() * sizeof(Element));
}

template <class Element>
std::span<const Element> view_array(const nb::bytes& bytes) {
  return {static_cast<const Element*>(bytes.data()), bytes.size() / sizeof(Element)};
}

// These two hold the immutable Python objects that a Document and a Query point into.
struct OwnedDocument {
  nb::str text;
  nb::bytes source;
  nb::bytes landmarks;
  nb::bytes blocks;
  nb::str title;

  [[nodiscard]] Document view() const {
    return {.text = view_text(text),
            .source = view_bytes(source),
            .landmarks = view_array<Landmark>(landmarks),
            .blocks = view_array<Block>(blocks),
            .title = view_text(title)};
  }
};

struct OwnedQuery {
  nb::str question;
  std::vector<OwnedDocument> documents;
  std::optional<Index> index;
};

template <class Options, auto kAsk>
std::vector<Reply> answer_queries(const Reader& reader,
                                  const std::vector<OwnedQuery>& owned_queries, Options options) {
  std::deque<std::vector<Document>> document_lists;
  std::vector<Query> queries;
  for (const OwnedQuery& query : owned_queries) {
    std::vector<Document>& views = document_lists.emplace_back();
    for (const OwnedDocument& document : query.documents) views.push_back(document.view());
    const std::optional<Index>& index = query.index;
    queries.push_back({view_text(query.question), views, index ? &*index : nullptr});
  }
  return call_cancellably([&](const Deadline& deadline) {
    options.deadline = deadline;
    return (reader.*kAsk)(queries, options);
  });
}

IndexReport update_index(const nb::bytes& file, const std::vector<nb::bytes>& paths, int threads,
                         const nb::callable& progress) {
  const std::string file_name(view_bytes(file));
  const std::vector<std::string> path_names = copy_paths(paths);
  const auto report_progress = [&](std::size_t done_count, std::size_t total_count) {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    progress(done_count, total_count);
  };
  const nb::gil_scoped_release no_gil;
  return Index::update(file_name, path_names, {.threads = threads, .progress = report_progress});
}

void translate_exception(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const Error& error) {
    const char* type = dynamic_cast<const UsageError*>(&error) != nullptr ? "UsageError" : "Error";
    PyErr_SetObject(nb::object(nb::module_::import_("quoth._results").attr(type)).ptr(),
                    decode_path(error.what()).ptr());
  }
}

template <class Options>
void bind_options(nb::module_& module, const char* name) {
  nb::class_<Options> options(module, name);
  options.def(nb::init<>());
  for (const auto& spec : get_option_table(Options{})) {
    std::visit(
        [&](auto member) {
          options.def_rw(spec.name, member, nb::for_setter("value"_a.none()), spec.help);
        },
        spec.member);
  }
}

void bind_results(nb::module_& module) {
  nb::class_<Span>(module, "Span")
      .def_ro("answer", &Span::answer)
      .def_ro("score", &Span::score)
      .def_ro("start", &Span::start)
      .def_ro("end", &Span::end)
      .def_ro("byte_start", &Span::byte_start)
      .def_ro("byte_end", &Span::byte_end)
      .def_ro("sentence", &Span::sentence)
      .def_prop_ro("source",
                   [](const Span& span) {
                     return span.source.empty() ? nb::none() : nb::object(decode_path(span.source));
                   })
      .def_ro("line", &Span::line)
      .def_ro("page", &Span::page)
      .def_ro("passage", &Span::passage)
      .def_ro("passage_byte_start", &Span::passage_byte_start)
      .def_prop_ro("headings", [](const Span& span) { return decode_messages(span.headings); })
      .def_prop_ro("location", [](const Span& span) { return decode_path(span.location); });
  nb::class_<Result, Span>(module, "Result")
      .def_ro("abstained", &Result::abstained)
      .def_ro("passages_read", &Result::passages_read)
      .def_ro("passages_total", &Result::passages_total)
      .def_ro("candidates", &Result::candidates)
      .def_prop_ro("warnings",
                   [](const Result& result) { return decode_messages(result.warnings); });
  nb::class_<Reply>(module, "Reply")
      .def_ro("result", &Reply::result)
      .def_prop_ro("error",
                   [](const Reply& reply) {
                     return reply.error ? nb::object(decode_path(*reply.error)) : nb::none();
                   })
      .def_ro("wrong_usage", &Reply::wrong_usage);
}

void bind_documents(nb::module_& module) {
  nb::class_<OwnedDocument>(module, "Document")
      .def(nb::init<nb::str, nb::bytes, nb::bytes, nb::bytes, nb::str>(), "text"_a, "source"_a,
           "landmarks"_a, "blocks"_a, "title"_a);
  nb::class_<DocumentFile>(module, "DocumentFile")
      .def_ro("text", &DocumentFile::text)
      .def_prop_ro("source", [](const DocumentFile& file) { return decode_path(file.source); })
      .def_prop_ro("landmarks", [](const DocumentFile& file) { return pack_array(file.landmarks); })
      .def_prop_ro("blocks", [](const DocumentFile& file) { return pack_array(file.blocks); })
      .def_ro("title", &DocumentFile::title);
  nb::class_<DocumentFiles>(module, "DocumentFiles")
      .def_ro("files", &DocumentFiles::files)
      .def_prop_ro("problems",
                   [](const DocumentFiles& files) { return decode_messages(files.problems); });
  module.def("read_documents", [](const std::vector<nb::bytes>& paths) {
    return call_in_background([names = copy_paths(paths)] { return read_documents(names); });
  });
}

void bind_index(nb::module_& module) {
  nb::class_<Index>(module, "Index")
      .def("__init__",
           [](Index* self, const nb::bytes& file) {
             new (self) Index(std::string(view_bytes(file)));
           })
      .def("count_passages", &Index::passages, nb::call_guard<nb::gil_scoped_release>());
  nb::class_<IndexReport>(module, "IndexReport")
      .def_ro("files_read", &IndexReport::files_read)
      .def_ro("files_unchanged", &IndexReport::files_unchanged)
      .def_ro("files_forgotten", &IndexReport::files_forgotten)
      .def_ro("passages", &IndexReport::passages)
      .def_prop_ro("problems",
                   [](const IndexReport& report) { return decode_messages(report.problems); });
  module.def("update_index", update_index, "file"_a, "paths"_a, "threads"_a, "progress"_a);
}

void bind_reader(nb::module_& module) {
  bind_options<AskOptions>(module, "AskOptions");
  bind_options<PipelineOptions>(module, "PipelineOptions");
  nb::class_<OwnedQuery>(module, "Query")
      .def(nb::init<nb::str, std::vector<OwnedDocument>, std::optional<Index>>(), "question"_a,
           "documents"_a, "index"_a.none());
  nb::class_<ReaderOptions>(module, "ReaderOptions")
      .def(
          "__init__",
          [](ReaderOptions* self, const nb::bytes& model, bool fp32, int threads) {
            new (self) ReaderOptions{.model = std::string(view_bytes(model)),
                                     .compute = fp32 ? Compute::fp32 : Compute::int8,
                                     .threads = threads};
          },
          "model"_a, "fp32"_a, "threads"_a)
      .def_prop_ro("model",
                   [](const ReaderOptions& options) { return decode_path(options.model); });
  nb::class_<Reader>(module, "Reader")
      .def("__init__",
           [](Reader* self, const ReaderOptions& options) {
             new (self) Reader(call_in_background([options] { return Reader(options); }));
           })
      .def("is_calibrated", &Reader::calibrated)
      .def("ask_many", answer_queries<AskOptions, &Reader::ask_many>)
      .def("ask_as_pipeline", answer_queries<PipelineOptions, &Reader::ask_as_pipeline>);
}

}  // namespace
}  // namespace quoth::python

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_native, module) {
  nb::register_exception_translator(quoth::python::translate_exception);
  quoth::python::bind_results(module);
  quoth::python::bind_documents(module);
  quoth::python::bind_index(module);
  quoth::python::bind_reader(module);
  quoth::python::bind_workflows(module);
}
