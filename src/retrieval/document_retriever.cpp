#include "retrieval/document_retriever.h"

#include <algorithm>
#include <mutex>
#include <ranges>
#include <unordered_map>

#include "base/deadline.h"
#include "base/hash.h"
#include "base/limits.h"
#include "retrieval/embedding.h"
#include "retrieval/ranking.h"
#include "retrieval/terms.h"
#include "text/utf8.h"

namespace quoth {
namespace {

// A value that the first thread to need it computes. After an exception, the next one tries again.
template <class Value>
class Lazy {
 public:
  template <class Compute>
  const Value& get(const Compute& compute) {
    const std::scoped_lock lock(mutex_);
    if (!value_) value_ = compute();
    return *value_;
  }

 private:
  std::mutex mutex_;
  std::optional<Value> value_;
};

std::uint32_t hash_term(std::string_view term) {
  return static_cast<std::uint32_t>(hash_bytes(term));
}

// Consecutive passages of one document: the unit of parallel work.
class PassageGroup {
 public:
  static constexpr std::size_t kMaxSize = 64;

  struct TermCounts {
    std::vector<std::uint32_t> lengths;
    // For each occurrence of a term, its hash and its passage, sorted by both.
    std::vector<std::uint32_t> hashes;
    std::vector<std::uint8_t> passages;
  };

  PassageGroup(std::string_view document_text, std::vector<Passage> passages)
      : document_text_(document_text), passages_(std::move(passages)) {}

  [[nodiscard]] std::size_t size() const { return passages_.size(); }
  [[nodiscard]] const Passage& get_passage(std::size_t i) const { return passages_[i]; }

  const TermCounts& count_terms() {
    return term_counts_.get([&] {
      TermCounts counts;
      std::vector<std::uint64_t> occurrences;
      for (std::size_t i = 0; i < size(); ++i) {
        const std::string text = get_search_text(i);
        counts.lengths.push_back(measure_length(text));
        for_each_term(text, [&](std::string_view term, std::string_view /*word*/) {
          occurrences.push_back((std::uint64_t{hash_term(term)} << 32U) | i);
        });
      }
      std::ranges::sort(occurrences);
      counts.hashes.reserve(occurrences.size());
      for (const std::uint64_t occurrence : occurrences)
        counts.hashes.push_back(static_cast<std::uint32_t>(occurrence >> 32U));
      counts.passages.assign(occurrences.begin(), occurrences.end());
      return counts;
    });
  }

  const std::vector<Embedding>& embed() {
    return embeddings_.get([&] {
      std::vector<Embedding> embeddings(size());
      for (std::size_t i = 0; i < size(); ++i) embeddings[i] = embed_text(get_search_text(i));
      return embeddings;
    });
  }

 private:
  [[nodiscard]] std::string get_search_text(std::size_t i) const {
    return format_search_text(*passages_[i].headings, passages_[i].range.in(document_text_));
  }

  std::string_view document_text_;
  std::vector<Passage> passages_;
  Lazy<TermCounts> term_counts_;
  Lazy<std::vector<Embedding>> embeddings_;
};

using PassageGroups = std::vector<std::unique_ptr<PassageGroup>>;
using SharedChunks = std::shared_ptr<Lazy<PassageGroups>>;

PassageGroups chunk_into_groups(const Document& document) {
  check_document(document);
  PassageGroups groups;
  for (const auto passages : chunk_document(document) | std::views::chunk(PassageGroup::kMaxSize)) {
    groups.push_back(std::make_unique<PassageGroup>(
        document.text, std::vector<Passage>(passages.begin(), passages.end())));
  }
  return groups;
}

// The passages of a collection, numbered in document order.
class PassageTable {
 public:
  struct Entry {
    PassageGroup* group;
    std::size_t first_passage;
    std::size_t document_index;
  };

  explicit PassageTable(std::span<const Document> documents) : documents_(documents) {}

