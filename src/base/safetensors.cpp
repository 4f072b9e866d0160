#include "base/safetensors.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/hash.h"
#include "base/json.h"

namespace quoth {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");

constexpr std::size_t kLengthBytes = sizeof(std::uint64_t);
constexpr std::uint64_t kMaxHeaderBytes = 16U << 20U;

std::size_t get_element_size(std::string_view dtype) {
  if (dtype.ends_with("64")) return 8;
  if (dtype.ends_with("32")) return 4;
  return dtype.ends_with("16") ? 2 : 1;
}

std::string compute_checksum(const Tensors& tensors, Metadata metadata) {
  metadata.erase("checksum");
  std::uint64_t sum = hash_bytes(Json(metadata).dump());
  for (const auto& [name, tensor] : tensors) {
    const std::string description = Json::array({name, tensor.dtype, tensor.shape}).dump();
    sum = hash_mix(sum, hash_bytes(description), hash_bytes(tensor.bytes));
  }
  return fmt::format("{:016x}", sum);
}

bool has_consistent_size(const TensorView& tensor) {
  std::uint64_t size = get_element_size(tensor.dtype);
  for (const std::int64_t extent : tensor.shape) {
    if (extent < 0 || __builtin_mul_overflow(size, extent, &size)) return false;
  }
  return size == tensor.bytes.size();
}

}  // namespace

std::string serialize_tensors(const Tensors& tensors, Metadata metadata) {
  metadata["checksum"] = compute_checksum(tensors, metadata);
  Json header = {{"__metadata__", metadata}};
  std::vector<std::string_view> payloads;
  std::size_t size = 0;
  // The format allows no gaps, so wide elements go first to keep every tensor aligned.
  for (const std::size_t width : {8, 4, 2, 1}) {
    for (const auto& [name, tensor] : tensors) {
      if (get_element_size(tensor.dtype) != width) continue;
      header[name] = {{"dtype", tensor.dtype},
                      {"shape", tensor.shape},
                      {"data_offsets", {size, size + tensor.bytes.size()}}};
      payloads.push_back(tensor.bytes);
      size += tensor.bytes.size();
    }
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const auto length = std::bit_cast<std::array<char, kLengthBytes>>(std::uint64_t{text.size()});
  std::string bytes(length.begin(), length.end());
  bytes.reserve(kLengthBytes + text.size() + size);
  bytes += text;
  for (const std::string_view payload : payloads) bytes += payload;
  return bytes;
}

TensorFile::TensorFile(const std::filesystem::path& path, Writer writer)
    : name_(path.string()), mapped_(true) {
  const auto file = std::make_shared<MappedFile>(path);
  owner_ = file;
  bytes_ = file->bytes();
  parse(writer);
  if (writer == Writer::anyone) MappedFile::release(bytes_);
}

TensorFile::TensorFile(std::string bytes, std::string name) : name_(std::move(name)) {
  const auto buffer = std::make_shared<std::string>(std::move(bytes));
  owner_ = buffer;
  bytes_ = *buffer;
  parse(Writer::quoth);
}

TensorFile::TensorFile(std::vector<TensorFile> shards, std::string name)
    : name_(std::move(name)), mapped_(std::ranges::all_of(shards, &TensorFile::mapped_)) {
  for (const TensorFile& shard : shards) {
    for (const auto& entry : shard.tensors_)
      require(tensors_.insert(entry).second, entry.first + " is in two shards");
  }
  owner_ = std::make_shared<std::vector<TensorFile>>(std::move(shards));
}

void TensorFile::parse(Writer writer) {
  std::uint64_t length = 0;
  require(bytes_.size() >= kLengthBytes, "it is too short");
  std::memcpy(&length, bytes_.data(), kLengthBytes);
  require(length <= std::min<std::uint64_t>(kMaxHeaderBytes, bytes_.size() - kLengthBytes),
          "its header runs past its end");
  const std::string_view data = bytes_.substr(kLengthBytes + length);
  const Json header = parse_json(bytes_.substr(kLengthBytes, length), name_ + "'s header");
  std::size_t tensor_bytes = 0;
  try {
    if (const Json metadata = header.value("__metadata__", Json()); !metadata.is_null())
      metadata_ = metadata.get<Metadata>();
    for (const auto& [name, entry] : header.items()) {
      if (name == "__metadata__") continue;
      const auto [begin, end] = entry.at("data_offsets").get<std::array<std::uint64_t, 2>>();
      require(begin <= end && end <= data.size(), "a tensor runs past its end");
      const TensorView& tensor =
          tensors_[name] = {entry.at("dtype").get<std::string>(), entry.at("shape").get<Shape>(),
                            data.substr(begin, end - begin)};
      require(has_consistent_size(tensor), "a tensor's shape does not fit its bytes");
      tensor_bytes += tensor.bytes.size();
    }
  } catch (const Json::exception& error) {
    require(false, get_error_message(error));
  }
  require(tensor_bytes == data.size(), "its tensors do not fill it");
  if (writer == Writer::quoth || metadata_.contains("checksum"))
    require(checksum() == compute_checksum(tensors_, metadata_), "its checksum is wrong");
}

const TensorView& TensorFile::tensor(const std::string& name, std::string_view dtype) const {
  const auto found = tensors_.find(name);
  require(found != tensors_.end() && found->second.dtype == dtype,
          fmt::format("it has no {} tensor \"{}\"", dtype, name));
  return found->second;
}

const std::string& TensorFile::metadata(const std::string& key) const {
  require(metadata_.contains(key), fmt::format("its metadata has no \"{}\"", key));
  return metadata_.at(key);
}

void TensorFile::release(const TensorView& tensor) const {
  if (mapped_) MappedFile::release(tensor.bytes);
}

void TensorFile::require(bool condition, std::string_view reason) const {
  if (!condition) fail("{} is damaged ({}); restore it from a copy", name_, reason);
}

}  // namespace quoth
