// Retrieval from documents in memory.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/thread_pool.h"
#include "retrieval/retriever.h"

namespace quoth {

// Throws for text that is too long, or is not UTF-8.
void check_document(const Document& document);

// One retriever for each collection, which must outlive it, as must `pool`. A document is checked,
// chunked, counted and embedded when that is first needed, and once however many collections hold
// it. Those results are freed with the last retriever that uses them.
std::vector<std::shared_ptr<const Retriever>> create_document_retrievers(
    std::span<const std::span<const Document>> collections, ThreadPool& pool);

}  // namespace quoth
