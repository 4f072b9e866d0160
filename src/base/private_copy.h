// Detaches memory-mapped bytes from their file.
#pragma once

#include <string_view>

namespace quoth {

// Replaces the pages under `mapped_bytes`, which must be part of a MappedFile, with a copy at the
// same address. Truncating or overwriting the file then neither changes them nor raises SIGBUS.
void replace_with_private_copy(std::string_view mapped_bytes);

}  // namespace quoth
