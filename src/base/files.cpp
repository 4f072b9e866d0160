#include "base/files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "base/fail.h"

namespace quoth {
namespace {

class Descriptor {
 public:
  Descriptor(const std::filesystem::path& path, int flags, mode_t mode = 0)
      : number_(::open(path.c_str(), flags | O_CLOEXEC, mode)) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }
  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

bool write_and_sync(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return ::fsync(descriptor) == 0;
}

}  // namespace

void fail_with_errno(std::string_view action, const std::string& name) {
  fail("cannot {} {}: {}", action, name, std::generic_category().message(errno));
}

InputFile::InputFile(const std::filesystem::path& path, Gzip gzip)
    : name_(path == "-" ? "standard input" : path.string()),
      descriptor_(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) fail_with_errno("open", name_);
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) return;
  stored_size_ = status.st_size;
  // zlib passes plain files through. It waits for a full buffer, so pipes cannot use it.
  if (gzip == Gzip::unpack) gzip_stream_ = gzdopen(descriptor_, "rb");
}

InputFile::~InputFile() {
  if (gzip_stream_ != nullptr) {
    gzclose(gzip_stream_);
  } else {
    ::close(descriptor_);
  }
}

bool InputFile::read_some(std::string& text) {
  std::array<char, 65536> buffer;
  ssize_t count = 0;
  if (gzip_stream_ != nullptr) {
    count = gzread(gzip_stream_, buffer.data(), buffer.size());
    int error = Z_OK;
    gzerror(gzip_stream_, &error);
    if (error == Z_ERRNO) fail_with_errno("read", name_);
    if (error != Z_OK) fail("{} is a damaged or truncated gzip file; fetch it again", name_);
  } else {
    while ((count = ::read(descriptor_, buffer.data(), buffer.size())) < 0) {
      if (errno != EINTR) fail_with_errno("read", name_);
    }
  }
  text.append(buffer.data(), count);
  return count > 0;
}

void InputFile::read_to_end(std::string& text, std::size_t limit) {
  if (stored_size_ <= limit) {
    text.reserve(stored_size_);
    while (text.size() <= limit) {
      if (!read_some(text)) return;
    }
  }
  fail("{} is larger than the limit of {} MB; split it", name_, limit >> 20U);
}

bool InputFile::is_ready() const {
  pollfd request{.fd = descriptor_, .events = POLLIN, .revents = 0};
  return ::poll(&request, 1, 0) != 0;
}

std::string read_file(const std::filesystem::path& path, std::size_t limit) {
  std::string text;
  InputFile(path).read_to_end(text, limit);
  return text;
}

std::string read_file_prefix(const std::filesystem::path& path, std::size_t size) {
  if (std::error_code missing; !std::filesystem::is_regular_file(path, missing)) return {};
  return std::string(MappedFile(path).bytes().substr(0, size));
}

MappedFile::MappedFile(const std::filesystem::path& path) {
  const Descriptor file(path, O_RDONLY);
  struct stat status{};
  if (file.get() < 0 || ::fstat(file.get(), &status) != 0) fail_with_errno("open", path.string());
  size_ = status.st_size;
  if (size_ == 0) return;
  void* address = ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (address == MAP_FAILED) fail_with_errno("read", path.string());
  data_ = {static_cast<const char*>(address),
           [address, size = size_](const char*) { ::munmap(address, size); }};
}

void MappedFile::release(std::string_view part) {
  const std::size_t page_offset = reinterpret_cast<std::uintptr_t>(part.data()) % ::getpagesize();
  ::madvise(const_cast<char*>(part.data()) - page_offset, part.size() + page_offset, MADV_DONTNEED);
}

void write_atomically(const std::filesystem::path& path, std::string_view bytes,
                      FileAccess access) {
  const std::filesystem::path temporary =
      path.parent_path() / fmt::format(".{}.quoth-partial", path.filename().string());
  // One that a killed process left may have another mode.
  ::unlink(temporary.c_str());
  const Descriptor file(temporary, O_WRONLY | O_CREAT | O_EXCL,
                        access == FileAccess::shared ? 0666 : 0600);
  if (file.get() >= 0) copy_permissions(path, temporary);
  if (file.get() < 0 || !write_and_sync(file.get(), bytes) ||
      ::rename(temporary.c_str(), path.c_str()) != 0) {
    const int error_number = errno;
    ::unlink(temporary.c_str());
    errno = error_number;
    fail_with_errno("write", path.string());
  }
  // Makes the rename itself durable.
  sync_file(std::filesystem::absolute(path).parent_path());
}

void copy_permissions(const std::filesystem::path& source, const std::filesystem::path& target) {
  struct stat status{};
  if (::stat(source.c_str(), &status) != 0) return;
  // Only root can keep another user's ownership. A different group must not gain access.
  const bool keeps_group = ::chown(target.c_str(), status.st_uid, status.st_gid) == 0 ||
                           ::chown(target.c_str(), static_cast<uid_t>(-1), status.st_gid) == 0;
  // This fails only on file systems that have no modes.
  ::chmod(target.c_str(), status.st_mode & (keeps_group ? 0777U : 0707U));
}

void check_replaceable(const std::filesystem::path& path, bool is_owned) {
  if (!is_owned && std::filesystem::exists(std::filesystem::symlink_status(path))) {
    fail("{} was not written by Quoth, or has been edited; move it, or choose another --out",
         path.string());
  }
}

void sync_file(const std::filesystem::path& path) { ::fsync(Descriptor(path, O_RDONLY).get()); }

FileLock::FileLock(const std::filesystem::path& path, std::string_view conflict_message)
    : descriptor_(::open(
          path.c_str(),
          O_CLOEXEC | (std::filesystem::is_directory(path) ? O_RDONLY : O_RDWR | O_CREAT), 0666)) {
  if (::flock(descriptor_, conflict_message.empty() ? LOCK_EX : LOCK_EX | LOCK_NB) != 0 &&
      errno == EWOULDBLOCK) {
    ::close(descriptor_);
    fail("{}", conflict_message);
  }
}

FileLock::~FileLock() { ::close(descriptor_); }

void ensure_directory(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) fail("cannot create the directory {}: {}", path.string(), error.message());
}

}  // namespace quoth
