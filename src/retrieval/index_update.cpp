// The public operations that change or list an index.
#include <algorithm>

#include "base/fail.h"
#include "base/files.h"
#include "base/limits.h"
#include "documents/file_finder.h"
#include "quoth/index.h"
#include "retrieval/index_file.h"
#include "retrieval/index_writer.h"

namespace quoth {
namespace {

namespace fs = std::filesystem;

// Files are parsed in parallel, and committed together, up to these limits.
constexpr std::size_t kMaxBatchBytes = 16 << 20;
constexpr std::size_t kMaxBatchFiles = 1024;

// The files that the given paths yield now.
class Scanner {
 public:
  Scanner(const std::string& index_file, std::vector<std::string>& errors)
      : index_path_(fs::weakly_canonical(fs::absolute(index_file))), errors_(errors) {}

  void scan_path(const std::string& source) {
    const std::string root = normalize_root(source);
    if (!roots_.insert(root).second) return;
    RootScan& scan = scans.emplace_back(root);
    if (std::error_code error; fs::status(source, error).type() == fs::file_type::not_found) return;
    const FileListing listing = list_files(source);
    for (const std::string& error : listing.errors) {
      if (reported_errors_.insert(error).second) errors_.push_back(error);
    }
    protected_directories.append_range(listing.unreadable_directories);
    for (const FoundFile& file : listing.files) {
      if (is_index_file(file.canonical_path, index_path_)) continue;
      scan.files.insert(file.canonical_path);
      // The stamp is taken before reading, so that a change meanwhile is seen next time.
      if (paths_.insert(file.canonical_path).second)
        records.push_back({file.canonical_path, file.path, read_stamp(file.canonical_path)});
    }
  }

  // Keeps what the last path yielded before, since it may only be unmounted.
  void protect_last_root() {
    protected_directories.push_back(fs::weakly_canonical(scans.back().root));
    scans.pop_back();
  }

  [[nodiscard]] bool has_root(const std::string& root) const { return roots_.contains(root); }

  std::vector<RootScan> scans;
  std::vector<FileRecord> records;
  std::vector<fs::path> protected_directories;

