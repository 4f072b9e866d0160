// A model's input: the rows of all its sequences end to end, with no padding.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace quoth {

// What a value has one row for. Each passage starts with an extra row that means "no answer".
// A transformer's passage rows also hold the question and the special tokens.
enum class Rows : std::uint8_t {
  passage,
  question,
  word,
  character,
  passage_and_sentinel,
  question_and_sentinel,
  example,
  weights,
  count
};

// Dense inputs. Word vectors have a row for each distinct word, the question's
// matches for each question row, and the rest for each passage row.
enum class Feature : std::uint8_t {
  word_vectors,
  subword_vectors,
  entity,
  part_of_speech,
  exact_match,
  frequency,
  passage_matches,
  question_matches,
  is_first_row,
  count
};

// Lists of ids to gather by.
enum class Ids : std::uint8_t {
  passage_words,
  question_words,
  characters,
  entity,
  part_of_speech,
  position,
  segment,
  // For each distinct word: its rank if it is among the commonest, and otherwise 0.
  common_words,
  // For each example, its first passage row; and for each passage row, its example.
  first_rows,
  examples,
  count
};

// How many values each kind of id can take.
constexpr int kCharacterIds = 160;
constexpr int kEntityIds = 19;
constexpr int kPartOfSpeechIds = 50;
constexpr int kCommonWordIds = 1000;
constexpr int kMatchKinds = 4;

// A vector for each value of an enumeration that ends with `count`.
template <class Key, class Element>
class Table {
 public:
  std::vector<Element>& operator[](Key key) { return lists_[static_cast<std::size_t>(key)]; }
  const std::vector<Element>& operator[](Key key) const {
    return lists_[static_cast<std::size_t>(key)];
  }

 private:
  std::array<std::vector<Element>, static_cast<std::size_t>(Key::count)> lists_;
};

struct Batch {
  // Where each sequence's rows begin, and where the last ends. Characters have a sequence for each
  // distinct word, and the words are one sequence.
  Table<Rows, std::int32_t> offsets;
  Table<Feature, float> features;
  Table<Ids, std::int32_t> ids;
  // Identify rows whatever batch they are in, so that dropout does not depend on batching.
  Table<Rows, std::uint32_t> row_keys;

  [[nodiscard]] int row_count(Rows rows) const { return offsets[rows].back(); }
  [[nodiscard]] int examples() const { return static_cast<int>(offsets[Rows::passage].size()) - 1; }

  // Where each example's matrix of pairs begins, and where the last ends.
  [[nodiscard]] std::vector<std::int32_t> pair_offsets(Rows rows, Rows columns) const {
    std::vector<std::int32_t> begins = {0};
    const auto length = [&](Rows kind, int i) { return offsets[kind][i + 1] - offsets[kind][i]; };
    for (int i = 0; i < examples(); ++i) {
      begins.push_back(begins.back() + (length(rows, i) * length(columns, i)));
    }
    return begins;
  }
};

}  // namespace quoth
