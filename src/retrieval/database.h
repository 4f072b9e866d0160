// SQLite, with errors as exceptions that name the file.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "quoth/error.h"

struct sqlite3;       // NOLINT(readability-identifier-naming): SQLite's.
struct sqlite3_stmt;  // NOLINT(readability-identifier-naming)
struct fts5_api;      // NOLINT(readability-identifier-naming)

namespace quoth {

class Database;

// SQLite needed to write to the file or beside it, and could not.
class ReadOnlyError : public Error {
 public:
  using Error::Error;
};

// One execution of a statement.
class Cursor {
 public:
  Cursor(const Database& database, sqlite3_stmt* statement)
      : database_(database), statement_(statement) {}
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  ~Cursor();

  bool next();
  // 0 for NULL.
  [[nodiscard]] std::int64_t get_integer(int column) const;
  // Text or a blob. Valid until the next row.
  [[nodiscard]] std::string_view get_bytes(int column) const;

 private:
  const Database& database_;
  sqlite3_stmt* statement_;
};

// A parameter for SQLite's pointer-passing interface. `type` is a string literal.
struct PointerParameter {
  void* pointer;
  const char* type;
};

// For one thread at a time. Statements are compiled once, and values are always bound. Destruction
// rolls back an open transaction.
class Database {
 public:
  enum class Access : bool { read_only, read_write };

  // An empty `path` is a database in memory; any other must exist. Errors use `name`.
  Database(const std::filesystem::path& path, std::string name, Access access);

  // `sql` is a string literal. Bound text must outlive the cursor.
  template <class... Values>
  Cursor select(const char* sql, const Values&... values) {
    sqlite3_stmt* statement = prepare(sql);
    [[maybe_unused]] int index = 0;
    (bind(statement, ++index, values), ...);
    return {*this, statement};
  }
  // Returns the first column of the first row, or 0 if there is none.
  template <class... Values>
  std::int64_t execute(const char* sql, const Values&... values) {
    Cursor rows = select(sql, values...);
    return rows.next() ? rows.get_integer(0) : 0;
  }
  void execute_script(const std::string& sql);

  // How long a statement waits for another connection's lock.
  void set_lock_timeout(std::chrono::milliseconds timeout);
  [[nodiscard]] fts5_api& get_fts5_api();
  [[nodiscard]] sqlite3* get_handle() const { return handle_.get(); }
  [[nodiscard]] const std::string& get_name() const { return name_; }

  // Throws unless `status` is SQLITE_OK.
  void check_status(int status) const;
  [[noreturn]] void fail_corrupt(std::string_view detail) const;

 private:
  sqlite3_stmt* prepare(const char* sql);
  void bind(sqlite3_stmt* statement, int index, std::int64_t value) const;
  void bind(sqlite3_stmt* statement, int index, std::string_view value) const;
  void bind(sqlite3_stmt* statement, int index, PointerParameter value) const;

  std::string name_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::unordered_map<const char*, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>>
      statements_;
};

}  // namespace quoth
