// How an index stores passages, with their terms, embeddings and sketches.
#pragma once

#include <string>
#include <vector>

#include "base/thread_pool.h"
#include "documents/chunker.h"
#include "retrieval/database.h"
#include "retrieval/embedding.h"

namespace quoth {

// A passage that is independent of its document.
struct StoredPassage {
  std::string source;
  std::string text;
  HeadingPath headings;
  // Relative to the start of `text`.
  std::vector<Landmark> landmarks;
  // The offsets of `text` in its document.
  std::int64_t bytes_before = 0;
  std::int64_t code_points_before = 0;
};

// What ranking needs of every passage, small enough to keep in memory. Ordered by id.
struct Sketches {
  std::vector<std::int64_t> ids;
  std::vector<kernels::SignBits> sign_bits;
  std::vector<std::uint64_t> text_hashes;
  std::vector<std::uint32_t> lengths;
};

kernels::SignBits get_sign_bits(const Embedding& embedding);

// Copies `passage` out of `file`.
StoredPassage extract_passage(const DocumentFile& file, const Passage& passage);

// Returns the number of passages.
std::int64_t insert_passages(Database& database, std::int64_t file_id, const DocumentFile& file,
                             ThreadPool& pool);
void delete_passages(Database& database, std::int64_t file_id);
// Adds the embeddings and sketches that format 1 lacks.
void embed_stored_passages(Database& database, ThreadPool& pool);

// Each throws if the index is corrupt.
StoredPassage fetch_passage(Database& database, std::int64_t id);
Embedding fetch_embedding(Database& database, std::int64_t id);
Sketches load_sketches(Database& database);

}  // namespace quoth
