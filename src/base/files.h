// Reading, mapping and safely replacing files.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's.

namespace quoth {

// Throws "cannot ACTION NAME: ", followed by the description of errno.
[[noreturn]] void fail_with_errno(std::string_view action, const std::string& name);

// A file, a pipe, or standard input ("-"), read from front to back.
class InputFile {
 public:
  enum class Gzip : bool { keep, unpack };

  explicit InputFile(const std::filesystem::path& path, Gzip gzip = Gzip::keep);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  // Appends whatever arrives next. False at the end.
  bool read_some(std::string& text);
  // Appends the rest, and refuses once `text` would pass `limit` bytes.
  void read_to_end(std::string& text, std::size_t limit);
  // False if read_some would wait for a writer.
  [[nodiscard]] bool is_ready() const;
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::string name_;
  int descriptor_ = -1;
  std::size_t stored_size_ = 0;
  gzFile_s* gzip_stream_ = nullptr;
};

std::string read_file(const std::filesystem::path& path, std::size_t limit);
// Up to `size` bytes, or "" unless `path` is a regular file.
std::string read_file_prefix(const std::filesystem::path& path, std::size_t size);

// Copies share one read-only mapping.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);
  [[nodiscard]] std::string_view bytes() const { return {data_.get(), size_}; }
  // Drops part of a mapping from memory, until it is next read.
  static void release(std::string_view part);

 private:
  std::shared_ptr<const char> data_;
  std::size_t size_ = 0;
};

// The mode of a new file: 0600, or 0666 less the umask for one that holds no user data.
enum class FileAccess : bool { owner_only, shared };

// After a crash or a full disk, the file holds either all of the old bytes or all of the new.
// A replaced file keeps its mode and group.
void write_atomically(const std::filesystem::path& path, std::string_view bytes,
                      FileAccess access = FileAccess::owner_only);
// Gives `target` the mode and group of `source`, if `source` exists.
void copy_permissions(const std::filesystem::path& source, const std::filesystem::path& target);
// Throws if `path` exists and `is_owned` is false.
void check_replaceable(const std::filesystem::path& path, bool is_owned);
// Waits until the file's bytes are on the disk.
void sync_file(const std::filesystem::path& path);

void ensure_directory(const std::filesystem::path& path);

// An advisory lock on a directory, or on a file that is created if needed. Some network file
// systems have no locks; there it has no effect.
class FileLock {
 public:
  // Blocks; or, given `conflict_message`, throws it if another process holds the lock.
  explicit FileLock(const std::filesystem::path& path, std::string_view conflict_message = {});
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  int descriptor_;
};

}  // namespace quoth
