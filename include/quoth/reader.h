// Answers questions by quoting documents.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "quoth/deadline.h"
#include "quoth/documents.h"
#include "quoth/error.h"
#include "quoth/index.h"
#include "quoth/result.h"

namespace quoth {

enum class Compute : std::uint8_t { int8, fp32 };

struct ReaderOptions {
  /// A model directory, a Hugging Face name such as "owner/model", or a bundled model: "default" or
  /// "fast".
  std::string model = "default";
  Compute compute = Compute::int8;
  /// "cpu" is the native engine. "cuda" and "torch-cpu" use LibTorch, in fp32.
  std::string device = "cpu";
  /// 0 uses every core that the process may run on.
  int threads = 0;
  /// Copies the embedding tables into memory, so that the model's files may be overwritten while
  /// the Reader is in use. False leaves them memory-mapped, which loads faster.
  bool copy_model = true;
};

struct AskOptions {
  int top_k = 1;
  /// Abstain below this score. The default is the model's own.
  std::optional<double> threshold = std::nullopt;
  bool always_answer = false;
  /// Abstain as the papers do: when "no answer" beats the best span of at most 15 tokens.
  bool paper_rule = false;
  int max_answer_tokens = 50;
  /// Longer passages are read in windows of this many tokens, which share `overlap` tokens.
  int window = 384;
  int overlap = 96;
  /// How many passages are retrieved and read; 0 reads all.
  std::optional<int> passages = std::nullopt;
  /// The fast model reads first, and passes on this many passages; 0 disables that.
  int screen_passages = 0;
  /// It can also trim each passage to the sentences that hold this much probability; 1 keeps all.
  double screen_sentences = 1;
  Deadline deadline = std::nullopt;

  bool operator==(const AskOptions&) const = default;
};

/// The parameters of Transformers 4's question-answering pipeline. Lengths count the model's
/// tokens.
struct PipelineOptions {
  int top_k = 1;
  int max_answer_len = 15;
  /// By default 384, or the model's limit if that is less.
  std::optional<int> max_seq_len = std::nullopt;
  /// The overlap of windows. By default 128, or half of `max_seq_len` if that is less.
  std::optional<int> doc_stride = std::nullopt;
  bool handle_impossible_answer = false;
  bool align_to_words = true;
  Deadline deadline = std::nullopt;

  bool operator==(const PipelineOptions&) const = default;
};

struct Query {
  std::string_view question;
  std::span<const Document> documents;
  /// If set, it is asked in place of the documents.
  const Index* index = nullptr;
};

/// One query's result, or why it has none.
struct Reply {
  Result result;
  std::optional<std::string> error;
  /// Whether that was a UsageError.
  bool wrong_usage = false;
};

/// Safe to share between threads. Results do not depend on batching, order or thread count.
class QUOTH_API Reader {
 public:
  explicit Reader(const ReaderOptions& options = {});

  /// False if scores are the model's raw confidence, never fitted to how often it is right.
  [[nodiscard]] bool calibrated() const;

  [[nodiscard]] Result ask(std::string_view question, std::string_view context,
                           const AskOptions& options = {}) const;
  [[nodiscard]] Result ask(std::string_view question, std::span<const Document> documents,
                           const AskOptions& options = {}) const;
  [[nodiscard]] Result ask(std::string_view question, const Index& index,
                           const AskOptions& options = {}) const;
  /// Faster than asking one by one. A bad query does not stop the others.
  [[nodiscard]] std::vector<Reply> ask_many(std::span<const Query> queries,
                                            const AskOptions& options = {}) const;
  /// Answers as that pipeline does, each query from its one document. The answers are the
  /// candidates: they may overlap, and a score is the start's probability times the end's.
  [[nodiscard]] std::vector<Reply> ask_as_pipeline(std::span<const Query> queries,
                                                   const PipelineOptions& options = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace quoth
