// A model that is ready to read: its engine, and its way of scoring.
#pragma once

#include "quoth/reader.h"
#include "reader/passage_reader.h"
#include "store/model.h"

namespace quoth {

class LoadedModel {
 public:
  // The pool must outlive it.
  LoadedModel(const ReaderOptions& options, ThreadPool& pool);

  [[nodiscard]] const Model& get_model() const { return model_; }
  [[nodiscard]] const std::filesystem::path& get_directory() const { return directory_; }
  [[nodiscard]] PassageReader get_reader() const {
    return {*model_.encoder, model_.calibration, *engine_, pool_};
  }

 private:
  ThreadPool& pool_;
  std::filesystem::path directory_;
  Model model_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace quoth
