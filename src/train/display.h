// Training progress, on standard error.
#pragma once

#include <memory>
#include <string>

#include "base/json.h"
#include "train/data/corpus.h"

namespace quoth {

// Names the first few examples for each reason, or all of them.
std::string describe_corpus(const Corpus& corpus, std::size_t held_out, bool list_all_ids);

// A progress bar on a terminal; otherwise, a line every 30 seconds.
class Display {
 public:
  Display();
  Display(const Display&) = delete;
  Display& operator=(const Display&) = delete;
  ~Display();

  // `row` is a row of the metrics file.
  void show_training(double progress, double remaining_seconds, const OrderedJson& row);
  void show_dev(const OrderedJson& row);
  void show_comparison(const Json& before, const Json& after, bool is_dev);
  void print_line(const std::string& line);

 private:
  struct Bar;
  std::unique_ptr<Bar> bar_;
  double next_line_seconds_ = 0;
};

}  // namespace quoth
