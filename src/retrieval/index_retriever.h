// Retrieval from an index.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>

#include "retrieval/retriever.h"

namespace quoth {

// Each call sees the file that is then at the path, as it stood at one moment.
class IndexRetriever final : public Retriever {
 public:
  explicit IndexRetriever(std::string file);
  ~IndexRetriever() override;

  [[nodiscard]] Retrieval retrieve(std::string_view question,
                                   const RetrievalOptions& options) const override;
  [[nodiscard]] std::size_t count_passages() const;

 private:
  struct Connection;

  // Returns action(connection), in one transaction; or an empty result if the file is empty.
  template <class Action>
  auto run_transaction(const Deadline& deadline, const Action& action) const;

  std::string name_;
  std::filesystem::path path_;
  // One transaction at a time: overlapping ones would hold this process's lock on the file without
  // a gap, and starve a writer.
  mutable std::mutex mutex_;
  mutable std::unique_ptr<Connection> connection_;
};

}  // namespace quoth
