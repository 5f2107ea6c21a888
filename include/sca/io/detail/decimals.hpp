#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sca/io/detail/text.hpp"

namespace sca::io::detail {

/// A number written with a decimal point or a decimal comma.
inline std::optional<double> to_decimal(std::string_view text) {
  if (const auto value = to_number(text)) return value;
  const auto comma = text.find(',');
  if (comma == std::string_view::npos || comma + 1 == text.size()) return {};
  std::string copy(text);
  copy[comma] = '.';
  return to_number(copy);
}

/// Reads the numbers of one table, and makes sure that its decimal mark separates no thousands.
class Decimals {
 public:
  explicit Decimals(char separator) : usual_mark_(separator == ';' ? ',' : '.') {}

  std::optional<double> read(std::string_view text, const Place& place) {
    const auto value = to_decimal(text);
    if (!value) return {};
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (text[at] != '.' && text[at] != ',') continue;
      if (text[at] != mark_ || !certain_) note_mark(text, at, place);
      break;
    }
    return value;
  }

  /// Call after the last number: any one of them may settle the doubt.
  void finish() const {
    require(mark_ == 0 || certain_, first_place_, "the mark in ", Quoted{first_},
            " may separate decimals or thousands; save the table with commas between cells, ",
            "decimal points and no thousands separators");
  }

 private:
  void note_mark(std::string_view text, std::size_t at, const Place& place) {
    if (mark_ == 0) {
      mark_ = text[at];
      first_ = text;
      first_place_ = place;
    }
    require(text[at] == mark_, place, Quoted{text}, " and ", Quoted{first_}, " on line ",
            first_place_.line, " have different marks; use one decimal mark and no thousands ",
            "separators");
    const double size = std::abs(to_number(text.substr(0, at)).value_or(0));
    const bool grouped = size >= 1 && size < 1000 && text.size() == at + 4;
    certain_ = mark_ == usual_mark_ || !grouped;
  }

  char usual_mark_;
  char mark_ = 0;
  bool certain_ = false;
  std::string first_;
  Place first_place_;
};

}  // namespace sca::io::detail
