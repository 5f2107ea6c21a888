#pragma once

#include <zip.h>

#include <map>
#include <memory>
#include <string>

#include "sca/io/detail/bytes/file.hpp"

namespace sca::io::detail {

inline bool is_zip(std::string_view bytes) { return bytes.starts_with("PK\3\4"); }

/// The members of a zip archive by name. Their sizes together are held to the limits of one file.
inline std::map<std::string, File> unzip(const File& file) {
  const auto check = [&](bool sound) {
    require(sound, file.name, ": the zip archive is cut short, damaged or encrypted");
  };
  const std::unique_ptr<zip_source_t, void (*)(zip_source_t*)> source(
      zip_source_buffer_create(file.bytes.data(), file.bytes.size(), 0, nullptr), zip_source_free);
  const std::unique_ptr<zip_t, void (*)(zip_t*)> archive(
      zip_open_from_source(source.get(), ZIP_RDONLY, nullptr), zip_discard);
  check(archive != nullptr);
  zip_source_keep(source.get());  // The archive frees it too.

  std::map<std::string, File> members;
  std::uint64_t total = 0;
  for (zip_int64_t k = 0; k < zip_get_num_entries(archive.get(), 0); ++k) {
    zip_stat_t about{};
    check(zip_stat_index(archive.get(), k, 0, &about) == 0 && about.name != nullptr);
    check_size(file.name, total += std::min(about.size, max_bytes + 1), file.bytes.size());
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> entry(
        zip_fopen_index(archive.get(), k, 0), zip_fclose);
    check(entry != nullptr);
    File& member = members[about.name] = {file.name + ", " + about.name, {}};
    member.bytes.resize_and_overwrite(about.size, [&](char* data, std::size_t) {
      return std::max<zip_int64_t>(0, zip_fread(entry.get(), data, about.size));
    });
    // The checksum is tested by the read that finds the end.
    char past = 0;
    check(member.bytes.size() == about.size && zip_fread(entry.get(), &past, 1) == 0);
  }
  return members;
}

}  // namespace sca::io::detail
