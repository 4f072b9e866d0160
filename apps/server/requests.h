// The API's bodies: parses a request into a job, and formats the finished job as a response.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "server/job.h"

namespace quoth::server {

struct IncomingRequest {
  std::string body;
  std::string_view content_type;
  // The served index, or null.
  const Index* index;
  int threads = 1;
};

// Each fills in the job, or throws, and returns the function that formats the response.
using ResponseWriter = std::function<OrderedJson(Job&)>;

ResponseWriter read_pipeline_request(IncomingRequest& request, Job& job);
ResponseWriter read_answer_request(IncomingRequest& request, Job& job);
ResponseWriter read_extract_request(IncomingRequest& request, Job& job);

}  // namespace quoth::server
