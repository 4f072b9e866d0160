#include "pipeline/loaded_model.h"

#include <algorithm>

#include "base/plugin.h"
#include "base/private_copy.h"
#include "engines/native/engine.h"
#include "reader/abstention.h"

namespace quoth {

LoadedModel::LoadedModel(const ReaderOptions& options, ThreadPool& pool)
    : pool_(pool), directory_(find_model(options.model)), model_(open_model(directory_)) {
  if (options.device == "cpu") {
    engine_ = make_native_engine(model_.build_graph(), model_.weights, options.compute, pool_);
  } else {
    load_plugin_function<MakeTorchEngine>(Plugin::torch, "quoth_make_torch_engine")(
        model_.build_graph(), model_.weights, options.device, engine_);
  }
  if (options.copy_model)
    std::ranges::for_each(model_.encoder->get_mapped_tables(), replace_with_private_copy);
  // Weighing a span against a "no answer" that never wins would score everything near 1.
  Calibration& calibration = model_.calibration;
  if (!get_capabilities(model_.model_config).is_trained_to_abstain && !calibration.is_fitted() &&
      !can_abstain(get_reader())) {
    calibration.span_only = true;
    calibration.threshold = 0;
  }
}

}  // namespace quoth
