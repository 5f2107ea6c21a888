#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "sca/io/detail/text/cells.hpp"
#include "sca/io/detail/text/lines.hpp"

namespace sca::io::detail {

/// The body of a .npy, IDX or .fvecs file, with every axis after the first flattened.
struct Array {
  std::string_view data;
  char kind = 'u';  ///< As in NumPy: b, i, u, f, S (bytes) or U (UTF-32).
  Index size = 1;   ///< Bytes per element.
  std::endian order = std::endian::big;
  bool column_major = false;
  Index rows = 0;
  Index cols = 1;
  Index lead = 0;  ///< Elements before each row that are not data.

  template <class T>
  T load(Index position) const {
    std::array<char, sizeof(T)> bytes{};
    std::memcpy(bytes.data(), data.data() + position * sizeof(T), sizeof(T));
    if (order != std::endian::native) std::ranges::reverse(bytes);
    return std::bit_cast<T>(bytes);
  }
};

/// Sets the array's shape, which its data must fill exactly.
inline void set_shape(const File& file, const std::vector<Index>& shape, Array& array) {
  array.rows = shape.empty() ? 1 : shape[0];
  // One axis alone may be the values of a sparse matrix, which are more than any rows.
  check_shape(file.name, std::min(array.rows, max_extent), 1);
  for (std::size_t axis = 1; axis < shape.size(); ++axis) {
    check_shape(file.name, array.rows, shape[axis]);
    check_shape(file.name, array.rows, array.cols *= shape[axis]);
  }
  check_values(file.name, array.rows * array.cols);
  const Index bytes = array.rows * array.cols * array.size;
  require(std::ssize(array.data) == bytes, file.name, ": the shape needs ", bytes,
          " bytes of data, but there are ", array.data.size(), "; the file is cut off or damaged");
}

/// Calls `visit` with a zero of the array's type of number.
template <class Visit>
void with_number_type(const File& file, const Array& array, Visit visit) {
  const auto attempt = [&](char kind, auto... zeros) {
    return array.kind == kind && ((array.size == sizeof(zeros) && (visit(zeros), true)) || ...);
  };
  require(attempt('f', Eigen::half(0), 0.0F, 0.0) || attempt('b', std::uint8_t{}) ||
              attempt('i', std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{}) ||
              attempt('u', std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{}),
          file.name, ": the array does not hold plain numbers; convert it with astype(float)");
}

template <class T>
auto load_number(const Array& array, Index position) {
  if constexpr (std::is_same_v<T, Eigen::half>) {
    return static_cast<float>(Eigen::numext::bit_cast<T>(array.load<std::uint16_t>(position)));
  } else {
    return array.load<T>(position);
  }
}

inline RowMatrix<double> array_values(const File& file, const Array& array) {
  RowMatrix<double> values;
  with_number_type(file, array, [&]<class T>(T) {
    values.resize(array.rows, array.cols);
    for (Index row = 0; row < array.rows; ++row) {
      for (Index col = 0; col < array.cols; ++col) {
        const Index position = array.column_major
                                   ? col * array.rows + row
                                   : row * (array.lead + array.cols) + array.lead + col;
        const double value = values(row, col) = load_number<T>(array, position);
        require(std::isfinite(value), file.name, ": element [", row, ", ", col, "] is ", value,
                "; fill it in, or remove the row");
      }
    }
  });
  return values;
}

inline void append_utf8(std::uint32_t code, std::string& text) {
  constexpr std::array<std::uint32_t, 4> lead{0x00, 0xC0, 0xE0, 0xF0};
  int rest = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  text += static_cast<char>(lead[rest] | code >> 6 * rest);
  while (rest-- > 0) text += static_cast<char>(0x80 | (code >> 6 * rest & 0x3F));
}

inline std::vector<std::string> array_labels(const File& file, const Array& array) {
  require(array.cols == 1 && array.lead == 0, file.name, ": the array has ", array.cols,
          " columns; save one label per item, with argmax(axis=1) if they are one-hot");
  std::vector<std::string> labels(array.rows);
  for (Index row = 0; row < array.rows; ++row) {
    std::string text;
    if (array.kind == 'S') {
      text = array.data.substr(row * array.size, array.size);
    } else if (array.kind == 'U') {
      for (Index length = array.size / 4, at = 0; at < length; ++at) {
        append_utf8(array.load<std::uint32_t>(row * length + at), text);
      }
    } else {
      with_number_type(file, array, [&]<class T>(T) {
        const auto value = load_number<T>(array, row);
        if (!std::isnan(value)) text = number_text(+value);
      });
    }
    labels[row] = to_label(text.substr(0, text.find('\0')));  // NumPy pads strings with NULs.
  }
  return labels;
}

}  // namespace sca::io::detail
