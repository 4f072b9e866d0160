// The OpenAPI description of the server.
#pragma once

#include <string>

namespace quoth::server {

// assets/openapi.json, with a schema for each entry of the option tables.
std::string build_openapi_document();

}  // namespace quoth::server
