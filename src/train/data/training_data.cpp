#include "train/data/training_data.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/hash.h"
#include "datasets/example_reader.h"

namespace quoth {

TrainingData read_training_data(std::span<const std::string> paths) {
  TrainingData data;
  for (const std::string& path : paths) {
    std::vector<Example> examples = read_labelled_examples(path);
    data.files.push_back({.path = path, .example_count = examples.size()});
    std::ranges::move(examples, std::back_inserter(data.examples));
  }
  return data;
}

std::vector<Example> split_off_dev(TrainingData& data) {
  constexpr std::size_t kMinExamples = 2000;
  constexpr std::size_t kTargetDevSize = 2000;
  if (data.examples.size() < kMinExamples) return {};
  const std::size_t modulus = std::max<std::size_t>(20, data.examples.size() / kTargetDevSize);
  std::unordered_set<std::uint64_t> protected_contexts;
  const auto is_training = [&](const Example& example) {
    if (example.error) return true;
    const std::uint64_t hash = hash_bytes(*example.context);
    return hash % modulus != 0 || protected_contexts.contains(hash);
  };

  // A few contexts may have most of a file's questions. Such a file is not split.
  std::vector<std::span<const Example>> file_examples;
  std::size_t offset = 0;
  for (const DataFile& file : data.files) {
    file_examples.push_back(std::span(data.examples).subspan(offset, file.example_count));
    offset += file.example_count;
  }
  for (const std::span<const Example> examples : file_examples) {
    if (!std::cmp_less(std::ranges::count_if(examples, is_training),
                       std::max<std::size_t>(1, examples.size() * 4 / 5)))
      continue;
    for (const Example& example : examples) {
      if (!example.error) protected_contexts.insert(hash_bytes(*example.context));
    }
  }
  for (std::size_t i = 0; i < data.files.size(); ++i)
    data.files[i].example_count = std::ranges::count_if(file_examples[i], is_training);

  const auto held_out = std::ranges::stable_partition(data.examples, is_training);
  std::vector<Example> dev(std::make_move_iterator(held_out.begin()),
                           std::make_move_iterator(held_out.end()));
  data.examples.erase(held_out.begin(), held_out.end());
  return dev;
}

}  // namespace quoth
