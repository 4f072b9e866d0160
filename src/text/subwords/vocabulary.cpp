#include "text/subwords/vocabulary.h"

#include <algorithm>
#include <array>
#include <queue>
#include <unordered_map>

#include "base/fail.h"
#include "text/utf8.h"

namespace quoth::subwords {
namespace {

constexpr std::int32_t kNone = -1;

class PieceIds {
 public:
  explicit PieceIds(const Vocabulary& vocabulary) : ids_(vocabulary.pieces.size()) {
    for (std::int32_t id = 0; const std::string_view piece : vocabulary.pieces) {
      ids_[piece] = id++;
      max_piece_bytes = std::max(max_piece_bytes, piece.size());
    }
  }

  std::int32_t operator()(std::string_view piece) const {
    const auto found = ids_.find(piece);
    return found == ids_.end() ? kNone : found->second;
  }

  std::size_t max_piece_bytes = 0;

 private:
  std::unordered_map<std::string_view, std::int32_t> ids_;
};

void require_unknown(const Vocabulary& vocabulary) {
  if (vocabulary.unknown < 0 || vocabulary.unknown >= std::ssize(vocabulary.pieces))
    fail("it has no token for unknown text");
}

class BpeSplitter {
 public:
  explicit BpeSplitter(const Vocabulary& vocabulary) : merges_(vocabulary.merges.size()) {
    const PieceIds ids(vocabulary);
    const auto require_id = [&](std::string_view piece) {
      const std::int32_t id = ids(piece);
      if (id == kNone) fail("its vocabulary lacks \"{}\"", piece);
      return id;
    };
    // Pieces encode each byte as a visible character: itself, or the next free one from U+0100.
    char32_t next_code_point = 0x100;
    for (char32_t byte = 0; byte < bytes_.size(); ++byte) {
      const bool visible = (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
      std::string piece;
      append_utf8(piece, visible ? byte : next_code_point++);
      bytes_[byte] = require_id(piece);
    }
    std::string joined;
    for (std::int32_t rank = 0; const auto& [left, right] : vocabulary.merges) {
      merges_[make_key(require_id(left), require_id(right))] = {
          rank++, require_id(joined.assign(left).append(right))};
    }
  }

  void operator()(std::string_view text, ByteRange word, std::vector<Subword>& out) const {
    // A symbol is kept at its first byte.
    struct Symbol {
      std::int32_t id;
      std::uint32_t previous;
      std::uint32_t next;
    };
    std::vector<Symbol> symbols;
    for (std::uint32_t offset = 0; const unsigned char byte : word.in(text)) {
      symbols.push_back({bytes_[byte], offset - 1, offset + 1});
      ++offset;
    }
    const auto find_merge = [&](std::uint32_t offset) {
      if (offset >= symbols.size() || symbols[offset].next >= symbols.size()) return Merge();
      const auto found =
          merges_.find(make_key(symbols[offset].id, symbols[symbols[offset].next].id));
      return found == merges_.end() ? Merge() : found->second;
    };
    using Candidate = std::pair<std::int32_t, std::uint32_t>;
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;
    const auto enqueue_merge = [&](std::uint32_t offset) {
      if (const Merge merge = find_merge(offset); merge.id != kNone)
        candidates.emplace(merge.rank, offset);
    };
    for (std::uint32_t offset = 0; offset < symbols.size(); ++offset) enqueue_merge(offset);
    while (!candidates.empty()) {
      const auto [rank, offset] = candidates.top();
      candidates.pop();
      const Merge merge = find_merge(offset);
      if (merge.rank != rank) continue;
      Symbol& absorbed = symbols[symbols[offset].next];
      symbols[offset] = {merge.id, symbols[offset].previous, absorbed.next};
      absorbed.id = kNone;
      if (absorbed.next < symbols.size()) symbols[absorbed.next].previous = offset;
      enqueue_merge(symbols[offset].previous);
      enqueue_merge(offset);
    }
    for (std::uint32_t offset = 0; offset < symbols.size(); offset = symbols[offset].next)
      out.push_back({symbols[offset].id, {word.begin + offset, word.begin + symbols[offset].next}});
  }

 private:
  struct Merge {
    std::int32_t rank = kNone;
    std::int32_t id = kNone;
  };

  static std::uint64_t make_key(std::uint32_t left, std::uint32_t right) {
    return (std::uint64_t{left} << 32U) | right;
  }

  std::array<std::int32_t, 256> bytes_{};
  std::unordered_map<std::uint64_t, Merge> merges_;
};

class UnigramSplitter {
 public:
  explicit UnigramSplitter(Vocabulary vocabulary)
      : vocabulary_(std::move(vocabulary)),
        ids_(vocabulary_),
        unknown_score_(std::ranges::min(vocabulary_.scores) - 10) {}

