// Binds evaluation and calibration.
#pragma once

#include <nanobind/nanobind.h>

namespace quoth::python {

void bind_workflows(nanobind::module_& module);

}  // namespace quoth::python
