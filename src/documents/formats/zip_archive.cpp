#include "documents/formats/zip_archive.h"

#include "base/limits.h"

namespace quoth {

ZipArchive::ZipArchive(std::string_view bytes, const ParseOptions& options) : options_(options) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  archive_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
  if (archive_) return;
  zip_source_free(source);
  fail("it is damaged; save it again");
}

bool ZipArchive::parse_part(const std::string& name, MarkupHandler& handler) const {
  zip_stat_t status;
  if (zip_stat(archive_.get(), name.c_str(), ZIP_FL_NOCASE, &status) != 0) return false;
  check_document_size(status.size, "unpacked, it");
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> part(
      zip_fopen_index(archive_.get(), status.index, 0), zip_fclose);
  if (!part) fail("it is encrypted or damaged; save it again, without a password");
  std::uint64_t total_bytes = 0;
  const auto source = [&](std::span<char> buffer) {
    check_deadline(options_.deadline);
    const zip_int64_t count = zip_fread(part.get(), buffer.data(), buffer.size());
    total_bytes += count;
    if (count < 0 || total_bytes > status.size) fail("it is damaged; save it again");
    return static_cast<std::size_t>(count);
  };
  parse_markup(Markup::xml, source, handler);
  return true;
}

}  // namespace quoth
