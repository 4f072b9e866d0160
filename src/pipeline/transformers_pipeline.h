// Answers as the question-answering pipeline of Transformers 4 does.
#pragma once

#include <span>
#include <vector>

#include "pipeline/query_result.h"
#include "reader/passage_reader.h"

namespace quoth {

std::vector<QueryResult> answer_as_transformers(const PassageReader& reader,
                                                std::span<const Query> queries,
                                                const PipelineOptions& options);

}  // namespace quoth
