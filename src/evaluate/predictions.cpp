#include "evaluate/predictions.h"

#include "base/json.h"

namespace quoth {

std::vector<std::string> read_predictions(const std::filesystem::path& path,
                                          std::span<const Example> examples) {
  const Json given = read_json(path);
  if (!given.is_object()) fail("{} must be a JSON object of ids and answers", path.string());
  std::vector<std::string> predictions;
  for (const Example& example : examples) {
    const auto found = given.find(example.name());
    if (found == given.end() || !found->is_string()) {
      fail("{} has no answer for {}; give a string for every id, and \"\" for no answer",
           path.string(), example.name());
    }
    predictions.push_back(*found);
  }
  return predictions;
}

std::string format_predictions(std::span<const Example> examples,
                               std::span<const std::string> predictions) {
  // By hand, since an ordered JSON object takes quadratic time to fill.
  std::string text = "{";
  for (std::size_t i = 0; i < examples.size(); ++i) {
    text += fmt::format("{}\n  {}: {}", i == 0 ? "" : ",", dump_json(examples[i].name()),
                        dump_json(predictions[i]));
  }
  return text + "\n}\n";
}

}  // namespace quoth