  void append(PassageGroup& group, std::size_t document_index) {
    entries_.push_back({&group, size_, document_index});
    size_ += group.size();
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<const Entry> get_entries() const { return entries_; }

  [[nodiscard]] Candidate get_candidate(std::size_t index) const {
    const Entry& entry =
        *std::prev(std::ranges::upper_bound(entries_, index, {}, &Entry::first_passage));
    const Passage& passage = entry.group->get_passage(index - entry.first_passage);
    const Document& document = documents_[entry.document_index];
    return {passage.range.in(document.text), passage.headings, document, entry.document_index};
  }

  [[nodiscard]] std::vector<float> score_lexically(std::string_view question) const {
    const std::vector<QueryTerm> terms = extract_query_terms(question);
    std::vector<std::vector<Posting>> postings(terms.size());
    std::vector<std::uint32_t> lengths;
    for (const Entry& entry : entries_) {
      const PassageGroup::TermCounts& counts = entry.group->count_terms();
      lengths.insert(lengths.end(), counts.lengths.begin(), counts.lengths.end());
      for (auto [term, list] : std::views::zip(terms, postings)) {
        for (const auto& hash : std::ranges::equal_range(counts.hashes, hash_term(term.stem))) {
          const auto index = static_cast<std::uint32_t>(
              entry.first_passage + counts.passages[&hash - counts.hashes.data()]);
          if (list.empty() || list.back().passage_index != index) list.push_back({index, 0});
          ++list.back().frequency;
        }
      }
    }
    return compute_lexical_scores(postings, lengths);
  }

  [[nodiscard]] std::vector<std::size_t> select_distinct(std::span<const float> scores,
                                                         std::size_t count) const {
    return select_top_k_indices(scores, count,
                                [&](std::size_t i) { return hash_bytes(get_candidate(i).text); });
  }

 private:
  std::span<const Document> documents_;
  std::vector<Entry> entries_;
  std::size_t size_ = 0;
};

// Of identical passages, the one whose headings match the question best is kept.
std::vector<Candidate> select_all(const PassageTable& table, std::string_view question) {
  std::vector<std::size_t> indices =
      table.select_distinct(std::vector<float>(table.size()), SIZE_MAX);
  if (indices.size() < table.size()) {
    indices = table.select_distinct(table.score_lexically(question), SIZE_MAX);
    std::ranges::sort(indices);
  }
  std::vector<Candidate> candidates;
  candidates.reserve(indices.size());
  for (const std::size_t index : indices) candidates.push_back(table.get_candidate(index));
  return candidates;
}

std::vector<Candidate> select_best(const PassageTable& table, std::string_view question,
                                   std::size_t count) {
  const std::vector<float> lexical = table.score_lexically(question);
  const float weight = choose_embedding_weight(
      question, lexical, [&](std::size_t i) { return std::string(table.get_candidate(i).text); });
  const Embedding query = embed_text(question);
  std::vector<float> cosines;
  std::vector<float> combined;
  for (const PassageTable::Entry& entry : table.get_entries()) {
    for (const Embedding& embedding : entry.group->embed()) {
      cosines.push_back(compute_cosine(query, embedding));
      combined.push_back(combine_scores(lexical[combined.size()], cosines.back(), weight).combined);
    }
  }
  std::vector<Candidate> candidates;
  for (const std::size_t i : table.select_distinct(combined, count)) {
    candidates.push_back(table.get_candidate(i));
    candidates.back().scores = {lexical[i], cosines[i], combined[i]};
  }
  return candidates;
}

class DocumentRetriever final : public Retriever {
 public:
  DocumentRetriever(std::span<const Document> documents, std::vector<SharedChunks> chunks,
                    ThreadPool& pool)
      : documents_(documents), chunks_(std::move(chunks)), pool_(pool) {}

  [[nodiscard]] Retrieval retrieve(std::string_view question,
                                   const RetrievalOptions& options) const override {
    const PassageTable& table = table_.get([&] { return build_table(options.deadline); });
    if (!options.needs_ranking(table.size())) return {select_all(table, question), table.size()};
    const auto entries = table.get_entries();
    // Concurrent questions start at different groups, so they divide the work and seldom wait.
    const std::size_t offset = hash_bytes(question) % entries.size();
    pool_.for_each(entries.size(), [&](std::size_t i) {
      check_deadline(options.deadline);
      PassageGroup& group = *entries[(offset + i) % entries.size()].group;
      group.count_terms();
      group.embed();
    });
    const std::size_t count = options.max_count == 0 ? table.size() : options.max_count;
    return {select_best(table, question, count), table.size()};
  }

 private:
  [[nodiscard]] PassageTable build_table(const Deadline& deadline) const {
    std::vector<const PassageGroups*> groups(documents_.size());
    pool_.for_each(documents_.size(), [&](std::size_t i) {
      check_deadline(deadline);
      groups[i] = &chunks_[i]->get([&] { return chunk_into_groups(documents_[i]); });
    });
    PassageTable table(documents_);
    for (std::size_t i = 0; i < groups.size(); ++i) {
      for (const auto& group : *groups[i]) table.append(*group, i);
    }
    return table;
  }

  std::span<const Document> documents_;
  std::vector<SharedChunks> chunks_;
  ThreadPool& pool_;
  mutable Lazy<PassageTable> table_;
};

// Documents are equal if they give the same passages.
struct DocumentHash {
  std::size_t operator()(const Document& document) const {
    return hash_bytes(document.text, hash_bytes(document.source));
  }
};

struct DocumentEqual {
  bool operator()(const Document& left, const Document& right) const {
    const auto get_fields = [](const Block& block) {
      return std::tuple(block.begin, block.end, block.kind, block.heading_level);
    };
    return left.source == right.source && left.title == right.title && left.text == right.text &&
           std::ranges::equal(left.blocks, right.blocks, {}, get_fields, get_fields);
  }
};

}  // namespace

void check_document(const Document& document) {
  const std::string_view name = document.source.empty() ? "the context" : document.source;
  check_document_size(document.text.size(), name);
  check_utf8(document.text, name);
}

std::vector<std::shared_ptr<const Retriever>> create_document_retrievers(
    std::span<const std::span<const Document>> collections, ThreadPool& pool) {
  std::unordered_map<Document, SharedChunks, DocumentHash, DocumentEqual> chunks_by_document;
  std::vector<std::shared_ptr<const Retriever>> retrievers;
  std::span<const Document> previous;
  for (const std::span<const Document> documents : collections) {
    if (!retrievers.empty() && documents.data() == previous.data() &&
        documents.size() == previous.size()) {
      retrievers.push_back(retrievers.back());
      continue;
    }
    std::vector<SharedChunks> chunks;
    for (const Document& document : documents) {
      SharedChunks& shared = chunks_by_document[document];
      if (!shared) shared = std::make_shared<Lazy<PassageGroups>>();
      chunks.push_back(shared);
    }
    retrievers.push_back(std::make_shared<DocumentRetriever>(documents, std::move(chunks), pool));
    previous = documents;
  }
  return retrievers;
}

}  // namespace quoth
