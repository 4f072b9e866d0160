// The files that ship with Quoth: the default model, presets and recipes.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace quoth {

// The directory that holds models/ and presets/.
std::filesystem::path get_bundled_directory();

// `name` is a JSON file of the user's, or names one in `directory`. `kind` is for errors.
std::filesystem::path find_settings(const std::string& name, const std::filesystem::path& directory,
                                    std::string_view kind);

}  // namespace quoth