  void operator()(std::string_view text, ByteRange word, std::vector<Subword>& out) const {
    text = word.in(text);
    // The best path to each byte (Viterbi).
    struct Path {
      double score = 0;
      std::int32_t id = kNone;
      std::uint32_t from = 0;
    };
    std::vector<Path> best(text.size() + 1);
    for (std::uint32_t from = 0; from < text.size(); from += decode_code_point(text, from).bytes) {
      for (std::size_t to = from; to < text.size() && to <= from + ids_.max_piece_bytes;) {
        const bool single = to == from;
        to += decode_code_point(text, to).bytes;
        const std::int32_t id = ids_(text.substr(from, to - from));
        if (id == kNone && !single) continue;
        const double score =
            best[from].score + (id == kNone ? unknown_score_ : vocabulary_.scores[id]);
        if (best[to].id == kNone || score > best[to].score)
          best[to] = {score, id == kNone ? vocabulary_.unknown : id, from};
      }
    }
    const auto first = std::ssize(out);
    for (std::uint32_t to = text.size(); to > 0; to = best[to].from) {
      // A run of unknown characters is one token.
      if (std::ssize(out) == first || best[to].id != vocabulary_.unknown ||
          out.back().id != vocabulary_.unknown)
        out.push_back({best[to].id, {0, word.begin + to}});
      out.back().range.begin = word.begin + best[to].from;
    }
    std::reverse(out.begin() + first, out.end());
  }

 private:
  Vocabulary vocabulary_;
  PieceIds ids_;
  double unknown_score_;
};

}  // namespace

WordSplitter make_word_piece_splitter(Vocabulary vocabulary, std::string prefix,
                                      std::size_t max_word_length) {
  require_unknown(vocabulary);
  PieceIds index(vocabulary);
  return [ids = std::move(index), vocabulary = std::move(vocabulary), prefix = std::move(prefix),
          max_word_length](std::string_view text, ByteRange word, std::vector<Subword>& out) {
    const std::size_t first = out.size();
    std::uint32_t offset = word.begin;
    for (bool has_match = count_code_points(word.in(text)) <= max_word_length;
         has_match && offset < word.end;) {
      std::string piece = offset > word.begin ? prefix : "";
      const std::size_t prefix_size = piece.size();
      piece += text.substr(offset, std::min<std::size_t>(word.end - offset, ids.max_piece_bytes));
      while (piece.size() > prefix_size && ids(piece) == kNone) piece.pop_back();
      const std::uint32_t end = offset + piece.size() - prefix_size;
      has_match = end > offset;
      if (has_match) out.push_back({ids(piece), {std::exchange(offset, end), end}});
    }
    if (offset == word.end) return;
    out.resize(first);
    out.push_back({vocabulary.unknown, word});
  };
}

WordSplitter make_bpe_splitter(const Vocabulary& vocabulary) { return BpeSplitter(vocabulary); }

WordSplitter make_unigram_splitter(Vocabulary vocabulary) {
  require_unknown(vocabulary);
  return UnigramSplitter(std::move(vocabulary));
}

}  // namespace quoth::subwords
