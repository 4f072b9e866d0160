// quoth-bench: Quoth's side of the benchmarks that the Python scripts run.
#include <hwy/targets.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <ranges>

#include "base/json.h"
#include "datasets/example_reader.h"
#include "engines/native/engine.h"
#include "engines/native/operations.h"
#include "evaluate/metrics.h"
#include "retrieval/index_retriever.h"
#include "store/model.h"
#include "text/subwords/tokenizer.h"
#include "text/utf8.h"
#include "train/data/sampler.h"

namespace quoth {
namespace {

struct Arguments {
  std::string data;
  std::string model = "default";
  std::string out;
  std::string index;
  std::size_t count = std::numeric_limits<std::size_t>::max();
  std::size_t alone_step = 12;
  std::size_t step = 1;
  int threads = 0;
  bool alone_only = false;
  bool avx2 = false;
  bool logits = false;
};

// Writes a model's inputs for the first examples that training with seed 1 would draw.
void dump(const Arguments& arguments) {
  ThreadPool pool(arguments.threads);
  const Model model = open_model(find_model(arguments.model));
  const Corpus corpus =
      prepare_corpus(read_labelled_examples(arguments.data), *model.encoder, pool);
  Sampler sampler(corpus, Recipe(), 1);
  std::vector<TrainingExample> examples(std::min(arguments.count, sampler.get_epoch_size()));
  std::vector<ExampleTokens> tokens;
  std::vector<std::int32_t> targets;
  for (TrainingExample& example : examples) {
    example = sampler.draw(tokens.size(), 1);
    tokens.push_back({example.passage, example.question});
    targets.insert(targets.end(), {example.start, example.end});
  }
  const Batch batch = model.encoder->make_batch(tokens);
  Logits logits;
  if (arguments.logits)
    logits =
        make_native_engine(model.build_graph(), model.weights, Compute::fp32, pool)->run(batch);
  const int width = model.encoder->vector_width();
  const Shape word_shape = {std::ssize(batch.features[Feature::word_vectors]) / width, width};
  write_atomically(
      arguments.out,
      serialize_tensors(
          {{"passage_offsets", make_tensor_view(batch.offsets[Rows::passage])},
           {"question_offsets", make_tensor_view(batch.offsets[Rows::question])},
           {"character_offsets", make_tensor_view(batch.offsets[Rows::character])},
           {"word_vectors", make_tensor_view(batch.features[Feature::word_vectors], word_shape)},
           {"characters", make_tensor_view(batch.ids[Ids::characters])},
           {"passage_words", make_tensor_view(batch.ids[Ids::passage_words])},
           {"question_words", make_tensor_view(batch.ids[Ids::question_words])},
           {"entity", make_tensor_view(batch.ids[Ids::entity])},
           {"part_of_speech", make_tensor_view(batch.ids[Ids::part_of_speech])},
           {"segment", make_tensor_view(batch.ids[Ids::segment])},
           {"common_words", make_tensor_view(batch.ids[Ids::common_words])},
           {"passage_matches", make_tensor_view(batch.features[Feature::passage_matches])},
           {"question_matches", make_tensor_view(batch.features[Feature::question_matches])},
           {"exact_match", make_tensor_view(batch.features[Feature::exact_match])},
           {"frequency", make_tensor_view(batch.features[Feature::frequency])},
           {"targets", make_tensor_view(targets)},
           {"start_logits", make_tensor_view(logits.start)},
           {"end_logits", make_tensor_view(logits.end)}}));
}

// A question's mean multiplications and additions, in products with weights. Those for each
// distinct word are left out, since a batch shares them.
void count_operations(const Arguments& arguments) {
  const Model model = open_model(find_model(arguments.model));
  const Graph graph = model.build_graph();
  const std::vector<Example> examples = read_evaluation_examples(arguments.data);
  std::map<Rows, double> rows;
  for (const Example& example : examples) {
    const std::size_t question = model.encoder->encode_question(example.question).size();
    const std::size_t passage = model.encoder->split(*example.context).tokens().size();
    rows[Rows::question] += static_cast<double>(question);
    rows[Rows::passage] += static_cast<double>(model.encoder->get_layout(question).rows(passage));
  }
  double operations = 0;
  for (const Node& node : graph.nodes | std::views::filter(native::has_packed_weights)) {
    // Its weights lie between its input and its bias.
    for (const int id : std::span(node.inputs).subspan(1, node.inputs.size() - 2)) {
      const ValueType& weights = graph.nodes[id].type;
      operations += 2 * rows[node.type.rows] * weights.weight_rows * weights.width;
    }
  }
  fmt::println("{}", operations / static_cast<double>(examples.size()));
}

// For each of a JSON list of texts, a line of [id, start, end], counting code points.
void split(const Arguments& arguments) {
  const subwords::Tokenizer tokenizer(arguments.model);
  for (const std::string text : read_json(arguments.data)) {
    std::vector<std::size_t> places = {0};
    for (const char byte : text) places.push_back(places.back() + count_code_points({&byte, 1}));
    Json line = Json::array();
    for (const auto& [id, range, begins_word] : tokenizer.split(subwords::align_text(text)))
      line.push_back({id, places[range.begin], places[range.end]});
    fmt::println("{}", line.dump());
  }
}

template <class Work>
double measure_seconds(const Work& work) {
  const auto began = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

// From text to results, through the public interface. Some are also asked alone.
void answer(const Arguments& arguments) {
  if (arguments.avx2) hwy::DisableTargets(HWY_AVX2 - 1);
  const std::vector<Example> examples = read_evaluation_examples(arguments.data);
  const Reader reader({.model = arguments.model, .threads = arguments.threads});
  std::vector<Document> documents(examples.size());
  std::vector<Query> queries;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    documents[i].text = *examples[i].context;
    queries.push_back({examples[i].question, std::span(&documents[i], 1)});
  }
  // A few at least, to warm up.
  const std::size_t together_count =
      std::min<std::size_t>(queries.size(), arguments.alone_only ? 200 : SIZE_MAX);
  const double together =
      measure_seconds([&] { return reader.ask_many(std::span(queries).first(together_count)); });
  std::vector<double> alone;
  for (std::size_t i = 0; i < queries.size(); i += arguments.alone_step) {
    alone.push_back(
        measure_seconds([&] { return reader.ask(queries[i].question, queries[i].documents); }));
  }
  std::ranges::sort(alone);
  fmt::println("{}",
               dump_json({{"questions_per_second", static_cast<double>(together_count) / together},
                          {"median_milliseconds", 1000 * alone[alone.size() / 2]}}));
}

// How often each answerable question's paragraph is found, and the time to find and to read
// passages.
void search(const Arguments& arguments) {
  std::vector<Example> examples = read_evaluation_examples(arguments.data);
  std::erase_if(examples, [](const Example& example) { return !is_answerable(example); });
  const IndexRetriever index(arguments.index);
  const Reader reader({.threads = arguments.threads});
  std::map<std::string, double> sums;
  double asked = 0;
  for (std::size_t i = 0; i < examples.size(); i += arguments.step, ++asked) {
    const Example& example = examples[i];
    Retrieval found;
    sums["find_ms"] += 1000 * measure_seconds([&] {
                         found = index.retrieve(example.question, {.max_count = 20});
                       });
    std::vector<Document> documents;
    documents.reserve(20);
    for (const Candidate& candidate : found.candidates) documents.push_back(candidate.document);
    const auto is_own = [&](const Document& one) { return example.context->contains(one.text); };
    for (const std::size_t count : {10, 20}) {
      const auto best = std::span(documents).first(std::min(count, documents.size()));
      sums[fmt::format("in_top_{}", count)] += std::ranges::any_of(best, is_own) ? 100 : 0;
    }
    if (static_cast<int>(asked) % 10 != 0) continue;
    // Other passages than those found, which in a grown index are copies of one, and read once.
    documents.clear();
    for (std::size_t other = i; documents.size() < 20; other += 97)
      documents.push_back({*examples[other % examples.size()].context, {}});
    ++sums["timed"];
    for (const std::size_t count : {10, 20}) {
      sums[fmt::format("read_{}_ms", count)] +=
          1000 * measure_seconds([&] {
            return reader.ask(example.question, std::span(documents).first(count), {.passages = 0});
          });
    }
  }
  const double timed = sums.extract("timed").mapped();
  for (auto& [name, sum] : sums) sum /= name.starts_with("read") ? timed : asked;
  fmt::println("{}", Json(sums).dump());
}

int run(int count, char** values) {
  CLI::App app("Quoth's side of the benchmarks.");
  app.require_subcommand(1);
  Arguments arguments;
  CLI::App* dumping =
      app.add_subcommand("dump", "Write a model's inputs, for the peers")->callback([&] {
        dump(arguments);
      });
  CLI::App* answering =
      app.add_subcommand("answer", "Time answering")->callback([&] { answer(arguments); });
  CLI::App* splitting =
      app.add_subcommand("split", "Print a pretrained tokenizer's tokens")->callback([&] {
        split(arguments);
      });
  CLI::App* counting = app.add_subcommand("count", "Count a question's operations")->callback([&] {
    count_operations(arguments);
  });
  CLI::App* searching =
      app.add_subcommand("search", "Time and score an index")->callback([&] { search(arguments); });
  searching->add_option("--index", arguments.index)->required();
  searching->add_option("--step", arguments.step, "Ask one in this many");
  for (CLI::App* command : {dumping, answering, counting, splitting, searching}) {
    command->add_option("data", arguments.data)->required();
    command->add_option("--model", arguments.model);
    command->add_option("--threads", arguments.threads);
  }
  answering->add_option("--alone-step", arguments.alone_step, "Ask one in this many alone");
  answering->add_flag("--alone-only", arguments.alone_only);
  answering->add_flag("--avx2", arguments.avx2, "Use no better instruction set");
  dumping->add_option("--out", arguments.out)->required();
  dumping->add_option("--count", arguments.count);
  dumping->add_flag("--logits", arguments.logits, "Add the native engine's fp32 logits");
  CLI11_PARSE(app, count, values);
  return 0;
}

}  // namespace
}  // namespace quoth

int main(int count, char** values) {
  try {
    return quoth::run(count, values);
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "quoth-bench: %s\n", problem.what());
    return 1;
  }
}
