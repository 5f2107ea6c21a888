#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include "sca/io/detail/text/words.hpp"

namespace sca::io::detail {

/// Reads the numbers in a stretch of prepared text. from_chars knows only the decimal point, so for
/// commas it gets a copy in which the two marks have changed places.
class NumberText {
 public:
  NumberText(std::string_view text, char mark) : text_(text), mark_(mark), pointed_(text.data()) {
    if (mark == '.') return;
    copy_ = text;
    char* const swapped = copy_.data();
#ifdef _OPENMP
#pragma omp simd
#endif
    for (std::size_t at = 0; at < text.size(); ++at) {
      const char c = swapped[at];
      swapped[at] = c == ',' ? '.' : c == '.' ? ',' : c;
    }
    pointed_ = swapped;
  }
  NumberText(const NumberText&) = delete;
  NumberText& operator=(const NumberText&) = delete;

  char mark() const { return mark_; }

  /// The end of the finite number at `at`, or null.
  const char* scan(const char* at, double& value) {
    if (const char* const stop = were_short_ ? scan_short(at, value) : nullptr) return stop;
    const char* const start = pointed_ + std::min(at - text_.data(), std::ssize(text_));
    const auto [stop, error] = std::from_chars(start, pointed_ + text_.size(), value);
    were_short_ = stop - start <= exact_digits;
    const bool sound = error == std::errc{} && std::isfinite(value) && stop[-1] != '.';
    return sound ? at + (stop - start) : nullptr;
  }

 private:
  /// A double holds a whole number of this many digits exactly, and the same power of ten.
  static constexpr int exact_digits = 15;

  /// A number such as -12.345 is one division of exact doubles, so it is rounded rightly. It is
  /// much quicker than a call to from_chars.
  const char* scan_short(const char* at, double& value) const {
    static constexpr std::array powers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const bool negative = *at == '-';
    const char* const first = at += negative;
    std::uint64_t digits = 0;
    while (is_digit(*at)) digits = 10 * digits + (*at++ - '0');
    const char* const point = at;
    if (*at == mark_ && is_digit(at[1])) {
      for (++at; is_digit(*at);) digits = 10 * digits + (*at++ - '0');
    }
    if (point == first || at - first > exact_digits || lower(*at) == 'e') return nullptr;
    value =
        static_cast<double>(static_cast<std::int64_t>(digits)) / powers[at - point - (at > point)];
    value *= 1 - 2 * negative;
    return at;
  }

  std::string_view text_;
  char mark_;
  std::string copy_;
  const char* pointed_;
  bool were_short_ = true;  ///< A table mostly keeps to one length of number.
};

}  // namespace sca::io::detail
