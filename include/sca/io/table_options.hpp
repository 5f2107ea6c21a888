#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace sca::io {

/// Where a reader sends what it has to say. The library itself never prints.
struct Messages {
  /// Gets one line for each table, which says what each column was taken for.
  std::function<void(const std::string&)> summary{};
  std::function<void(const std::string&)> warning{};

  /// Spells the option that a message advises, for a caller whose options have other names.
  std::function<std::string(std::string_view option, std::string_view value)> spell{};
};

/// How to read a text table. The reader works out whatever is left unset.
struct TableOptions {
  std::optional<bool> header{};  ///< Whether the first row names the columns.
  std::string separator{};       ///< Its text, or "tab", "space" or "none".

  /// Roles and their columns, as in "first=qid1,second=qid2,label=-1". A column is a name, a
  /// position ("1" is the first and "-1" the last), or "none". For two ids a row, the whole
  /// text may instead be "matrix" or "lists".
  std::string columns{};

  Messages messages{};
};

}  // namespace sca::io
