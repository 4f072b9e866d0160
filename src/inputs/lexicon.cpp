#include "inputs/lexicon.h"

#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "kernels/convert.h"

namespace quoth {

Lexicon::Lexicon(TensorFile file)
    : file_(std::move(file)),
      levels_(file_.values<std::int8_t>("vectors")),
      scales_(file_.values<float>("scales")),
      frequencies_(file_.values<float>("frequencies")) {
  const std::vector<std::string_view> listed = words();
  file_.require(rows() > kNoAnswer && scales_.size() < HashIndex::kValueLimit && !levels_.empty() &&
                    levels_.size() % scales_.size() == 0 && listed.size() == scales_.size(),
                "its words and vectors do not match");
  width_ = static_cast<int>(levels_.size() / scales_.size());
  index_ = HashIndex(listed.size());
  for (int row = kNoAnswer + 1; row < rows(); ++row) index_.insert(hash_bytes(listed[row]), row);
}

Lexicon Lexicon::from_entries(const std::vector<LexiconEntry>& entries) {
  const std::size_t width = entries.at(0).vector.size();
  std::string words;
  std::vector<std::int8_t> levels;
  std::vector<float> scales;
  std::vector<float> frequencies;
  const auto add = [&](const LexiconEntry& entry) {
    float largest = 0;
    for (const float value : entry.vector) largest = std::max(largest, std::abs(value));
    for (const float value : entry.vector) {
      levels.push_back(
          static_cast<std::int8_t>(largest > 0 ? std::lround(value / largest * 127) : 0));
    }
    words += entry.word + '\n';
    scales.push_back(largest / 127);
    frequencies.push_back(entry.frequency);
  };
  add({"<unknown>", std::vector<float>(width, 0.0F)});
  add({"<no answer>", std::vector<float>(width, 0.4F)});
  std::ranges::for_each(entries, add);
  // Words that have a frequency come first, so the long tail of zeros is not stored.
  while (!frequencies.empty() && frequencies.back() == 0) frequencies.pop_back();

  const Tensors tensors = {
      {"words", make_tensor_view(words)},
      {"vectors", make_tensor_view(levels, {std::ssize(scales), static_cast<std::int64_t>(width)})},
      {"scales", make_tensor_view(scales)},
      {"frequencies", make_tensor_view(frequencies)}};
  return Lexicon(TensorFile(serialize_tensors(tensors), "the new lexicon"));
}

std::int32_t Lexicon::find(std::string_view word, std::string_view lower) const {
  auto row = index_.find(hash_bytes(word));
  if (!row && lower != word) row = index_.find(hash_bytes(lower));
  return static_cast<std::int32_t>(row.value_or(kUnknown));
}

void Lexicon::copy_vector(std::int32_t row, float* out) const {
  kernels::dequantize(levels_.subspan(static_cast<std::size_t>(row) * width_, width_), scales_[row],
                      out);
}

float Lexicon::frequency(std::int32_t row) const {
  return row < std::ssize(frequencies_) ? frequencies_[row] : 0;
}

std::vector<std::string_view> Lexicon::words() const {
  std::string_view rest = file_.tensor("words", kDtype<char>).bytes;
  std::vector<std::string_view> listed;
  listed.reserve(scales_.size());
  for (std::size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
    listed.push_back(rest.substr(0, end));
    rest.remove_prefix(end + 1);
  }
  return listed;
}

}  // namespace quoth
