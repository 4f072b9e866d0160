// The environment variables of huggingface_hub, with its precedence.
#pragma once

#include <filesystem>
#include <string>

namespace quoth::hub_environment {

std::filesystem::path get_cache_directory();
// Without a trailing slash.
std::string get_endpoint();
// Empty if none is to be sent.
std::string get_token();
// The name of the variable that forbids network access, or null.
const char* get_offline_variable();

}  // namespace quoth::hub_environment
