#include "base/directory_update.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/fail.h"
#include "base/files.h"

namespace quoth {
namespace {

namespace fs = std::filesystem;

constexpr const char* kStagingPrefix = ".quoth-staging-";
constexpr const char* kCommittedDirectory = ".quoth-committed";
// In the committed directory, NAME.obsolete means that NAME is to be deleted.
constexpr const char* kObsoleteExtension = ".obsolete";

int open_directory(const fs::path& path) {
  return ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

// A live process holds a lock on its staging directory.
void remove_abandoned_staging_directories(const fs::path& parent) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, ignored)) {
    if (!entry.path().filename().string().starts_with(kStagingPrefix)) continue;
    const int descriptor = open_directory(entry.path());
    if (descriptor < 0) continue;
    if (::flock(descriptor, LOCK_EX | LOCK_NB) == 0) fs::remove_all(entry.path(), ignored);
    ::close(descriptor);
  }
}

}  // namespace

StagingDirectory::StagingDirectory(const fs::path& parent) {
  ensure_directory(parent);
  remove_abandoned_staging_directories(parent);
  std::string name = (parent / kStagingPrefix).string() + "XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) fail_with_errno("write to", parent.string());
  path_ = name;
  lock_descriptor_ = open_directory(path_);
  ::flock(lock_descriptor_, LOCK_EX);
}

StagingDirectory::~StagingDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  ::close(lock_descriptor_);
}

std::vector<std::string> list_file_names(const fs::path& directory) {
  std::vector<std::string> names;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, error)) {
    if (std::string name = entry.path().filename(); !name.starts_with('.'))
      names.push_back(std::move(name));
  }
  if (error && error != std::errc::no_such_file_or_directory)
    fail("cannot read {}: {}", directory.string(), error.message());
  return names;
}

void commit_files(const fs::path& source, const fs::path& directory,
                  std::span<const std::string> obsolete_names) {
  recover_directory(directory);
  for (const std::string& name : list_file_names(source))
    copy_permissions(directory / name, source / name);
  for (const std::string& name : obsolete_names)
    write_atomically(source / (name + kObsoleteExtension), "");
  if (::rename(source.c_str(), (directory / kCommittedDirectory).c_str()) != 0)
    fail_with_errno("write to", directory.string());
  sync_file(directory);
  recover_directory(directory);
}

void recover_directory(const fs::path& directory) {
  const fs::path committed = directory / kCommittedDirectory;
  std::error_code ignored;
  if (!fs::is_directory(fs::symlink_status(committed, ignored))) return;
  for (const std::string& name : list_file_names(committed)) {
    const fs::path file = committed / name;
    const bool is_obsolete = file.extension() == kObsoleteExtension;
    const fs::path target = directory / (is_obsolete ? file.stem() : file.filename());
    const int status =
        is_obsolete ? ::unlink(target.c_str()) : ::rename(file.c_str(), target.c_str());
    // With ENOENT, another process or an earlier attempt has done this step.
    if (status != 0 && errno != ENOENT) fail_with_errno("finish replacing", target.string());
  }
  sync_file(directory);
  fs::remove_all(committed, ignored);
}

}  // namespace quoth
