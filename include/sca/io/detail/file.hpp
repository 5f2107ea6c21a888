#pragma once

#include <zlib.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>

#include "sca/support/eigen.hpp"
#include "sca/support/error.hpp"

namespace sca::io::detail {

using sca::detail::fail;
using sca::detail::require;

inline constexpr std::uintmax_t max_bytes = std::uintmax_t{4} << 30;
inline constexpr Index max_extent = 20'000'000;
inline constexpr Index max_values = 1'000'000'000;

/// Faulting a large buffer in 4 KiB at a time costs about as much as parsing it.
inline void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t size) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = 2 << 20;
  if (std::align(page, page, data, size)) madvise(data, size - size % page, MADV_HUGEPAGE);
#endif
}

/// A file's whole content, unzipped.
struct File {
  std::string name;
  std::string bytes;
};

/// Reads plain and gzipped files alike, from a disk or a pipe.
inline File read_file(const std::filesystem::path& path) {
  File file{path.string(), {}};
  const auto check_size = [&](std::uintmax_t size) {
    require(size <= max_bytes, file.name, ": the content is larger than the limit of 4 GiB");
  };
  std::error_code no_size;
  if (const auto size = std::filesystem::file_size(path, no_size); !no_size) {
    check_size(size);
    file.bytes.reserve(size);
    prefer_huge_pages(file.bytes.data(), size);
  }

  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzopen(file.name.c_str(), "rb"), gzclose);
  if (!stream) fail(file.name, ": ", std::generic_category().message(errno));
  std::string block(1 << 18, '\0');
  for (int count = 0; (count = gzread(stream.get(), block.data(), block.size())) > 0;) {
    check_size(file.bytes.size() + count);
    file.bytes.append(block, 0, count);
  }

  int status = Z_OK;
  const char* reason = gzerror(stream.get(), &status);  // It starts with the file's name.
  require(status == Z_OK, reason, status == Z_ERRNO ? "" : "; the gzip data is damaged");
  require(!file.bytes.empty(), file.name, ": the file is empty");
  return file;
}

/// Refuses a matrix that is empty or past the limits, before it is allocated.
inline void check_shape(const File& file, Index rows, Index cols) {
  require(rows > 0, file.name, ": there are no rows of data");
  require(cols > 0, file.name, ": there are no features");
  require(rows <= max_extent && cols <= max_extent, file.name, ": ", rows, " rows by ", cols,
          " columns is past the limit of ", max_extent, " each way");
}

inline void check_values(const File& file, Index values) {
  require(values <= max_values, file.name, ": ", values, " values are past the limit of ",
          max_values);
}

inline RowMatrix<double> allocate_matrix(const File& file, Index rows, Index cols) {
  check_shape(file, rows, cols);
  check_values(file, rows * cols);
  RowMatrix<double> values(rows, cols);
  prefer_huge_pages(values.data(), values.size() * sizeof(double));
  return values;
}

}  // namespace sca::io::detail
