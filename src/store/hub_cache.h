// Finds a Hugging Face model in huggingface_hub's cache, and downloads the files that are missing.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace quoth {

// "owner/model", or "owner/model@revision" with a branch, a tag or a commit hash.
bool is_hub_name(std::string_view name);

// Returns the model's directory in the cache. If that is complete, no request is made.
std::filesystem::path fetch_hub_snapshot(const std::string& name);

}  // namespace quoth
