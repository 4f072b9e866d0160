#include "retrieval/index_file.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/fail.h"
#include "base/files.h"
#include "retrieval/passage_store.h"
#include "retrieval/terms.h"

namespace quoth {
namespace {

namespace fs = std::filesystem;

// "Quot".
constexpr std::int64_t kApplicationId = 0x51756F74;
// Long, since another indexer may leave few gaps between its transactions.
constexpr std::chrono::minutes kWriterLockTimeout(30);

// A new index is created as format 1 and migrated, so that there is one definition of each table.
constexpr std::string_view kFormat1Schema = R"(
    PRAGMA application_id = {};
    CREATE TABLE files(id INTEGER PRIMARY KEY, path TEXT UNIQUE, source TEXT, stamp TEXT);
    CREATE TABLE passages(id INTEGER PRIMARY KEY, file INTEGER, bytes_before INTEGER,
                          code_points_before INTEGER, checksum INTEGER, landmarks BLOB, text TEXT);
    CREATE INDEX passages_by_file ON passages(file);
    CREATE VIRTUAL TABLE terms USING fts5(text, content=passages, content_rowid=id, tokenize='{}');
    INSERT INTO terms(terms, rank) VALUES('hashsize', 16000000);
    INSERT INTO terms(terms, rank) VALUES('secure-delete', 1);
    CREATE TABLE totals(passages INTEGER);
    INSERT INTO totals VALUES(0);)";

// `passages.text` starts with `prefix_bytes` of heading path, so that FTS5 indexes both. `origins`
// records which paths given to `index` yield each file.
constexpr const char* kFormat2Changes = R"(
    PRAGMA user_version = 2;
    ALTER TABLE files ADD COLUMN content_hash INTEGER;
    ALTER TABLE passages ADD COLUMN prefix_bytes INTEGER;
    ALTER TABLE passages ADD COLUMN headings BLOB;
    CREATE TABLE embeddings(id INTEGER PRIMARY KEY, vector BLOB);
    CREATE TABLE sketches(first_id INTEGER PRIMARY KEY, sign_bits BLOB, text_hashes BLOB,
                          lengths BLOB);
    CREATE TABLE origins(root TEXT, path TEXT, PRIMARY KEY(root, path)) WITHOUT ROWID;
    CREATE INDEX origins_by_path ON origins(path);)";

// 0 for an empty file. Throws for anything but an index that this version reads.
std::int64_t read_format(Database& database) {
  Cursor header = database.select(
      "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, "
      "pragma_user_version");
  header.next();
  if (header.get_integer(0) == 0 && header.get_integer(2) == 0) return 0;
  if (header.get_integer(0) != kApplicationId)
    fail("{} is not a Quoth index; choose another --index", database.get_name());
  const std::int64_t format = header.get_integer(1);
  if (format < 1 || format > kIndexFormat) {
    fail("{} has format {}, and this Quoth reads formats 1 to {}; update Quoth",
         database.get_name(), format, kIndexFormat);
  }
  return format;
}

// One transaction, so an interrupted migration leaves the old format.
void migrate(Database& database, ThreadPool& pool) {
  const std::int64_t initial_format = read_format(database);
  // Format 1 could be left with a write-ahead log. This fails while another process has that open,
  // and the next writer tries again.
  sqlite3_exec(database.get_handle(), "PRAGMA journal_mode = DELETE", nullptr, nullptr, nullptr);
  // Readers are blocked only from when changes leave the cache.
  database.execute_script("PRAGMA secure_delete = ON; PRAGMA cache_size = -96000");
  if (initial_format == kIndexFormat) return;
  database.execute("BEGIN IMMEDIATE");
  // Another process may have migrated it meanwhile.
  const std::int64_t format = read_format(database);
  if (format < 1)
    database.execute_script(fmt::format(kFormat1Schema, kApplicationId, kFts5Tokenizer));
  if (format < 2) {
    database.execute_script(kFormat2Changes);
    embed_stored_passages(database, pool);
  }
  database.execute("COMMIT");
}

// The permission bits count for the superuser too, who asked for no changes by clearing them.
bool is_writable(const fs::path& path) {
  constexpr auto kWrite = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  return ::access(path.c_str(), W_OK) == 0 &&
         (fs::status(path).permissions() & kWrite) != fs::perms::none;
}

// The copy is unlinked before this returns, and lasts as long as the connection.
std::unique_ptr<Database> open_temporary_copy(const fs::path& path, const std::string& name) try {
  std::string directory = fs::temp_directory_path() / "quoth-XXXXXX";
  if (::mkdtemp(directory.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), directory);
  const auto remove_directory = [](const std::string* created) {
    std::error_code ignored;
    fs::remove_all(*created, ignored);
  };
  const std::unique_ptr<std::string, decltype(remove_directory)> guard(&directory);
  const std::string copy = directory + "/index";
  for (const char* suffix : {"", "-wal", "-journal"}) {
    if (!fs::exists(path.string() + suffix)) continue;
    fs::copy_file(path.string() + suffix, copy + suffix);
    fs::permissions(copy + suffix, fs::perms::owner_read | fs::perms::owner_write);
  }
  auto database = std::make_unique<Database>(copy, name, Database::Access::read_write);
  ThreadPool pool(1);
  migrate(*database, pool);
  return database;
} catch (const std::system_error& error) {
  fail("cannot make a temporary copy of the read-only index {} ({}); set TMPDIR", name,
       error.what());
}

}  // namespace

void check_index_exists(const fs::path& path, const std::string& name) {
  if (std::error_code error; !fs::is_regular_file(path, error))
    fail("there is no index at {}; make one with `quoth index PATH... --index FILE`", name);
}

bool is_index_file(const std::string& path, const std::string& index_path) {
  return std::ranges::any_of(std::array{"", "-wal", "-shm", "-journal"},
                             [&](const char* suffix) { return path == index_path + suffix; });
}

std::unique_ptr<Database> open_index_for_writing(const std::string& file, ThreadPool& pool) {
  // SQLite gives its side files the same mode. Closing a descriptor of an existing index would
  // release this process's locks on it.
  if (std::error_code error; !fs::exists(file, error)) {
    const int descriptor = ::open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0) fail_with_errno("create the index", file);
    ::close(descriptor);
  }
  auto database = std::make_unique<Database>(file, file, Database::Access::read_write);
  database->set_lock_timeout(kWriterLockTimeout);
  migrate(*database, pool);
  return database;
}

std::unique_ptr<Database> open_index_for_reading(const fs::path& path, const std::string& name,
                                                 std::chrono::milliseconds lock_timeout) {
  check_index_exists(path, name);
  const fs::path canonical_path = fs::canonical(path);
  const bool writable = is_writable(canonical_path) && is_writable(canonical_path.parent_path());
  try {
    auto database = std::make_unique<Database>(
        canonical_path, name,
        writable ? Database::Access::read_write : Database::Access::read_only);
    database->set_lock_timeout(lock_timeout);
    const std::int64_t format = read_format(*database);
    if (format == 0) return nullptr;
    if (format == kIndexFormat) return database;
    if (writable) {
      ThreadPool pool(1);
      migrate(*database, pool);
      return database;
    }
  } catch (const ReadOnlyError&) {
    if (::access(canonical_path.c_str(), R_OK) != 0) throw;
  }
  return open_temporary_copy(canonical_path, name);
}

}  // namespace quoth
