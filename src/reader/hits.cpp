#include "reader/hits.h"

#include <algorithm>
#include <tuple>

namespace quoth {
namespace {

// Spans from neighbouring windows can overlap, so some spares are kept to replace them.
std::size_t add_spare_count(std::size_t count) { return (2 * count) + 64; }

}  // namespace

bool overlaps_any(const SpanHit& hit, std::span<const SpanHit> others) {
  return std::ranges::any_of(others, [&](const SpanHit& other) {
    return hit.passage == other.passage && hit.answer.begin < other.answer.end &&
           other.answer.begin < hit.answer.end;
  });
}

void BestHits::keep_best(std::size_t count) {
  std::ranges::sort(hits_, {}, [](const SpanHit& hit) {
    return std::tuple(-hit.score, -hit.features.log_span, hit.passage, hit.answer.begin);
  });
  hits_.resize(std::min(hits_.size(), add_spare_count(count)));
}

void BestHits::add_hits(const std::vector<SpanHit>& hits, std::size_t count) {
  const std::scoped_lock lock(mutex_);
  hits_.insert(hits_.end(), hits.begin(), hits.end());
  if (hits_.size() > 2 * add_spare_count(count)) keep_best(count);
}

std::vector<SpanHit> BestHits::take_best(std::size_t count) {
  keep_best(count);
  std::vector<SpanHit> best;
  for (const SpanHit& hit : hits_) {
    if (best.size() < count && !overlaps_any(hit, best)) best.push_back(hit);
  }
  return best;
}

}  // namespace quoth
