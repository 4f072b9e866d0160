// A run's record: metrics.jsonl, and curves.html, which draws it.
#pragma once

#include <filesystem>

#include "base/json.h"

namespace quoth {

void write_metrics(const OrderedJson& rows, const std::filesystem::path& directory);

}  // namespace quoth
