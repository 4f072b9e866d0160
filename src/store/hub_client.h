// The hub plug-in's interface. Only it links libcurl, which takes longer to load than an answer.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace quoth {

struct HubRequest {
  std::string url;
  // Empty for none. It is never sent to another origin.
  std::string token;
};

struct HubFileMetadata {
  // The HTTP status, after redirects and retries.
  long status = 0;
  // The X-Error-Code header, such as "GatedRepo".
  std::string error_code;
  std::string commit;
  std::string etag;
  std::optional<std::uint64_t> size;
};

// The plug-in's entry points: "quoth_hub_get_metadata" and "quoth_hub_download_file".
using GetHubFileMetadata = void(const HubRequest& request, HubFileMetadata& metadata);
// Resumes from the end of `partial_file`, and returns only when that is complete and verified.
using DownloadHubFile = void(const HubRequest& request, const HubFileMetadata& metadata,
                             const std::filesystem::path& partial_file);

}  // namespace quoth
