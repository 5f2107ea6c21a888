#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

#include "sca/io/detail/text/lines.hpp"
#include "sca/io/rdf/sparql_grammar.hpp"

// What to say where a query stops fitting the grammar.
namespace sca::io::detail::sparql {

inline std::string_view first_word(std::string_view rest) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) || c == '_' || c == ':'; };
  return {rest.begin(), std::ranges::find_if_not(rest, in_word)};
}

/// The name of the construct that `rest` starts, if it is SPARQL that is not supported.
inline std::string_view unsupported(Wanted wanted, std::string_view rest) {
  static constexpr std::string_view keywords[] = {
      "OPTIONAL", "UNION",    "MINUS",  "GRAPH",   "SERVICE", "BIND",   "VALUES",
      "ORDER BY", "GROUP BY", "HAVING", "REDUCED", "FROM",    "COUNT",  "CONSTRUCT",
      "DESCRIBE", "INSERT",   "DELETE", "LOAD",    "CLEAR",   "CREATE", "DROP",
      "COPY",     "MOVE",     "ADD",    "WITH"};
  const std::string_view word = first_word(rest);
  const bool at_term = wanted == Wanted::predicate || wanted == Wanted::object;
  for (const std::string_view keyword : keywords) {
    if (!at_term && same_word(word, first_word(keyword))) return keyword;
  }
  const auto starts = [&](std::string_view marks) { return rest.find_first_of(marks) == 0; };
  if (wanted == Wanted::selection || wanted == Wanted::group) {
    return starts("(") ? "an expression or an aggregate, such as COUNT," : "";
  }
  if (!at_term && wanted != Wanted::more && wanted != Wanted::close) return "";
  if (same_word(word, "select")) return "a subquery";
  if (starts("{")) return "a nested group, as for UNION or a subquery,";
  if (rest.starts_with("<<")) return "a quoted triple";
  if (starts("(")) return wanted == Wanted::predicate ? "a property path" : "a collection";
  const bool path = starts("^!") || (wanted == Wanted::object && starts("/|*+?"));
  return path ? "a property path" : "";
}

inline std::string complaint(Wanted wanted, std::string_view rest) {
  if (const std::string_view name = unsupported(wanted, rest); !name.empty()) {
    return std::string(name) + " is not supported";
  }
  // In the order of Wanted.
  static constexpr std::string_view expected[] = {
      "PREFIX, SELECT or ASK",
      "a prefix and its colon",
      "an IRI in angle brackets",
      "variables or *",
      "{",
      "a predicate",
      "an object",
      "a pattern, a dot between patterns, or }",
      "]",
      "a whole number",
      "a FILTER like (?a = :b && ?a != ?c), as only = and != are supported",
      "the end of the query"};
  std::ostringstream message;
  message << "expected " << expected[static_cast<int>(wanted)] << ", but found ";
  if (rest.empty()) return message.str() + "the end";
  message << Quoted{rest.substr(0, rest.find_first_of(" \t\r\n"))};
  const std::string_view word = first_word(rest);
  if (wanted >= Wanted::predicate && wanted <= Wanted::more && !word.empty() &&
      word.find(':') == std::string_view::npos && !same_word(word, "limit") &&
      !same_word(word, "offset")) {
    message << "; write a plain id as :id or <id>";
  }
  return message.str();
}

}  // namespace sca::io::detail::sparql
