#include "retrieval/passage_store.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "base/hash.h"
#include "base/terminal.h"
#include "documents/source_location.h"
#include "retrieval/ranking.h"
#include "text/utf8.h"

namespace quoth {
namespace {

// Passages are embedded in parallel, and share a row of `sketches`, in batches of this size.
constexpr std::size_t kBatchSize = 1024;

template <class Value>
std::string_view view_bytes(std::span<const Value> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <class Value>
std::string_view view_bytes(const std::vector<Value>& values) {
  return view_bytes(std::span(values));
}

// Ignores a partial value at the end.
template <class Value>
void append_bytes(std::string_view bytes, std::vector<Value>& values) {
  const std::size_t count = bytes.size() / sizeof(Value);
  if (count == 0) return;
  values.resize(values.size() + count);
  std::memcpy(static_cast<void*>(&values[values.size() - count]), bytes.data(),
              count * sizeof(Value));
}

// Each heading ends with NUL, which valid text never holds.
std::string encode_headings(const HeadingPath& headings) {
  std::string bytes;
  for (const std::string& heading : headings) bytes.append(heading).push_back('\0');
  return bytes;
}

HeadingPath decode_headings(std::string_view bytes) {
  if (bytes.empty()) return {};
  return bytes.substr(0, bytes.size() - 1) | std::views::split('\0') |
         std::ranges::to<HeadingPath>();
}

// With no headings, this is format 1's checksum.
std::int64_t compute_checksum(const StoredPassage& passage) {
  std::uint64_t checksum = hash_mix(hash_bytes(passage.text), hash_bytes(passage.source),
                                    hash_bytes(view_bytes(passage.landmarks)), passage.bytes_before,
                                    passage.code_points_before);
  for (const std::string& heading : passage.headings)
    checksum = hash_mix(checksum, hash_bytes(heading));
  return static_cast<std::int64_t>(checksum);
}

StoredPassage extract_passage(const DocumentFile& file, const Passage& passage,
                              LocationCursor& cursor) {
  const ByteRange range = passage.range;
  const SourceLocation location = cursor.advance_to(range.begin);
  StoredPassage stored{file.source,       std::string(range.in(file.text)),
                       *passage.headings, {{0, location.line, location.page}},
                       range.begin,       static_cast<std::int64_t>(location.code_point)};
  for (auto landmark = std::ranges::upper_bound(file.landmarks, range.begin, {}, &Landmark::byte);
       landmark != file.landmarks.end() && landmark->byte < range.end; ++landmark)
    stored.landmarks.push_back({landmark->byte - range.begin, landmark->line, landmark->page});
  return stored;
}

// Passages of one file, with consecutive ids.
struct PassageBatch {
  std::int64_t first_id = 0;
  std::vector<std::string> search_texts;
  std::vector<std::uint64_t> text_hashes;
};

void insert_embeddings(Database& database, const PassageBatch& batch, ThreadPool& pool) {
  const std::size_t count = batch.search_texts.size();
  if (count == 0) return;
  std::vector<Embedding> embeddings(count);
  std::vector<kernels::SignBits> sign_bits(count);
  std::vector<std::uint32_t> lengths(count);
  pool.for_each(count, [&](std::size_t i) {
    embeddings[i] = embed_text(batch.search_texts[i]);
    sign_bits[i] = get_sign_bits(embeddings[i]);
    lengths[i] = measure_length(batch.search_texts[i]);
  });
  for (const auto [i, embedding] : std::views::enumerate(embeddings)) {
    database.execute("INSERT INTO embeddings VALUES(?, CAST(? AS BLOB))", batch.first_id + i,
                     view_bytes(std::span<const Embedding>(&embedding, 1)));
  }
  database.execute(
      "INSERT INTO sketches VALUES(?, CAST(? AS BLOB), CAST(? AS BLOB), CAST(? AS BLOB))",
      batch.first_id, view_bytes(sign_bits), view_bytes(batch.text_hashes), view_bytes(lengths));
}

}  // namespace

kernels::SignBits get_sign_bits(const Embedding& embedding) {
  kernels::SignBits bits{};
  for (std::size_t i = 0; i < embedding.values.size(); ++i)
    bits[i / 64] |= std::uint64_t{embedding.values[i] > 0} << (i % 64);
  return bits;
}

StoredPassage extract_passage(const DocumentFile& file, const Passage& passage) {
  LocationCursor cursor(file.view());
  return extract_passage(file, passage, cursor);
}

std::int64_t insert_passages(Database& database, std::int64_t file_id, const DocumentFile& file,
                             ThreadPool& pool) {
  const std::vector<Passage> passages = chunk_document(file.view());
  LocationCursor cursor(file.view());
  std::int64_t id = database.execute("SELECT max(id) FROM passages") + 1;
  for (const auto batch_passages : passages | std::views::chunk(kBatchSize)) {
    PassageBatch batch{id, {}, {}};
    for (const Passage& passage : batch_passages) {
      const StoredPassage stored = extract_passage(file, passage, cursor);
      const std::string& search_text =
          batch.search_texts.emplace_back(format_search_text(stored.headings, stored.text));
      batch.text_hashes.push_back(hash_bytes(stored.text));
      database.execute(
          "INSERT INTO passages VALUES(?, ?, ?, ?, ?, CAST(? AS BLOB), ?, ?, CAST(? AS BLOB))", id,
          file_id, stored.bytes_before, stored.code_points_before, compute_checksum(stored),
          view_bytes(stored.landmarks), search_text,
          std::ssize(search_text) - std::ssize(stored.text), encode_headings(stored.headings));
      database.execute("INSERT INTO terms(rowid, text) VALUES(?, ?)", id++, search_text);
    }
    insert_embeddings(database, batch, pool);
  }
  return std::ssize(passages);
}

void delete_passages(Database& database, std::int64_t file_id) {
  for (const char* sql :
       {"INSERT INTO terms(terms, rowid, text) SELECT 'delete', id, text FROM passages "
        "WHERE file = ?",
        "DELETE FROM embeddings WHERE id IN (SELECT id FROM passages WHERE file = ?)",
        "DELETE FROM sketches WHERE first_id IN (SELECT id FROM passages WHERE file = ?)",
        "DELETE FROM passages WHERE file = ?"})
    database.execute(sql, file_id);
}

void embed_stored_passages(Database& database, ThreadPool& pool) {
  PassageBatch batch;
  std::int64_t file_id = 0;
  for (Cursor rows = database.select("SELECT id, file, text FROM passages ORDER BY id");
       rows.next();) {
    const std::int64_t id = rows.get_integer(0);
    if (std::exchange(file_id, rows.get_integer(1)) != rows.get_integer(1) ||
        id - std::ssize(batch.search_texts) != batch.first_id ||
        batch.search_texts.size() == kBatchSize) {
      insert_embeddings(database, batch, pool);
      batch = {id, {}, {}};
    }
    const std::string_view text = rows.get_bytes(2);
    // One corrupt passage must not make the others unusable, and this makes any bytes valid UTF-8.
    batch.search_texts.push_back(sanitize_text(text));
    batch.text_hashes.push_back(hash_bytes(text));
  }
  insert_embeddings(database, batch, pool);
}

StoredPassage fetch_passage(Database& database, std::int64_t id) {
  Cursor row = database.select(
      "SELECT source, text, prefix_bytes, headings, landmarks, bytes_before, code_points_before, "
      "checksum FROM passages JOIN files ON files.id = file WHERE passages.id = ?",
      id);
  if (!row.next()) database.fail_corrupt("a passage is missing");
  std::string_view text = row.get_bytes(1);
  text.remove_prefix(std::min<std::size_t>(row.get_integer(2), text.size()));
  StoredPassage passage{std::string(row.get_bytes(0)),
                        std::string(text),
                        decode_headings(row.get_bytes(3)),
                        {},
                        row.get_integer(5),
                        row.get_integer(6)};
  append_bytes(row.get_bytes(4), passage.landmarks);
  if (passage.landmarks.empty()) database.fail_corrupt("a passage has no location");
  if (compute_checksum(passage) != row.get_integer(7))
    database.fail_corrupt("a passage's checksum is wrong");
  check_utf8(passage.text, "a passage of the index");
  for (const std::string& heading : passage.headings) check_utf8(heading, "a heading of the index");
  return passage;
}

Embedding fetch_embedding(Database& database, std::int64_t id) {
  Cursor row = database.select("SELECT vector FROM embeddings WHERE id = ?", id);
  if (!row.next() || row.get_bytes(0).size() != sizeof(Embedding))
    database.fail_corrupt("a passage has no embedding");
  Embedding embedding;
  std::memcpy(static_cast<void*>(&embedding), row.get_bytes(0).data(), sizeof(Embedding));
  return embedding;
}

Sketches load_sketches(Database& database) {
  Sketches sketches;
  // The page count bounds the allocation, whatever a corrupt total says.
  const std::size_t expected_count = std::min<std::size_t>(
      database.execute("SELECT passages FROM totals"), 16 * database.execute("PRAGMA page_count"));
  sketches.ids.reserve(expected_count);
  sketches.sign_bits.reserve(expected_count);
  sketches.text_hashes.reserve(expected_count);
  sketches.lengths.reserve(expected_count);
  for (Cursor rows = database.select(
           "SELECT first_id, sign_bits, text_hashes, lengths FROM sketches ORDER BY first_id");
       rows.next();) {
    append_bytes(rows.get_bytes(1), sketches.sign_bits);
    append_bytes(rows.get_bytes(2), sketches.text_hashes);
    append_bytes(rows.get_bytes(3), sketches.lengths);
    const std::size_t count = sketches.lengths.size();
    std::int64_t id = rows.get_integer(0);
    if (sketches.sign_bits.size() != count || sketches.text_hashes.size() != count ||
        id <= (sketches.ids.empty() ? 0 : sketches.ids.back()) || id > INT64_MAX / 2)
      database.fail_corrupt("its sketches are inconsistent");
    while (sketches.ids.size() < count) sketches.ids.push_back(id++);
  }
  return sketches;
}

}  // namespace quoth
