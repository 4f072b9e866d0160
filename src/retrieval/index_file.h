// Creates, opens and migrates the SQLite file of an index.
//
// It has a rollback journal, not a write-ahead log. So after each commit the one file is complete,
// holds no deleted text, and can be copied or put on read-only media, whoever has it open.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <string>

#include "base/thread_pool.h"
#include "retrieval/database.h"

namespace quoth {

constexpr int kIndexFormat = 2;

// Throws unless `path` is a regular file. Errors use `name`.
void check_index_exists(const std::filesystem::path& path, const std::string& name);

// Whether `path` is the index at `index_path` or one of its side files. Both are canonical.
bool is_index_file(const std::string& path, const std::string& index_path);

// Creates the file with mode 0600 if it is missing, and migrates an older format.
std::unique_ptr<Database> open_index_for_writing(const std::string& file, ThreadPool& pool);

// An older format is migrated. If that or crash recovery must write to a read-only file, it is done
// in a temporary copy. Null for an empty file, which a run that was killed at once leaves.
std::unique_ptr<Database> open_index_for_reading(const std::filesystem::path& path,
                                                 const std::string& name,
                                                 std::chrono::milliseconds lock_timeout);

}  // namespace quoth
