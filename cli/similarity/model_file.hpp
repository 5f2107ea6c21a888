#pragma once

#include <string>
#include <utility>

#include "sca/io/model_file.hpp"
#include "sca/runtime_model.hpp"

namespace sca::cli {

/// What --model holds.
struct ModelFile {
  RuntimeModel model;
  RuntimeModel::Shape shape;
  io::ModelNotes notes;
};

inline ModelFile read_model(const std::string& path, int threads) {
  auto [any, notes] = io::load_model(path);
  RuntimeModel model(std::move(any), threads);
  RuntimeModel::Shape shape = model.shape();
  return {std::move(model), std::move(shape), std::move(notes)};
}

inline double probability_of(double log_odds) { return sca::detail::sigmoid(log_odds); }

}  // namespace sca::cli
