#include "base/safetensors.h"

#include "support.h"

namespace quoth {
namespace {

std::string make_small_file() {
  return serialize_tensors({{"a", make_tensor_view(std::string("xyz"))},
                            {"b", make_tensor_view(std::vector<float>{1, 2})}},
                           {{"key", "value"}});
}

TEST(Safetensors, RoundTripPreservesTensorsAndMetadata) {
  const TensorFile file(make_small_file(), "small");
  EXPECT_TRUE(all_near(file.values<float>("b"), std::array{1.0F, 2.0F}, 0));
  EXPECT_EQ(file.tensor("a", "U8").bytes, "xyz");
  EXPECT_EQ(file.metadata("key"), "value");
  EXPECT_THROW((void)file.values<float>("a"), Error);
}

TEST(Safetensors, RefusesEveryTruncationAndEveryChangedByte) {
  const std::string original = make_small_file();
  for (std::size_t at = 0; at < original.size(); ++at) {
    EXPECT_THROW(TensorFile(original.substr(0, at), "cut"), Error) << at;
    for (const char flipped : {'\x01', '\x40', '\x80'}) {
      std::string changed = original;
      changed[at] = static_cast<char>(changed[at] ^ flipped);
      EXPECT_THROW(TensorFile(changed, "changed"), Error) << at;
    }
  }
}

}  // namespace
}  // namespace quoth
