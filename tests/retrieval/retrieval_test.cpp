#include <algorithm>
#include <numeric>
#include <set>

#include "base/random.h"
#include "each_instruction_set.h"
#include "kernels/similarity.h"
#include "retrieval/document_retriever.h"
#include "retrieval/ranking.h"

namespace quoth {
namespace {

using kernels::kEmbeddingSize;

class Similarity : public EachInstructionSet {};
QUOTH_FOR_EACH_INSTRUCTION_SET(Similarity);

TEST_P(Similarity, KernelsEqualScalarArithmeticExactly) {
  constexpr std::size_t kRowCount = 20;
  Random random(1);
  std::vector<std::int8_t> table(kRowCount * kEmbeddingSize);
  for (std::int8_t& value : table) value = static_cast<std::int8_t>(random.draw_bits());
  std::vector<float> scales(kRowCount);
  for (float& scale : scales) scale = random.draw_uniform();
  const std::vector<std::uint16_t> ids = {3, 19, 0, 3, 7};

  std::vector<float> actual(kEmbeddingSize);
  std::vector<float> expected(kEmbeddingSize);
  kernels::accumulate_rows(table.data(), scales.data(), ids, actual.data());
  for (const std::size_t id : ids) {
    for (std::size_t i = 0; i < expected.size(); ++i)
      expected[i] += static_cast<float>(table[(id * kEmbeddingSize) + i]) * scales[id];
  }
  EXPECT_EQ(actual, expected);

  const std::int8_t* second_row = &table[kEmbeddingSize];
  EXPECT_EQ(kernels::compute_dot_product(table.data(), second_row),
            std::inner_product(second_row, second_row + kEmbeddingSize, table.data(), 0));

  const std::vector<kernels::SignBits> rows = {{0b0110, 0, 0, 1}, {0b0001, ~0ULL, 0, 0}};
  std::vector<std::uint16_t> distances(rows.size());
  kernels::compute_hamming_distances({0b0110, 0, 0, 1}, {0b0011, 0, 0, 0}, rows, distances.data());
  EXPECT_EQ(distances, (std::vector<std::uint16_t>{0, 3 + 64 + 1 + 2}));
}

TEST(Ranking, TopKEqualsAStableSortWithoutRepeatedKeys) {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<float> scores(random.draw_index(200));
    for (float& score : scores) score = static_cast<float>(random.draw_index(30));
    const std::size_t count = random.draw_index(25);
    const auto get_key = [modulus = 1 + random.draw_index(200)](std::size_t i) {
      return i % modulus;
    };
    std::vector<std::size_t> expected(scores.size());
    std::ranges::iota(expected, 0);
    std::ranges::stable_sort(expected, std::greater(), [&](std::size_t i) { return scores[i]; });
    std::set<std::size_t> keys;
    std::erase_if(expected, [&](std::size_t i) { return !keys.insert(get_key(i)).second; });
    expected.resize(std::min(count, expected.size()));
    EXPECT_EQ(select_top_k_indices(scores, count, get_key), expected);
  }
}

TEST(DocumentRetriever, RanksOnlyAnInputWithMorePassagesThanRequested) {
  const std::vector<Document> documents = {{"It rained.", "a"}, {"Ana founded Vela.", "b"}};
  const std::span<const Document> collection = documents;
  ThreadPool pool(1);
  const auto retriever = create_document_retrievers({&collection, 1}, pool).front();
  for (const std::size_t max_count : {0, 2}) {
    const Retrieval all = retriever->retrieve("Who founded Vela?", {.max_count = max_count});
    ASSERT_EQ(all.candidates.size(), 2);
    EXPECT_EQ(all.candidates[0].text, "It rained.");
    EXPECT_FALSE(all.candidates[0].scores);
  }
  const Retrieval best = retriever->retrieve("Who founded Vela?", {.max_count = 1});
  ASSERT_EQ(best.candidates.size(), 1);
  EXPECT_EQ(best.candidates[0].document_index, 1);
  EXPECT_EQ(best.candidates[0].scores.value_or(RetrievalScores()).lexical, 1);
  EXPECT_EQ(best.total_passage_count, 2);
}

TEST(DocumentRetriever, ChunksASharedDocumentOnceAndPointsIntoEachCopy) {
  const std::string text = "Ana founded Vela in the spring of 1931.";
  const std::string copy = text;  // NOLINT(performance-unnecessary-copy-initialization)
  const std::vector<Document> first = {{text, "firms"}};
  const std::vector<Document> second = {{"It rained.", "rain"}, {copy, "firms"}};
  const std::vector<Document> renamed = {{text, "other"}};
  ThreadPool pool(1);
  const auto retrievers = create_document_retrievers(
      std::vector<std::span<const Document>>{first, second, renamed}, pool);
  const auto retrieve_last = [&](std::size_t i) {
    return retrievers[i]->retrieve("Who?", {}).candidates.back();
  };
  // Each call of the chunker allocates its own heading paths.
  EXPECT_EQ(retrieve_last(0).headings, retrieve_last(1).headings);
  EXPECT_EQ(static_cast<const void*>(retrieve_last(1).text.data()), copy.data());
  EXPECT_EQ(*retrieve_last(2).headings, HeadingPath{"other"});
}

}  // namespace
}  // namespace quoth
