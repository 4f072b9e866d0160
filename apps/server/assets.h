// The files of assets/, which the build embeds in the program.
#pragma once

#include <string_view>

namespace quoth::server {

std::string_view get_asset(std::string_view name);

}  // namespace quoth::server
