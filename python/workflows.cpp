#include "workflows.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "conversions.h"
#include "interrupts.h"
#include "workflows/calibrate.h"
#include "workflows/evaluate.h"

namespace nb = nanobind;

namespace quoth::python {
namespace {

using namespace nb::literals;  // NOLINT(google-build-using-namespace)
using OptionalPath = std::optional<nb::bytes>;

struct Report {
  // As JSON.
  std::string metrics;
  std::vector<std::string> warnings;
};

std::optional<std::string> copy_path(const OptionalPath& path) {
  return path.transform([](const nb::bytes& bytes) { return std::string(view_bytes(bytes)); });
}

// `deadline` is the member of `request` that cancels `run`.
template <class Request, class Run>
Report run_workflow(const Request& request, Deadline& deadline, const Run& run) {
  return call_cancellably([&](const Deadline& cancellation) {
    deadline = cancellation;
    Report report;
    report.metrics = run(request, [&](const std::string& message) {
                       report.warnings.push_back(message);
                     }).dump();
    return report;
  });
}

Report evaluate(const nb::bytes& data, const ReaderOptions& reader, const AskOptions& options,
                const OptionalPath& documents, const OptionalPath& index,
                const OptionalPath& predictions, const OptionalPath& out,
                const std::string& against, bool casual) {
  EvaluateRequest request{.data = std::string(view_bytes(data)),
                          .reader = reader,
                          .ask = options,
                          .source = {copy_path(index), copy_path(documents)},
                          .predictions = copy_path(predictions),
                          .output_directory = copy_path(out),
                          .against = against,
                          .casual = casual};
  return run_workflow(request, request.ask.deadline, run_evaluation);
}

Report calibrate(const nb::bytes& data, const ReaderOptions& reader, const OptionalPath& documents,
                 const OptionalPath& index, const nb::bytes& out,
                 std::optional<double> target_precision, bool overwrite) {
  CalibrateRequest request{.data = view_bytes(data),
                           .output_directory = view_bytes(out),
                           .reader = reader,
                           .source = {copy_path(index), copy_path(documents)},
                           .target_precision = target_precision,
                           .overwrite = overwrite};
  return run_workflow(request, request.deadline, run_calibration);
}

}  // namespace

void bind_workflows(nb::module_& module) {
  nb::class_<Report>(module, "Report")
      .def_ro("metrics", &Report::metrics)
      .def_prop_ro("warnings",
                   [](const Report& report) { return decode_messages(report.warnings); });
  module.def("evaluate", evaluate, "data"_a, "reader"_a, "options"_a, "documents"_a.none(),
             "index"_a.none(), "predictions"_a.none(), "out"_a.none(), "against"_a, "casual"_a);
  module.def("calibrate", calibrate, "data"_a, "reader"_a, "documents"_a.none(), "index"_a.none(),
             "out"_a, "target_precision"_a.none(), "overwrite"_a);
}

}  // namespace quoth::python
