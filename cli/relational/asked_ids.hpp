#pragma once

#include <string>
#include <vector>

#include "shared/command.hpp"

namespace sca::cli {

/// The entities that a command is to answer for, if not all.
struct AskedIds {
  std::vector<std::string> ids;
  std::string file;

  explicit operator bool() const { return !ids.empty() || !file.empty(); }

  void declare(const Command& command);
  std::vector<std::string> read() const;
};

}  // namespace sca::cli
