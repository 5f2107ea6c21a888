#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What a Graph is asked, and what it answers.
namespace sca::relational {

/// An id, a relation's name or a variable's name.
struct Term {
  std::string text;
  bool variable = false;

  friend bool operator==(const Term&, const Term&) = default;
};

/// Subject, predicate and object.
using TriplePattern = std::array<Term, 3>;

/// Keeps the matches in which two terms are the same term, or are not.
struct Filter {
  Term left, right;
  bool equal = true;
};

/// Asks for the values of the variables that make all the patterns hold. io::parse_sparql makes
/// one from text.
struct GraphQuery {
  static constexpr std::size_t max_patterns = 32;

  std::vector<std::string> select{};
  std::vector<TriplePattern> patterns{};
  bool distinct = false;
  std::optional<std::size_t> limit{};
  bool ask = false;  ///< Only the most probable answer is sought.
  std::vector<Filter> filters{};
  std::size_t offset = 0;  ///< This many of the best answers are skipped.
};

struct AnswerOptions {
  /// By default 0 with a limit, and otherwise 0.5. At 1, only known answers are given.
  std::optional<double> min_probability{};
  /// A triple that is read or predicted is one step, and a look-up or an answer is ten.
  std::int64_t max_steps = 20'000'000;
  bool only_new = false;  ///< Leaves out each row that known triples alone would give.
};

struct Answer {
  std::vector<std::string> terms;  ///< One for each selected variable.
  double probability = 0;
  bool known = false;  ///< Whether all its triples are listed as true. Only then is it certain.
};

struct Answers {
  std::vector<Answer> rows{};  ///< The most probable first.
  bool holds = false;  ///< The reply to ASK: whether a row reaches min_probability, or else 0.5.
  std::vector<std::string> unknown{};  ///< Terms that the graph lacks, which leave it no rows.
};

}  // namespace sca::relational
