#include "reader/options.h"

#include "reader/option_table.h"

namespace quoth {
namespace {

template <class Options>
void check_ranges(const Options& options) {
  for_each_option(options, [](const auto& spec, std::optional<double> value) {
    if (value && !(*value >= spec.minimum && *value <= spec.maximum)) {
      fail<UsageError>("{} must be from {} to {}, not {}", spec.name, spec.minimum, spec.maximum,
                       *value);
    }
  });
}

}  // namespace

void check_options(const AskOptions& options) {
  check_ranges(options);
  if (options.overlap >= options.window) {
    fail<UsageError>("overlap ({}) must be smaller than window ({})", options.overlap,
                     options.window);
  }
}

void check_options(const PipelineOptions& options) {
  check_ranges(options);
  if (options.doc_stride && options.max_seq_len && *options.doc_stride > *options.max_seq_len) {
    fail<UsageError>("doc_stride ({}) must not exceed max_seq_len ({})", *options.doc_stride,
                     *options.max_seq_len);
  }
}

}  // namespace quoth
