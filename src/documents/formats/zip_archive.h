// Reads the parts of a ZIP container from memory.
#pragma once

#include <zip.h>

#include <memory>
#include <string>

#include "documents/formats/formats.h"

namespace quoth {

class ZipArchive {
 public:
  // Both arguments must outlive the archive.
  ZipArchive(std::string_view bytes, const ParseOptions& options);

  // Streams the XML part `name` to `handler`. Returns false if there is no such part.
  bool parse_part(const std::string& name, MarkupHandler& handler) const;

 private:
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive_{nullptr, zip_discard};
  const ParseOptions& options_;
};

}  // namespace quoth
