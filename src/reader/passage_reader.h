// Reads passages for questions: windows, then batches, then scored spans.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "base/thread_pool.h"
#include "graph/engine.h"
#include "inputs/encoder.h"
#include "reader/hits.h"
#include "reader/options.h"
#include "reader/word_logits.h"
#include "store/calibration.h"

namespace quoth {

// All text is checked UTF-8.
struct PassageInput {
  std::string_view text;
  // The model sees `prefix` before the text, but no answer lies in it.
  std::string prefix = {};
  double retrieval_gap = 0;
};

struct ReadRequest {
  std::vector<EncodedToken> question;
  std::vector<PassageInput> passages = {};
  bool expects_clause = false;
};

// Receives each window's logits, with its request index and the words of its passage and prefix,
// from any thread.
using WindowObserver =
    std::function<void(std::size_t, std::span<const ByteRange>, const WordLogits&)>;

struct PassageReader {
  const Encoder& encoder;
  const Calibration& calibration;
  const Engine& engine;
  ThreadPool& pool;

  // Each request's best spans. A passage that several requests share is tokenised and tagged once.
  [[nodiscard]] std::vector<std::vector<SpanHit>> read(std::span<const ReadRequest> requests,
                                                       const AskOptions& options,
                                                       const WindowObserver& observe = {}) const;
  [[nodiscard]] bool accepts_score(double score, const AskOptions& options) const;
};

}  // namespace quoth
