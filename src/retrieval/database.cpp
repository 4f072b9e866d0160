#include "retrieval/database.h"

#include <sqlite3.h>

#include "base/fail.h"

namespace quoth {

Cursor::~Cursor() { sqlite3_reset(statement_); }

bool Cursor::next() {
  const int status = sqlite3_step(statement_);
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_.check_status(status);
  return status == SQLITE_ROW;
}

std::int64_t Cursor::get_integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

std::string_view Cursor::get_bytes(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

Database::Database(const std::filesystem::path& path, std::string name, Access access)
    : name_(std::move(name)), handle_(nullptr, sqlite3_close) {
  // An absolute path is never parsed as a URI.
  const std::string file = path.empty() ? ":memory:" : std::filesystem::absolute(path).string();
  const int mode = access == Access::read_write ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(file.c_str(), &handle, mode | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(handle);
  check_status(status);
  // An index may come from an untrusted source.
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  for (const int feature : {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_TRIGGER,
                            SQLITE_DBCONFIG_ENABLE_VIEW})
    sqlite3_db_config(handle, feature, 0, nullptr);
}

void Database::execute_script(const std::string& sql) {
  check_status(sqlite3_exec(get_handle(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Database::set_lock_timeout(std::chrono::milliseconds timeout) {
  sqlite3_busy_timeout(get_handle(), static_cast<int>(timeout.count()));
}

fts5_api& Database::get_fts5_api() {
  fts5_api* api = nullptr;
  execute("SELECT fts5(?)", PointerParameter{static_cast<void*>(&api), "fts5_api_ptr"});
  if (api == nullptr) fail("this SQLite was built without FTS5");
  return *api;
}

void Database::check_status(int status) const {
  if (status == SQLITE_OK) return;
  const char* message = sqlite3_errmsg(get_handle());
  if (status == SQLITE_NOTADB) fail("{} is not a Quoth index; choose another --index", name_);
  if (status == SQLITE_BUSY)
    fail("timed out waiting for another process to unlock {}; try again later", name_);
  if (status == SQLITE_CORRUPT) fail_corrupt(message);
  if (status == SQLITE_READONLY || status == SQLITE_CANTOPEN)
    fail<ReadOnlyError>("cannot use the index {}: {}", name_, message);
  fail("cannot use the index {}: {}", name_, message);
}

void Database::fail_corrupt(std::string_view detail) const {
  fail("{} is damaged ({}); restore it from a copy, or index the files into a new one", name_,
       detail);
}

sqlite3_stmt* Database::prepare(const char* sql) {
  auto cached = statements_.find(sql);
  if (cached == statements_.end()) {
    sqlite3_stmt* statement = nullptr;
    check_status(
        sqlite3_prepare_v3(get_handle(), sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr));
    cached = statements_.try_emplace(sql, statement, sqlite3_finalize).first;
  }
  return cached->second.get();
}

void Database::bind(sqlite3_stmt* statement, int index, std::int64_t value) const {
  check_status(sqlite3_bind_int64(statement, index, value));
}

void Database::bind(sqlite3_stmt* statement, int index, std::string_view value) const {
  check_status(sqlite3_bind_text64(statement, index, value.empty() ? "" : value.data(),
                                   value.size(), SQLITE_STATIC, SQLITE_UTF8));
}

void Database::bind(sqlite3_stmt* statement, int index, PointerParameter value) const {
  check_status(sqlite3_bind_pointer(statement, index, value.pointer, value.type, nullptr));
}

}  // namespace quoth
