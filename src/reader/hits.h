// Collects one question's best spans from many windows.
#pragma once

#include <cstddef>
#include <mutex>
#include <span>
#include <vector>

#include "store/calibration.h"
#include "text/tokenizer.h"

namespace quoth {

struct SpanHit {
  // The index of the request's passage, and ranges of its text.
  std::size_t passage;
  ByteRange answer;
  ByteRange sentence;
  double score;
  ScoreFeatures features;
};

bool overlaps_any(const SpanHit& hit, std::span<const SpanHit> others);

// Safe to add to from several threads. The order of adding does not change the outcome.
class BestHits {
 public:
  void add_hits(const std::vector<SpanHit>& hits, std::size_t count);
  // The best `count`, none overlapping a better one.
  std::vector<SpanHit> take_best(std::size_t count);

 private:
  void keep_best(std::size_t count);

  std::mutex mutex_;
  std::vector<SpanHit> hits_;
};

}  // namespace quoth
