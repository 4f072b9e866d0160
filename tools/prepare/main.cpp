// quoth-prepare: builds the lexicon and the tagger that models are trained with.
#include <CLI/CLI.hpp>

#include "datasets/example_reader.h"
#include "inputs/lexicon_builder.h"
#include "prepare/tagger_training.h"

namespace quoth {
namespace {

struct Arguments {
  std::string input;
  std::string vectors;
  std::string frequencies;
  std::string lexicon;
  std::string tagger;
  std::string out;
  bool coarse_entities = false;
};

void make_lexicon(const Arguments& arguments) {
  const std::vector<Example> examples = read_labelled_examples(arguments.input);
  const Lexicon lexicon = build_lexicon(arguments.vectors, read_frequencies(arguments.frequencies),
                                        list_distinct_contexts(examples), kDefaultLexiconWords);
  write_atomically(arguments.out, lexicon.file().bytes(), FileAccess::shared);
}

void make_tagger(const Arguments& arguments) {
  const Tagger tagger =
      train_tagger(read_labelled_texts(arguments.input), Lexicon(TensorFile(arguments.lexicon)));
  write_atomically(arguments.out, tagger.file().bytes(), FileAccess::shared);
}

void print_tagger_scores(const Arguments& arguments) {
  const Tagger tagger{TensorFile(arguments.tagger)};
  fmt::println("{}", dump_json(score_tagger(tagger, read_labelled_texts(arguments.input),
                                            arguments.coarse_entities),
                               2));
}

int run(int count, char** values) {
  CLI::App app("Builds the lexicon and the tagger that models are trained with.");
  app.require_subcommand(1);
  Arguments arguments;

  CLI::App* lexicon =
      app.add_subcommand("lexicon", "Choose words, and store their vectors in int8");
  lexicon->add_option("data", arguments.input, "Training data")->required();
  lexicon->add_option("--vectors", arguments.vectors, "GloVe or fastText text")->required();
  lexicon->add_option("--frequencies", arguments.frequencies, "Words and counts")->required();
  lexicon->add_option("--out", arguments.out)->required();
  lexicon->callback([&] { make_lexicon(arguments); });

  CLI::App* tagger = app.add_subcommand("tagger", "Train the tagger");
  tagger->add_option("labels", arguments.input, "From tools/label_passages.py")->required();
  tagger->add_option("--lexicon", arguments.lexicon, "Gives the word classes")->required();
  tagger->add_option("--out", arguments.out)->required();
  tagger->callback([&] { make_tagger(arguments); });

  CLI::App* score = app.add_subcommand("score-tagger", "Compare the tagger with labelled text");
  score->add_option("labels", arguments.input)->required();
  score->add_option("--tagger", arguments.tagger)->required();
  score->add_flag("--coarse-entities", arguments.coarse_entities,
                  "The labels are PER, ORG and LOC");
  score->callback([&] { print_tagger_scores(arguments); });

  CLI11_PARSE(app, count, values);
  return 0;
}

}  // namespace
}  // namespace quoth

int main(int count, char** values) {
  try {
    return quoth::run(count, values);
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "quoth-prepare: %s\n", problem.what());
    return 1;
  }
}
