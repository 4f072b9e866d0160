#include "documents/file_finder.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/fail.h"

namespace quoth {
namespace {

namespace fs = std::filesystem;

// What a browser saves beside a page is text, but not prose.
bool is_web_asset(const fs::path& path) {
  std::string name = path.filename();
  for (char& letter : name)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return std::ranges::any_of(std::array{".js", ".css", ".svg", ".js.download"},
                             [&](const char* suffix) { return name.ends_with(suffix); });
}

class DirectoryWalker {
 public:
  explicit DirectoryWalker(const fs::path& root) : root_(fs::canonical(root)), visited_{root_} {
    add_directory(root, root_);
  }

  FileListing listing;

 private:
  void add_directory(const fs::path& path, const fs::path& canonical_path) {
    std::vector<fs::directory_entry> entries;
    try {
      entries.assign(fs::directory_iterator(path), {});
    } catch (const fs::filesystem_error& error) {
      listing.unreadable_directories.push_back(canonical_path);
      add_read_error(path, error);
    }
    std::ranges::sort(entries);
    for (const fs::directory_entry& entry : entries) {
      // Word keeps a "~$" file beside each document that is open.
      const std::string name = entry.path().filename();
      if (name.starts_with('.') || name.starts_with("~$")) continue;
      try {
        add_entry(entry, entry.is_symlink() ? fs::canonical(entry) : canonical_path / name);
      } catch (const Error& error) {
        listing.errors.emplace_back(error.what());
      } catch (const fs::filesystem_error& error) {
        add_read_error(entry, error);
      }
    }
  }

  void add_entry(const fs::directory_entry& entry, const fs::path& canonical_path) {
    const std::string path = entry.path();
    if (!is_within(canonical_path, root_))
      fail("skipped {}, a link that leads out of its directory; give it as a path to read it",
           path);
    if (visited_.contains(canonical_path)) return;
    const bool is_directory = entry.is_directory();
    // Opening a pipe or a device that was not named could block indefinitely.
    if (!is_directory && !entry.is_regular_file()) fail("{} is not a regular file", path);
    if (!is_directory && is_web_asset(entry)) {
      fail(
          "{} is not a kind of file that Quoth reads; save it as text, Markdown, HTML, PDF or DOCX",
          path);
    }
    visited_.insert(canonical_path);
    if (is_directory) return add_directory(entry, canonical_path);
    listing.files.push_back({path, canonical_path});
  }

  void add_read_error(const fs::path& path, const fs::filesystem_error& error) {
    listing.errors.push_back(
        fmt::format("cannot read {}: {}", path.string(), error.code().message()));
  }

  fs::path root_;
  std::set<std::string> visited_;
};

}  // namespace

FileListing list_files(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (path != "-" && !fs::exists(status)) fail("cannot open {}: {}", path, error.message());
  if (path != "-" && fs::is_directory(status)) return DirectoryWalker(path).listing;
  const bool is_regular = path != "-" && fs::is_regular_file(status);
  const std::string canonical_path = is_regular ? fs::canonical(path, error).string() : "";
  return {{{path, canonical_path.empty() ? path : canonical_path}}, {}, {}};
}

std::vector<fs::path> find_files(std::span<const std::string> paths,
                                 std::vector<std::string>& errors) {
  std::vector<fs::path> files;
  std::set<std::string> canonical_paths;
  for (const std::string& path : paths) {
    const FileListing listing = list_files(path);
    errors.append_range(listing.errors);
    if (listing.files.empty() && listing.errors.empty())
      errors.push_back(describe_empty_directory(path));
    for (const FoundFile& file : listing.files) {
      if (canonical_paths.insert(file.canonical_path).second) files.emplace_back(file.path);
    }
  }
  return files;
}

std::string describe_empty_directory(const std::string& path) {
  return fmt::format("the directory {} is empty: it has no documents to read", path);
}

bool is_within(const fs::path& path, const fs::path& directory) {
  return std::ranges::mismatch(path, directory).in2 == directory.end();
}

}  // namespace quoth