 private:
  std::string index_path_;
  std::vector<std::string>& errors_;
  std::set<std::string> roots_;
  std::set<std::string> paths_;
  std::set<std::string> reported_errors_;
};

std::string describe_unavailable_root(const std::string& path, std::size_t file_count) {
  return fmt::format(
      "{} is missing or empty, but the index has {} of its files; mount or restore it, or drop "
      "them with `quoth index --remove`",
      path, file_count);
}

void check_paths(const std::string& file, std::span<const std::string> paths) {
  if (file.empty()) fail<UsageError>("the index needs a file name");
  for (const std::string& path : paths) {
    std::error_code error;
    if (path == "-" || fs::is_other(path, error))
      fail<UsageError>("{} is not a file or a directory, so it cannot be indexed; save it first",
                       path);
    if (!fs::exists(fs::status(path, error))) fail("cannot open {}: {}", path, error.message());
  }
}

// Earlier roots within the given ones are scanned too, since the given ones may not yield all their
// files. With none given, every earlier root is.
void scan_stored_roots(IndexWriter& writer, Scanner& scanner, std::vector<std::string>& errors) {
  std::set<fs::path> given_roots;
  for (const RootScan& scan : scanner.scans) given_roots.emplace(scan.root);
  const auto is_within_given = [&](fs::path path) {
    while (!given_roots.contains(path) && path.has_relative_path()) path = path.parent_path();
    return given_roots.contains(path);
  };
  for (const std::string& root : writer.list_roots()) {
    if (scanner.has_root(root) || (!given_roots.empty() && !is_within_given(root))) continue;
    const std::string source = shorten_path(root);
    scanner.scan_path(source);
    // One that is missing from a directory that was listed has been deleted.
    std::error_code error;
    if (!scanner.scans.back().files.empty() || (!given_roots.empty() && !fs::exists(root, error)))
      continue;
    if (const std::size_t count = writer.count_files(root); count > 0) {
      errors.push_back(describe_unavailable_root(source, count));
      scanner.protect_last_root();
    }
  }
}

ParsedFile parse_file(const FileRecord& record, int threads) {
  ParsedFile parsed{record};
  try {
    std::string bytes = read_file(record.source, kMaxDocumentBytes);
    parsed.record.content_hash = hash_content(bytes);
    parsed.document = parse_document(std::move(bytes), record.source, threads);
  } catch (const Error& error) {
    parsed.error = error.what();
  }
  return parsed;
}

void store_files(std::span<const FileRecord> records, IndexWriter& writer, ThreadPool& pool,
                 const IndexOptions& options, IndexReport& report) {
  for (std::size_t next = 0; next < records.size();) {
    if (options.progress) options.progress(next, records.size());
    std::vector<const FileRecord*> batch;
    for (std::size_t bytes = 0;
         next < records.size() && batch.size() < kMaxBatchFiles && bytes < kMaxBatchBytes; ++next) {
      // Another indexer may have stored it meanwhile.
      if (writer.is_current(records[next])) {
        ++report.files_unchanged;
        continue;
      }
      batch.push_back(&records[next]);
      std::error_code error;
      const std::size_t size = fs::file_size(records[next].path, error);
      bytes += error ? 0 : size;
    }
    std::vector<ParsedFile> files(batch.size());
    pool.for_each(batch.size(), [&](std::size_t i) {
      files[i] = parse_file(*batch[i], pool.count_idle_threads());
    });
    writer.replace_files(files);
    for (const ParsedFile& file : files) {
      if (file.document) {
        ++report.files_read;
      } else {
        report.problems.push_back(file.error);
      }
    }
  }
  if (options.progress && !records.empty()) options.progress(records.size(), records.size());
}

}  // namespace

IndexReport Index::update(const std::string& file, std::span<const std::string> paths,
                          const IndexOptions& options) {
  check_paths(file, paths);
  if (std::error_code error; paths.empty() && !fs::exists(file, error))
    fail<UsageError>("there is no index at {} to refresh; give the files or directories to index",
                     file);
  IndexReport report;
  Scanner scanner(file, report.problems);
  for (const std::string& path : paths) scanner.scan_path(path);
  ThreadPool pool(options.threads);
  IndexWriter writer(file, pool);
  writer.adopt_linked_files(scanner.scans);
  for (const RootScan& scan : scanner.scans) {
    if (!scan.files.empty()) continue;
    if (const std::size_t count = writer.count_files(scan.root); count > 0)
      throw Error(describe_unavailable_root(shorten_path(scan.root), count));
    report.problems.push_back(describe_empty_directory(shorten_path(scan.root)));
  }
  if (paths.empty() && writer.list_roots().empty())
    fail<UsageError>("{} records no paths to refresh; give the files or directories to index",
                     file);
  scan_stored_roots(writer, scanner, report.problems);
  report.files_forgotten = writer.prune_files(scanner.scans, scanner.protected_directories);
  report.files_unchanged = std::erase_if(
      scanner.records, [&](const FileRecord& record) { return writer.is_current(record); });
  store_files(scanner.records, writer, pool, options, report);
  report.passages = writer.finish();
  return report;
}

IndexReport Index::remove(const std::string& file, std::span<const std::string> paths) {
  check_index_exists(file, file);
  ThreadPool pool(1);
  IndexWriter writer(file, pool);
  IndexReport report;
  for (const std::string& path : paths) {
    if (path.empty()) fail<UsageError>("the path to remove is empty");
  }
  for (const std::string& path : paths) {
    const std::size_t count = writer.remove_files(normalize_root(path));
    if (count == 0) report.problems.push_back(fmt::format("{} has no files from {}", file, path));
    report.files_forgotten += count;
  }
  report.passages = writer.finish();
  return report;
}

std::vector<IndexedPath> Index::list(const std::string& file) {
  std::vector<IndexedPath> paths;
  const auto database = open_index_for_reading(file, file, std::chrono::minutes(10));
  if (!database) return paths;
  // A file that format 1 stored has no root until it is indexed again, and is listed by itself.
  for (Cursor rows = database->select(
           "SELECT coalesce(root, path), count(*), sum((SELECT count(*) FROM passages WHERE file = "
           "files.id)) FROM files LEFT JOIN origins USING(path) GROUP BY 1 ORDER BY 1");
       rows.next();) {
    paths.emplace_back(std::string(rows.get_bytes(0)), rows.get_integer(1), rows.get_integer(2));
  }
  return paths;
}

}  // namespace quoth
