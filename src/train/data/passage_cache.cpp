#include "train/data/passage_cache.h"

#include <algorithm>

#include "base/hash.h"
#include "train/data/cache.h"

namespace quoth {
namespace {

// Changes with the meaning or layout of an EncodedToken.
constexpr int kCacheFormat = 2;
// Smaller sets are tagged quickly, and would only evict larger entries.
constexpr std::size_t kMinCachedTokens = 20'000;

CacheEntry make_cache_entry(std::span<const std::string_view> texts, const Encoder& encoder) {
  std::uint64_t key =
      hash_bytes(encoder.compute_checksum(), hash_mix(kCacheFormat, kTokenizerVersion));
  for (const std::string_view text : texts) key = hash_bytes(text, key);
  return {"passages", key, 4};
}

}  // namespace

std::vector<EncodedToken> encode_passages(std::span<const std::string_view> texts,
                                          std::span<const SplitText> splits, const Encoder& encoder,
                                          ThreadPool& pool) {
  std::vector<std::size_t> offsets = {0};
  for (const SplitText& split : splits) offsets.push_back(offsets.back() + split.tokens().size());
  std::vector<EncodedToken> encoded(offsets.back());
  // Subwords are not tagged.
  std::optional<CacheEntry> entry;
  if (encoded.size() >= kMinCachedTokens && !splits[0].in_subwords)
    entry = make_cache_entry(texts, encoder);
  if (entry && entry->load(std::as_writable_bytes(std::span(encoded)))) return encoded;
  pool.for_each(texts.size(), [&](std::size_t i) {
    std::ranges::copy(encoder.encode_passage(texts[i], splits[i], 0, offsets[i + 1] - offsets[i]),
                      &encoded[offsets[i]]);
  });
  if (entry) entry->store(std::as_bytes(std::span(encoded)));
  return encoded;
}

}  // namespace quoth
