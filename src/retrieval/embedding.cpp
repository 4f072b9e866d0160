#include "retrieval/embedding.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/hash.h"
#include "base/safetensors.h"
#include "store/bundled.h"
#include "text/subwords/tokenizer.h"
#include "text/utf8.h"

namespace quoth {
namespace {

using kernels::kEmbeddingSize;
using SubwordIds = std::vector<std::uint16_t>;

// [UNK], which the model leaves out of the sum.
constexpr std::int32_t kUnknownId = 1;

struct EmbeddingModel {
  explicit EmbeddingModel(const std::filesystem::path& directory)
      : tokenizer(directory),
        file(directory / "vectors.safetensors", TensorFile::Writer::anyone),
        vectors(file.values<std::int8_t>("vectors")),
        scales(file.values<float>("scales")) {
    file.require(scales.size() == tokenizer.get_id_count() && scales.size() <= UINT16_MAX &&
                     vectors.size() == scales.size() * kEmbeddingSize,
                 "its shape does not match vocab.txt");
  }

  subwords::Tokenizer tokenizer;
  TensorFile file;
  std::span<const std::int8_t> vectors;
  std::span<const float> scales;
};

const EmbeddingModel& get_model() {
  static const EmbeddingModel kModel(get_bundled_directory() / "models" / "embeddings");
  return kModel;
}

// A direct-mapped cache of the tokenizer's output, which is many times faster than the tokenizer.
class SubwordCache {
 public:
  void append_ids(std::string_view word, SubwordIds& ids) {
    Entry& entry = entries_[hash_bytes(word) % kEntryCount];
    if (std::string_view(entry.word.data(), entry.word_size) == word) {
      for (const std::uint16_t id : std::span(entry.ids).first(entry.id_count)) ids.push_back(id);
      return;
    }
    const std::size_t first = ids.size();
    for (const auto& subword : get_model().tokenizer.split(subwords::align_text(word))) {
      if (subword.id != kUnknownId) ids.push_back(static_cast<std::uint16_t>(subword.id));
    }
    const auto added = std::span(ids).subspan(first);
    if (word.size() > entry.word.size() || added.size() > entry.ids.size()) return;
    std::ranges::copy(word, entry.word.begin());
    std::ranges::copy(added, entry.ids.begin());
    entry.word_size = static_cast<std::uint8_t>(word.size());
    entry.id_count = static_cast<std::uint8_t>(added.size());
  }

 private:
  struct Entry {
    std::array<char, 18> word;
    std::uint8_t word_size;
    std::uint8_t id_count;
    std::array<std::uint16_t, 6> ids;
  };
  static constexpr std::size_t kEntryCount = 1 << 16;

  std::vector<Entry> entries_{kEntryCount};
};

SubwordCache& get_thread_cache() {
  thread_local SubwordCache cache;
  return cache;
}

bool is_ascii_letter(unsigned char byte) { return (byte | 0x20U) - 'a' < 26; }

// Splits at ASCII white space and around ASCII punctuation, which no WordPiece token crosses.
template <class Visitor>
void for_each_word(std::string_view text, const Visitor& visit) {
  std::size_t begin = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (is_ascii_letter(byte) || byte >= 0x7F || (byte >= '0' && byte <= '9')) continue;
    if (begin < i) visit(text.substr(begin, i - begin));
    if (byte > ' ') visit(text.substr(i, 1));
    begin = i + 1;
  }
  if (begin < text.size()) visit(text.substr(begin));
}

}  // namespace

Embedding embed_text(std::string_view text) {
  SubwordCache& cache = get_thread_cache();
  SubwordIds ids;
  ids.reserve(text.size() / 3);
  for_each_word(text, [&](std::string_view word) { cache.append_ids(word, ids); });
  const EmbeddingModel& model = get_model();
  std::array<float, kEmbeddingSize> sums{};
  kernels::accumulate_rows(model.vectors.data(), model.scales.data(), ids, sums.data());

  Embedding embedding;
  float max_magnitude = 0;
  for (const float sum : sums) max_magnitude = std::max(max_magnitude, std::abs(sum));
  if (max_magnitude == 0 || !std::isfinite(max_magnitude)) return embedding;
  std::ranges::transform(sums, embedding.values.begin(), [scale = 127 / max_magnitude](float sum) {
    return static_cast<std::int8_t>((sum * scale) + std::copysign(0.5F, sum));
  });
  const std::int8_t* values = embedding.values.data();
  embedding.inverse_norm =
      1 / std::sqrt(static_cast<float>(kernels::compute_dot_product(values, values)));
  return embedding;
}

float compute_cosine(const Embedding& left, const Embedding& right) {
  return static_cast<float>(kernels::compute_dot_product(left.values.data(), right.values.data())) *
         left.inverse_norm * right.inverse_norm;
}

float measure_vocabulary_coverage(std::span<const std::string_view> texts) {
  SubwordCache& cache = get_thread_cache();
  SubwordIds ids;
  float word_count = 0;
  float known_count = 0;
  for (const std::string_view text : texts) {
    for_each_word(text, [&](std::string_view word) {
      // The length leaves out a lone typographic mark, such as a dash.
      if (!is_ascii_letter(word.front()) && (is_ascii(word) || word.size() <= 3)) return;
      ids.clear();
      cache.append_ids(word, ids);
      ++word_count;
      if (ids.size() == 1 && is_ascii(word)) ++known_count;
    });
  }
  return word_count == 0 ? 1 : known_count / word_count;
}

}  // namespace quoth
