#include "prepare/word_classes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.h"
#include "inputs/tag_features.h"
#include "kernels/matmul.h"
#include "kernels/rowwise.h"
#include "text/utf8.h"

namespace quoth {
namespace {

using kernels::Matrix;

constexpr int kCoarseClasses = 96;
constexpr int kRounds = 15;

void normalize_rows(Matrix matrix) {
  for (int row = 0; row < matrix.rows; ++row) {
    const std::span values(matrix.row(row), matrix.columns);
    const float norm =
        std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 1e-12F));
    for (float& value : values) value /= norm;
  }
}

// The cluster of each of the given lexicon rows.
std::vector<int> run_k_means(const Lexicon& lexicon, const std::vector<int>& rows, int clusters) {
  const int count = static_cast<int>(rows.size());
  std::array<kernels::Buffer<float>, 3> memory;
  const Matrix points = memory[0].matrix(count, lexicon.width());
  const Matrix centres = memory[1].matrix(clusters, lexicon.width());
  const Matrix closeness = memory[2].matrix(count, clusters);
  for (int i = 0; i < count; ++i) lexicon.copy_vector(rows[i], points.row(i));
  normalize_rows(points);
  Random random(1);
  for (int i = 0; i < clusters; ++i) {
    kernels::copy(points.slice_rows(static_cast<int>(random.draw_index(count)), 1),
                  centres.slice_rows(i, 1));
  }
  std::vector<int> assigned(count);
  for (int round = 0; round < kRounds; ++round) {
    kernels::multiply(points, kernels::transposed(centres), closeness);
    for (int i = 0; i < count; ++i) {
      assigned[i] = static_cast<int>(std::max_element(closeness.row(i), closeness.row(i + 1)) -
                                     closeness.row(i));
      const Matrix centre = centres.slice_rows(assigned[i], 1);
      kernels::combine(kernels::Arithmetic::add, centre, points.slice_rows(i, 1), centre);
    }
    normalize_rows(centres);
  }
  return assigned;
}

}  // namespace

WordClasses cluster_words(const Lexicon& lexicon) {
  std::vector<int> rows(lexicon.rows() - Lexicon::kNoAnswer - 1);
  std::iota(rows.begin(), rows.end(), Lexicon::kNoAnswer + 1);
  const std::vector<int> coarse = run_k_means(lexicon, rows, kCoarseClasses);
  const std::vector<std::string_view> words = lexicon.words();
  WordClasses found;
  for (int group = 0; group < kCoarseClasses; ++group) {
    std::vector<int> members;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (coarse[i] == group) members.push_back(rows[i]);
    }
    if (members.empty()) continue;
    const int parts =
        std::min(kFineClasses, kernels::ceil_div(static_cast<int>(members.size()), 60));
    const std::vector<int> fine = run_k_means(lexicon, members, parts);
    for (std::size_t i = 0; i < members.size(); ++i) {
      found.keys.push_back(hash_word_class(to_lower(words[members[i]])));
      found.classes.push_back(static_cast<std::uint16_t>((group * kFineClasses) + fine[i]));
    }
  }
  return found;
}

}  // namespace quoth
