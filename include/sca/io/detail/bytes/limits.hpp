#pragma once

#ifdef __linux__
#include <sys/mman.h>
#endif

#include <cstdint>
#include <memory>
#include <string_view>

#include "sca/support/eigen.hpp"
#include "sca/support/error.hpp"

namespace sca::io::detail {

using sca::detail::fail;
using sca::detail::require;

inline constexpr std::uint64_t max_bytes = std::uint64_t{4} << 30;
inline constexpr Index max_extent = 20'000'000;
inline constexpr Index max_values = 1'000'000'000;

/// Packed data may unpack to this much without a second look.
inline constexpr std::uint64_t trusted_bytes = std::uint64_t{256} << 20;

/// Deflate reaches 1032, and only on one byte repeated. A table of nearly all zeros stays below.
inline constexpr std::uint64_t max_packing = 800;

inline void check_size(std::string_view file, std::uint64_t size, std::uint64_t stored) {
  require(size <= max_bytes, file, ": the content is larger than the limit of 4 GiB");
  require(size <= trusted_bytes || size / max_packing <= stored, file,
          ": the content is past the limit of ", max_packing,
          " times the packed size; if that is meant, and it is under 4 GiB, unpack it first");
}

/// Refuses a matrix that is empty or past the limits, before it is allocated.
inline void check_shape(std::string_view file, Index rows, Index cols) {
  require(rows > 0, file, ": there are no rows of data");
  require(cols > 0, file, ": there are no features");
  require(rows <= max_extent && cols <= max_extent, file, ": ", rows, " rows by ", cols,
          " columns is past the limit of ", max_extent, " each way");
}

inline void check_values(std::string_view file, Index values) {
  require(values <= max_values, file, ": ", values, " values are past the limit of ", max_values);
}

/// Faulting a large buffer in 4 KiB at a time costs about as much as parsing it.
inline void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t size) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 2 << 20;
  if (std::align(page, page, data, size)) madvise(data, size - size % page, MADV_HUGEPAGE);
#endif
}

inline RowMatrix<double> allocate_matrix(std::string_view file, Index rows, Index cols) {
  check_shape(file, rows, cols);
  check_values(file, rows * cols);
  RowMatrix<double> values(rows, cols);
  prefer_huge_pages(values.data(), values.size() * sizeof(double));
  return values;
}

}  // namespace sca::io::detail
