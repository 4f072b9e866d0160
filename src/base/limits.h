// The stated limits on input. Past one, Quoth refuses at once.
#pragma once

#include <cstddef>
#include <string_view>

#include "base/fail.h"

namespace quoth {

constexpr std::size_t kMaxQuestionCharacters = 2000;
constexpr std::size_t kMaxDocumentBytes = std::size_t{256} << 20U;
constexpr std::size_t kMaxBodyBytes = std::size_t{16} << 20U;
constexpr int kMaxNesting = 256;
constexpr int kMaxTopK = 1000;
constexpr int kMaxPassages = 1000;
constexpr int kMaxWindowTokens = 2048;
constexpr int kMaxThreads = 1024;

inline void check_document_size(std::size_t bytes, std::string_view name) {
  if (bytes > kMaxDocumentBytes)
    fail("{} is larger than the limit of {} MB; split it", name, kMaxDocumentBytes >> 20U);
}

}  // namespace quoth
