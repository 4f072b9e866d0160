// An error that sets the status of the response.
#pragma once

#include <fmt/format.h>

#include "quoth/error.h"

namespace quoth::server {

struct HttpError : Error {
  template <class... Arguments>
  HttpError(int code, fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : Error(fmt::format(format, std::forward<Arguments>(arguments)...)), status(code) {}

  int status;
};

}  // namespace quoth::server
