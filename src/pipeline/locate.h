// Turns hits in passages into quotations with their place in the document.
#pragma once

#include <span>
#include <vector>

#include "reader/hits.h"
#include "retrieval/retriever.h"

namespace quoth {

std::vector<Span> locate_hits(std::span<const SpanHit> hits, std::span<const Candidate> passages);

}  // namespace quoth
