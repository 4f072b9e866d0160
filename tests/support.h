// What several tests need.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>
#include <vector>

#include "base/random.h"
#include "inputs/word_encoder.h"
#include "quoth/error.h"
#include "store/bundled.h"
#include "store/model.h"

namespace quoth {

// Where the torch engine's plain form runs.
inline std::string get_plain_device() {
  const char* chosen = std::getenv("QUOTH_TEST_DEVICE");
  return chosen != nullptr ? chosen : "torch-cpu";
}

// In [-scale, scale).
inline std::vector<float> noise(std::size_t count, std::uint64_t seed, float scale = 1) {
  Random random(seed);
  std::vector<float> values(count);
  for (float& value : values) value = scale * ((2 * random.draw_uniform()) - 1);
  return values;
}

inline ::testing::AssertionResult all_near(std::span<const float> got, std::span<const float> right,
                                           double tolerance) {
  if (got.size() != right.size()) return ::testing::AssertionFailure() << "the sizes differ";
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (!(std::abs(got[i] - right[i]) <= tolerance)) {
      return ::testing::AssertionFailure()
             << "element " << i << " is " << got[i] << ", not " << right[i];
    }
  }
  return ::testing::AssertionSuccess();
}

// The message of the Error that `work` throws.
template <class Work>
std::string capture_error(const Work& work) {
  try {
    work();
  } catch (const Error& problem) {
    return problem.what();
  }
  return "nothing was thrown";
}

inline std::filesystem::path get_transformer_fixture(const char* architecture) {
  return get_bundled_directory() / "tests" / "fixtures" / "transformers" / architecture;
}

inline const WordEncoder& get_bundled_encoder() {
  static const WordEncoder kEncoder(find_model(kFastModel), true);
  return kEncoder;
}

}  // namespace quoth
