// Text to ask questions of, and the files that it comes from.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "quoth/deadline.h"
#include "quoth/export.h"

namespace quoth {

/// From this byte of a text on, it is at this line and page of its file. 0 means that there is
/// none.
struct Landmark {
  std::uint32_t byte = 0;
  std::uint32_t line = 0;
  std::uint32_t page = 0;
};

enum class BlockKind : std::uint8_t {
  paragraph,
  heading,
  list_item,
  table_row,
  code,
  footnote,
  caption
};

/// One structural unit of a text, as a byte range with an exclusive end.
struct Block {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  BlockKind kind = BlockKind::paragraph;
  /// For a heading; 1 is the outermost.
  std::uint8_t heading_level = 0;
};

/// UTF-8 text, which must outlive the call that reads it.
struct Document {
  std::string_view text;
  std::string_view source;
  /// In order, from byte 0. Without any, the text is its file as stored.
  std::span<const Landmark> landmarks = {};
  /// In order. Without any, the text is plain, and blank lines separate its paragraphs.
  std::span<const Block> blocks = {};
  /// Starts each heading path. Without one, the file name in `source` does.
  std::string_view title = {};
};

/// The text of a file: as stored if it is plain, and otherwise as extracted.
struct DocumentFile {
  std::string source;
  std::string text;
  std::vector<Landmark> landmarks = {};
  std::vector<Block> blocks = {};
  std::string title = {};

  [[nodiscard]] Document view() const { return {text, source, landmarks, blocks, title}; }
};

struct DocumentFiles {
  std::vector<DocumentFile> files;
  /// A message for each file that could not be read.
  std::vector<std::string> problems;

  [[nodiscard]] std::vector<Document> views() const {
    std::vector<Document> all;
    all.reserve(files.size());
    for (const DocumentFile& file : files) all.push_back(file.view());
    return all;
  }
};

/// Reads plain text, Markdown, HTML, PDF and DOCX. "-" is standard input. Directories are read in
/// name order, without hidden entries, and a file that is reached twice is read once. A path that
/// does not exist throws.
QUOTH_API DocumentFiles read_documents(std::span<const std::string> paths, int threads = 0);

/// The same for a file's bytes. The name is never opened; its extension distinguishes Markdown from
/// plain text. Throws Timeout once `deadline` has passed.
QUOTH_API DocumentFile parse_document(std::string bytes, std::string name, int threads = 0,
                                      const Deadline& deadline = {});

}  // namespace quoth
