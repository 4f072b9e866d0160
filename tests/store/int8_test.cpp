#include <unistd.h>

#include <cmath>
#include <numeric>

#include "engines/native/engine.h"
#include "kernels/convert.h"
#include "support.h"

namespace quoth {
namespace {

namespace fs = std::filesystem;

Logits run_model(const Model& model, Compute compute) {
  constexpr std::string_view kText = "Mira Okafor founded Lumen in 1987, and sold it in Oslo.";
  const SplitText split = model.encoder->split(kText);
  const auto passage = model.encoder->encode_passage(kText, split, 0, split.tokens().size());
  const auto question = model.encoder->encode_question("Who founded Lumen?");
  ThreadPool pool(1);
  return make_native_engine(model.build_graph(), model.weights, compute, pool)
      ->run(model.encoder->make_batch(std::array{ExampleTokens{passage, question}}));
}

// Relative to the spread of the expected logits, since a softmax ignores their mean.
double compute_relative_error(std::span<const float> actual, std::span<const float> expected) {
  const double mean =
      std::reduce(expected.begin(), expected.end()) / static_cast<double>(expected.size());
  double error = 0;
  double spread = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    error += std::pow(actual[i] - expected[i], 2);
    spread += std::pow(expected[i] - mean, 2);
  }
  return std::sqrt(error / spread);
}

TEST(Int8Transformer, LogitsAreCloseToFp32WithTheHadamardTransform) {
  Model model = open_model(get_transformer_fixture("electra"));
  Json config = serialize_model_config(model.model_config);
  // Only a depth that is a multiple of 64, from 256, gets the transform.
  config.update({{"hidden_size", 256}, {"intermediate_size", 512}, {"num_attention_heads", 4}});
  model.model_config = parse_model_config(config, "the test");
  model.weights = make_weight_source(make_initial_weights(model.build_graph(), 1));
  const double error = compute_relative_error(run_model(model, Compute::int8).start,
                                              run_model(model, Compute::fp32).start);
  EXPECT_GT(error, 0.001);
  EXPECT_LT(error, 0.1);
}

TEST(Int8Transformer, LoadsMatricesStoredWithRowScales) {
  const fs::path original = get_transformer_fixture("bert");
  const fs::path copy = fs::path(::testing::TempDir()) / fmt::format("int8-{}", ::getpid());
  fs::copy(original, copy);
  const TensorFile file(original / "model.safetensors", TensorFile::Writer::anyone);
  Tensors tensors = file.tensors();
  Tensors rounded_tensors = tensors;
  std::map<std::string, std::vector<float>> all_rounded;
  std::map<std::string, std::vector<std::int8_t>> all_levels;
  std::map<std::string, std::vector<float>> all_scales;
  for (const auto& [name, tensor] : file.tensors()) {
    if (tensor.shape.size() != 2 || !kernels::holds_floats(tensor)) continue;
    std::vector<float> values(tensor.shape[1]);
    for (std::int64_t row = 0; row < tensor.shape[0]; ++row) {
      kernels::widen(tensor, row * values.size(), values.size(), values.data());
      const auto [low, high] = std::ranges::minmax(values);
      const float scale = all_scales[name].emplace_back(std::max({-low, high, 1e-9F}) / 127);
      for (const float value : values) {
        all_levels[name].push_back(static_cast<std::int8_t>(std::lround(value / scale)));
        all_rounded[name].push_back(scale * std::round(value / scale));
      }
    }
    rounded_tensors[name] = make_tensor_view(all_rounded[name], tensor.shape);
    tensors[name] = make_tensor_view(all_levels[name], tensor.shape);
    tensors[name + "_scale"] = make_tensor_view(all_scales[name]);
  }
  write_atomically(copy / "model.safetensors", serialize_tensors(rounded_tensors));
  const Logits expected = run_model(open_model(copy), Compute::fp32);
  write_atomically(copy / "model.safetensors", serialize_tensors(tensors));
  EXPECT_EQ(run_model(open_model(copy), Compute::fp32).start, expected.start);

  tensors.erase("qa_outputs.weight_scale");
  write_atomically(copy / "model.safetensors", serialize_tensors(tensors));
  EXPECT_THROW(open_model(copy), Error);
  fs::remove_all(copy);
}

}  // namespace
}  // namespace quoth
