// On request the fast model reads first, so that a slow model reads only what is likely.
#pragma once

#include <mutex>
#include <optional>

#include "pipeline/loaded_model.h"
#include "retrieval/retriever.h"

namespace quoth {

// Safe to share between threads. It loads the fast model when it first has work.
class Screener {
 public:
  explicit Screener(ThreadPool& pool) : pool_(pool) {}

  // Removes unlikely candidates, and trims the others to their likely sentences, as `options` say.
  // The retriever's best candidates stay, and so does any text that is not English.
  void screen_candidates(std::span<const Query> queries, std::span<Retrieval> retrievals,
                         const AskOptions& options) const;

 private:
  ThreadPool& pool_;
  mutable std::once_flag load_flag_;
  mutable std::optional<LoadedModel> model_;
};

}  // namespace quoth
