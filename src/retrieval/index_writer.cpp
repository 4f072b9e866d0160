#include "retrieval/index_writer.h"

#include <algorithm>

#include "documents/file_finder.h"
#include "retrieval/index_file.h"

namespace quoth {

namespace fs = std::filesystem;

IndexWriter::IndexWriter(const std::string& file, ThreadPool& pool)
    : pool_(pool), database_(open_index_for_writing(file, pool)) {}

std::vector<std::string> IndexWriter::list_roots() {
  std::vector<std::string> roots;
  for (Cursor rows = database_->select("SELECT DISTINCT root FROM origins"); rows.next();)
    roots.emplace_back(rows.get_bytes(0));
  return roots;
}

std::size_t IndexWriter::count_files(const std::string& root) {
  return find_stored_files(root).size();
}

bool IndexWriter::is_current(const FileRecord& record) {
  return database_->execute("SELECT 1 FROM files WHERE path = ? AND stamp = ? AND content_hash",
                            record.path, record.stamp) != 0;
}

// Those that the root yielded before, and those that are within it however they were reached.
std::set<std::string> IndexWriter::find_stored_files(const std::string& root) {
  std::error_code error;
  const std::string target = fs::weakly_canonical(root, error);
  const std::string prefix = fs::path(error ? root : target) / "";
  std::set<std::string> paths;
  // "0" is the byte after "/".
  const std::string prefix_end = prefix.substr(0, prefix.size() - 1) + '0';
  for (Cursor rows = database_->select(
           "SELECT path FROM origins JOIN files USING(path) WHERE root = ? UNION ALL "
           "SELECT path FROM files WHERE path = ? OR (path >= ? AND path < ?)",
           root, target, prefix, prefix_end);
       rows.next();)
    paths.emplace(rows.get_bytes(0));
  return paths;
}

// Format 1 recorded no roots. A file that it reached through a link is not within its root, and
// only its source shows where it came from: the canonical path does not end with it.
void IndexWriter::adopt_linked_files(std::span<const RootScan> scans) {
  database_->execute("BEGIN IMMEDIATE");
  for (Cursor rows = database_->select("SELECT path, source FROM files WHERE content_hash IS NULL");
       rows.next();) {
    const std::string_view path = rows.get_bytes(0);
    const std::string_view source = rows.get_bytes(1);
    const std::string normal_source = fs::path(source).lexically_normal();
    if (path.ends_with(normal_source.substr(
            std::min(normal_source.size(), normal_source.find_first_not_of("./")))))
      continue;
    for (const RootScan& scan : scans) {
      // A root that holds the working directory would match a source given from anywhere.
      if (is_within(normalize_root(source), scan.root) && !is_within(fs::current_path(), scan.root))
        database_->execute("INSERT OR IGNORE INTO origins VALUES(?, ?)", scan.root, path);
    }
  }
  database_->execute("COMMIT");
}

std::size_t IndexWriter::prune_files(std::span<const RootScan> scans,
                                     std::span<const fs::path> protected_directories) {
  const auto is_protected = [&](const std::string& path) {
    std::error_code error;
    return fs::symlink_status(path, error).type() == fs::file_type::none ||
           std::ranges::any_of(protected_directories,
                               [&](const fs::path& parent) { return is_within(path, parent); });
  };
  database_->execute("BEGIN IMMEDIATE");
  std::set<std::string> lost_paths;
  for (const RootScan& scan : scans) {
    std::set<std::string> stored = find_stored_files(scan.root);
    for (Cursor rows = database_->select("SELECT path FROM origins WHERE root = ?", scan.root);
         rows.next();)
      stored.emplace(rows.get_bytes(0));
    for (const std::string& path : stored) {
      if (scan.files.contains(path) || is_protected(path)) continue;
      database_->execute("DELETE FROM origins WHERE root = ? AND path = ?", scan.root, path);
      lost_paths.insert(path);
    }
    for (const std::string& path : scan.files)
      database_->execute("INSERT OR IGNORE INTO origins VALUES(?, ?)", scan.root, path);
  }
  std::size_t removed_count = 0;
  for (const std::string& path : lost_paths) {
    if (std::error_code error;
        fs::is_regular_file(fs::symlink_status(path, error)) &&
        database_->execute("SELECT 1 FROM origins WHERE path = ?", path) != 0)
      continue;
    database_->execute("DELETE FROM origins WHERE path = ?", path);
    removed_count += remove_file(path) ? 1 : 0;
  }
  database_->execute("COMMIT");
  return removed_count;
}

std::size_t IndexWriter::remove_files(const std::string& parent) {
  database_->execute("BEGIN IMMEDIATE");
  std::set<std::string> paths = find_stored_files(parent);
  for (const std::string& root : list_roots()) {
    if (!is_within(root, parent)) continue;
    paths.merge(find_stored_files(root));
    database_->execute("DELETE FROM origins WHERE root = ?", root);
  }
  for (const std::string& path : paths) {
    database_->execute("DELETE FROM origins WHERE path = ?", path);
    remove_file(path);
  }
  database_->execute("COMMIT");
  return paths.size();
}

// Passages are kept after a failure that their file did not cause: the content is the same, or the
// program that parses it could not be run. They are quoted only while the content is the same.
bool IndexWriter::must_keep(const ParsedFile& file) {
  if (file.document) return false;
  Cursor row =
      database_->select("SELECT stamp, content_hash FROM files WHERE path = ?", file.record.path);
  return !row.next() || file.error.contains("pdftotext") ||
         has_same_content({{}, {}, std::string(row.get_bytes(0)), row.get_integer(1)}, file.record);
}

void IndexWriter::replace_files(std::span<const ParsedFile> files) {
  database_->execute("BEGIN IMMEDIATE");
  for (const ParsedFile& file : files) {
    if (!must_keep(file)) remove_file(file.record.path);
  }
  std::int64_t added_count = 0;
  for (const auto& [record, document, error] : files) {
    if (!document) continue;
    database_->execute("INSERT INTO files VALUES(NULL, ?, ?, ?, ?)", record.path, document->source,
                       record.stamp, record.content_hash);
    added_count += insert_passages(*database_, database_->execute("SELECT last_insert_rowid()"),
                                   *document, pool_);
  }
  database_->execute("UPDATE totals SET passages = passages + ?", added_count);
  database_->execute("COMMIT");
}

std::size_t IndexWriter::finish() {
  if (!has_secure_delete()) {
    database_->execute("BEGIN IMMEDIATE");
    database_->execute("INSERT INTO terms(terms) VALUES('optimize')");
    database_->execute("INSERT INTO terms(terms, rank) VALUES('secure-delete', 1)");
    database_->execute("COMMIT");
  }
  // A write-ahead log of format 1 remains while another process has had it open throughout.
  database_->execute("PRAGMA wal_checkpoint(TRUNCATE)");
  return database_->execute("SELECT passages FROM totals");
}

bool IndexWriter::has_secure_delete() {
  return database_->execute("SELECT v FROM terms_config WHERE k = 'secure-delete'") != 0;
}

bool IndexWriter::remove_file(const std::string& path) {
  const std::int64_t file_id = database_->execute("SELECT id FROM files WHERE path = ?", path);
  if (file_id == 0) return false;
  const std::int64_t count =
      database_->execute("SELECT count(*) FROM passages WHERE file = ?", file_id);
  removed_passage_count_ += count;
  // Erasing terms in place is slow, so past 2% of the passages finish() rewrites them all instead.
  if (has_secure_delete() &&
      50 * removed_passage_count_ > database_->execute("SELECT passages FROM totals"))
    database_->execute("INSERT INTO terms(terms, rank) VALUES('secure-delete', 0)");
  delete_passages(*database_, file_id);
  database_->execute("UPDATE totals SET passages = passages - ?", count);
  database_->execute("DELETE FROM files WHERE id = ?", file_id);
  return true;
}

}  // namespace quoth
