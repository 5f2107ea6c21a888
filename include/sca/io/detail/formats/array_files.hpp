#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "sca/io/detail/formats/array.hpp"

namespace sca::io::detail {

/// What follows `'key':` in the Python dict that heads a .npy file.
inline std::string_view npy_field(const File& file, std::string_view header, std::string_view key) {
  const auto colon = header.find(':', header.find(key));
  require(colon != std::string_view::npos, file.name, ": the .npy header has no ", key);
  return trim(header.substr(colon + 1));
}

inline void set_npy_type(const File& file, std::string_view type, Array& array) {
  type = type.substr(0, type.find(','));  // Such as '<f8', with its quotes.
  const Index count = type.size() > 4 ? to_whole(type.substr(3, type.size() - 4)).value_or(0) : 0;
  require(count > 0 && count <= max_extent && type[0] == '\'', file.name,
          ": arrays of objects or records are not supported; use astype(float) or astype(str)");
  array.order = type[1] == '>' ? std::endian::big : std::endian::little;
  array.kind = type[2];
  array.size = array.kind == 'U' ? 4 * count : count;
}

inline Array parse_npy(const File& file) {
  const std::string_view bytes = file.bytes;
  require(bytes.size() >= 12 && bytes[6] >= 1 && bytes[6] <= 3, file.name,
          ": the .npy header is damaged, or its version is not 1, 2 or 3");
  const Array field{.data = bytes.substr(8), .order = std::endian::little};
  const std::size_t start = bytes[6] == 1 ? 10 : 12;
  const std::size_t length =
      bytes[6] == 1 ? field.load<std::uint16_t>(0) : field.load<std::uint32_t>(0);
  require(length <= bytes.size() - start, file.name, ": the .npy header is cut off");
  const std::string_view header = bytes.substr(start, length);

  Array array{.data = bytes.substr(start + length)};
  set_npy_type(file, npy_field(file, header, "descr"), array);
  const std::string_view fortran = npy_field(file, header, "fortran_order");
  array.column_major = fortran.starts_with("True");
  std::string_view tuple = npy_field(file, header, "shape");
  require(tuple.starts_with('(') && (array.column_major || fortran.starts_with("False")), file.name,
          ": the .npy header is damaged");

  std::vector<Index> shape;
  for (tuple = tuple.substr(1, tuple.find(')') - 1); !trim(tuple).empty();) {
    std::string_view extent = trim(take_until(tuple, ','));
    if (extent.ends_with('L')) extent.remove_suffix(1);  // As Python 2 wrote it.
    shape.push_back(whole_at({file.name}, extent, 0, max_values));
  }
  require(!array.column_major || shape.size() <= 2, file.name,
          ": the array has over two axes in Fortran order; save numpy.ascontiguousarray of it");
  set_shape(file, shape, array);
  return array;
}

inline Array parse_idx(const File& file) {
  const std::string_view bytes = file.bytes;
  const auto type = std::string_view("\x08\x09\x0B\x0C\x0D\x0E").find(bytes[2]);
  const std::size_t axes = static_cast<unsigned char>(bytes[3]);
  require(type != std::string_view::npos && bytes.size() >= 4 + 4 * axes, file.name,
          ": the file starts like IDX, but its header is damaged");
  const Array header{.data = bytes.substr(4)};
  std::vector<Index> shape(axes);
  for (std::size_t axis = 0; axis < axes; ++axis) shape[axis] = header.load<std::uint32_t>(axis);

  constexpr std::array<Index, 6> sizes{1, 1, 2, 4, 4, 8};
  Array array{.data = bytes.substr(4 + 4 * axes), .kind = "uiiiff"[type], .size = sizes[type]};
  set_shape(file, shape, array);
  return array;
}

/// .fvecs and .ivecs have no header: each row is its length and then its values, of 4 bytes each.
inline std::optional<Array> parse_vecs(const File& file) {
  Array array{.data = file.bytes, .kind = 'i', .size = 4, .order = std::endian::little, .lead = 1};
  const Index count = std::ssize(file.bytes) / 4;
  if (count < 2 || file.bytes[3] != 0 || file.bytes.size() % 4 != 0) return {};
  array.cols = array.load<std::int32_t>(0);
  if (array.cols == 0 || count % (array.cols + 1) != 0) return {};
  array.rows = count / (array.cols + 1);
  constexpr std::uint32_t least_normal_float = 1 << 23;
  for (Index at = 0; at < count; ++at) {
    const auto bits = array.load<std::uint32_t>(at);
    if (at % (array.cols + 1) == 0 && bits != array.cols) return {};
    if (bits >= least_normal_float) array.kind = 'f';
  }
  return array;
}

inline bool is_npy(const File& file) { return file.bytes.starts_with("\x93NUMPY"); }

/// The file's array, if it is .npy, IDX or .fvecs.
inline std::optional<Array> parse_array(const File& file) {
  if (is_npy(file)) return parse_npy(file);
  if (file.bytes.size() >= 4 && file.bytes[0] == 0 && file.bytes[1] == 0) return parse_idx(file);
  return parse_vecs(file);
}

}  // namespace sca::io::detail
