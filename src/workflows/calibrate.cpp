#include "workflows/calibrate.h"

#include <algorithm>

#include "evaluate/assessment.h"
#include "pipeline/loaded_model.h"
#include "store/model_directory.h"

namespace quoth {

OrderedJson run_calibration(const CalibrateRequest& request, const WarningHandler& warn) {
  if (const double precision = request.target_precision.value_or(1);
      !(precision > 0 && precision <= 1))
    fail<UsageError>("target_precision must be above 0 and at most 1, not {}", precision);
  check_output_directory(request.output_directory, request.overwrite);
  const std::vector<Example> examples =
      read_evaluation_examples(request.data, request.source.get_contexts());
  const QuestionSource source(request.source, request.reader.threads, warn);
  ThreadPool pool(request.reader.threads);
  const LoadedModel loaded(request.reader, pool);
  const std::vector<Outcome> outcomes =
      collect_outcomes(loaded.get_reader(), examples, source.get_target(), request.deadline);

  Model model = loaded.get_model();
  const FitOptions options{model.calibration, request.data.filename().string(),
                           request.target_precision};
  const std::optional<Calibration> fitted = fit_calibration(outcomes, options);
  if (!fitted) {
    fail(
        "{0} is too little to fit to: the model must answer at least {1} of its questions "
        "correctly and {1} incorrectly, and be more confident of the correct ones; label more",
        request.data.string(), kMinClassCount);
  }
  if (request.target_precision && fitted->threshold >= 1) {
    fail("no threshold gives a precision of {} on {}; ask for less, or fine-tune the model",
         *request.target_precision, request.data.string());
  }
  OrderedJson metrics = {{"threshold", fitted->threshold}};
  if (request.target_precision) metrics["target_precision"] = *request.target_precision;
  if (const std::vector<ScoredPrediction> held_out = cross_validate(outcomes, options);
      !held_out.empty()) {
    const auto answered_count = std::ranges::count(held_out, true, &ScoredPrediction::is_answered);
    metrics["cross_validated"] = {{"share_answered", static_cast<double>(answered_count) /
                                                         static_cast<double>(held_out.size())}};
    metrics["cross_validated"].update(compute_calibration_metrics(held_out));
  } else {
    warn("there are too few questions to cross-validate, so this fit is unchecked");
  }

  model.calibration = *fitted;
  OrderedJson about = OrderedJson::parse(model.about);
  about["calibration_figures"] = metrics;
  model.about = dump_json(about);
  publish_model(model, request.output_directory, request.overwrite);
  return metrics;
}

}  // namespace quoth
