#pragma once

#include <string>

#include "relational/relation_files.hpp"

namespace sca::cli {

/// What sca evaluate takes for a model from sca factorize.
struct TestCells {
  CellFiles known;
  std::string test;
  int top = 10;

  explicit operator bool() const {
    return !test.empty() || known.triples || !known.relations.empty();
  }

  void declare(const Command& command);
  void evaluate(const CommonOptions& options) const;
};

}  // namespace sca::cli
