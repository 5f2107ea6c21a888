#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

#include "catch.hpp"
#include "io/scratch.hpp"
#include "sca/support/random.hpp"

namespace cli_test {

using Cells = std::vector<std::string>;

inline bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;

  /// The output, which must hold no quoted commas.
  std::vector<Cells> rows() const {
    std::vector<Cells> table;
    std::istringstream lines(out);
    for (std::string line; std::getline(lines, line);) {
      std::istringstream cells(line);
      table.emplace_back();
      for (std::string cell; std::getline(cells, cell, ',');) table.back().push_back(cell);
    }
    return table;
  }
};

/// A folder of a user's files: 60 items in three classes, which x and y tell apart and z does not.
class Project : public Scratch {
 public:
  Project() {
    sca::Random random(0);
    std::ostringstream items, named, labels, pairs, links;
    items << "x,y,z\n";
    named << "name,x,y,z,class\n";
    for (int i = 0; i < 60; ++i) {
      std::ostringstream row;
      row << 6 * (i % 3 == 1) + random.normal() << ',';
      row << 6 * (i % 3 == 2) + random.normal() << ',';
      row << random.normal();
      items << row.str() << '\n';
      named << 59 - i << ',' << row.str() << ",c" << i % 3 << '\n';
      labels << 'c' << i % 3 << '\n';
      for (int j = 0; j < i; ++j) {
        pairs << j << ',' << i << ',' << (i % 3 == j % 3) << '\n';
        if (i % 3 == j % 3) links << j << ',' << i << '\n';
      }
    }
    write("items.csv", items.str());
    write("named.csv", named.str());
    write("labels.txt", labels.str());
    write("pairs.csv", "first,second,label\n" + pairs.str());
    write("links.csv", "first,second\n" + links.str());
  }

  Outcome shell(const std::string& command) const {
    const std::string line = "cd '" + path().string() + "' && (" + command + ") >out 2>err";
    const int status = std::system(line.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read("out"), read("err")};
  }

  Outcome attempt(const std::string& arguments) const {
    return shell("'" SCA_PROGRAM "' " + arguments);
  }

  /// Runs a command that must succeed, on the file "model".
  Outcome sca(const std::string& arguments) const {
    Outcome outcome = attempt(arguments + " --model model");
    INFO(arguments << '\n' << outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome;
  }

  void check_refused(const std::string& arguments, const std::string& message,
                     int status = 1) const {
    const Outcome outcome = attempt(arguments);
    INFO(arguments << '\n' << outcome.err);
    CHECK(outcome.status == status);
    CHECK(outcome.out.empty());
    CHECK(has(outcome.err, message));
  }

  /// A command line that cannot be parsed.
  void check_misuse(const std::string& arguments, const std::string& message) const {
    check_refused(arguments, message, 2);
  }

  void fit() const { sca("fit --items items.csv --pairs pairs.csv --components 2"); }
};

}  // namespace cli_test
