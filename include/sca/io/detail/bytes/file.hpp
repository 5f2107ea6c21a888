#pragma once

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>

#include "sca/io/detail/bytes/gzip.hpp"

namespace sca::io::detail {

/// A file's whole content, unzipped.
struct File {
  std::string name;
  std::string bytes;
  bool is_text = false;  ///< It has been through prepare_text.
};

struct CloseStream {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};
using Stream = std::unique_ptr<std::FILE, CloseStream>;

/// Reads plain and gzipped files alike, from a disk or a pipe.
inline File read_file(const std::filesystem::path& path) {
  File file{path.string(), {}};
  const Stream stream(std::fopen(file.name.c_str(), "rb"));
  if (!stream) fail(file.name, ": ", std::generic_category().message(errno));

  constexpr std::size_t block = 1 << 18;
  std::error_code no_size;
  if (const auto size = std::filesystem::file_size(path, no_size); !no_size) {
    check_size(file.name, size, size);
    file.bytes.reserve(size + block);
    prefer_huge_pages(file.bytes.data(), size);
  }
  while (!std::feof(stream.get())) {
    const std::size_t had = file.bytes.size();
    file.bytes.resize_and_overwrite(had + block, [&](char* data, std::size_t) {
      return had + std::fread(data + had, 1, block, stream.get());
    });
    if (std::ferror(stream.get())) fail(file.name, ": ", std::generic_category().message(errno));
    check_size(file.name, file.bytes.size(), file.bytes.size());
  }
  if (is_gzip(file.bytes)) file.bytes = gunzip(file.name, file.bytes);
  require(!file.bytes.empty(), file.name, ": the file is empty");
  return file;
}

}  // namespace sca::io::detail
