// A result as every interface prints it.
#pragma once

#include "base/json.h"
#include "quoth/result.h"

namespace quoth {

enum class Passages : bool { omitted, included };

OrderedJson serialize_result(const Result& result, Passages passages = Passages::omitted);

}  // namespace quoth
