// The safetensors format, with a checksum in the metadata.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

namespace quoth {

// An IEEE half-precision number's bits.
enum class Half : std::uint16_t {};

template <class T>
constexpr std::string_view kDtype = {};
template <>
inline constexpr std::string_view kDtype<float> = "F32";
template <>
inline constexpr std::string_view kDtype<Half> = "F16";
template <>
inline constexpr std::string_view kDtype<std::int8_t> = "I8";
template <>
inline constexpr std::string_view kDtype<std::uint8_t> = "U8";
template <>
inline constexpr std::string_view kDtype<char> = "U8";
template <>
inline constexpr std::string_view kDtype<std::uint16_t> = "U16";
template <>
inline constexpr std::string_view kDtype<std::int32_t> = "I32";
template <>
inline constexpr std::string_view kDtype<std::uint32_t> = "U32";

using Shape = std::vector<std::int64_t>;

struct TensorView {
  std::string dtype;
  Shape shape;
  std::string_view bytes;
};

// Views a contiguous range, by default as one dimension.
template <class Range>
TensorView make_tensor_view(const Range& values, Shape shape = {}) {
  using Element = Range::value_type;
  if (shape.empty()) shape = {std::ssize(values)};
  return {std::string(kDtype<Element>),
          std::move(shape),
          {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Element)}};
}

using Tensors = std::map<std::string, TensorView>;
using Metadata = std::map<std::string, std::string>;

std::string serialize_tensors(const Tensors& tensors, Metadata metadata = {});

// Checked on opening: every tensor lies inside the file, and the checksum holds.
class TensorFile {
 public:
  // Other programs write no checksum.
  enum class Writer : bool { quoth, anyone };

  explicit TensorFile(const std::filesystem::path& path, Writer writer = Writer::quoth);
  // Reads what serialize_tensors returned.
  TensorFile(std::string bytes, std::string name);
  // Joins the shards of one model. The result has their tensors, but no metadata or bytes().
  TensorFile(std::vector<TensorFile> shards, std::string name);

  [[nodiscard]] const Tensors& tensors() const { return tensors_; }
  [[nodiscard]] const TensorView& tensor(const std::string& name, std::string_view dtype) const;
  template <class T>
  [[nodiscard]] std::span<const T> values(const std::string& name) const {
    const std::string_view bytes = tensor(name, kDtype<T>).bytes;
    require(reinterpret_cast<std::uintptr_t>(bytes.data()) % alignof(T) == 0,
            name + " is unaligned");
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
  [[nodiscard]] const std::string& metadata(const std::string& key) const;
  [[nodiscard]] const std::string& checksum() const { return metadata("checksum"); }
  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  // Drops the tensor's pages from resident memory. It can still be read.
  void release(const TensorView& tensor) const;

  // Throws, naming the file, unless the condition holds.
  void require(bool condition, std::string_view reason) const;

 private:
  void parse(Writer writer);

  std::string name_;
  std::shared_ptr<const void> owner_;
  bool mapped_ = false;
  std::string_view bytes_;
  Tensors tensors_;
  Metadata metadata_;
};

}  // namespace quoth
