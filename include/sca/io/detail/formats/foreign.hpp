#pragma once

#include <string_view>

#include "sca/io/detail/bytes/file.hpp"

namespace sca::io::detail {

/// Names a format that cannot be read as text, and says what to do.
inline void refuse_foreign_format(const File& file) {
  struct Format {
    std::string_view start, name, remedy;
  };
  using namespace std::string_view_literals;
  constexpr std::string_view to_csv = "save the table as CSV";
  constexpr std::string_view to_npy = "save the matrix as .npy, .npz or CSV";
  constexpr Format formats[] = {
      {"PAR1\x15", "Parquet", "save it as CSV, as with pandas.read_parquet(...).to_csv(...)"},
      {"ARROW1", "Arrow or Feather", to_csv},
      {"\xFD"
       "7zXZ",
       "packed with xz", "unpack it with xz -d, or pack it with gzip"},
      {"BZh", "packed with bzip2", "unpack it with bzip2 -d, or pack it with gzip"},
      {"\x28\xB5\x2F\xFD", "packed with Zstandard", "unpack it with zstd -d, or pack it with gzip"},
      {"7z\xBC\xAF", "a 7-Zip archive", "unpack it"},
      {"PK\3\4", "a zip archive, such as .xlsx or .npz", "unpack it, or save the table as CSV"},
      {"\xD0\xCF\x11\xE0", "an Excel workbook", to_csv},
      {"SQLite format 3", "an SQLite database", to_csv},
      {"\x89HDF", "HDF5", to_npy},
      {"MATLAB 5.0 MAT", "a MATLAB file", to_npy},
      {"MATLAB 7.3 MAT", "a MATLAB file", to_npy},
      {"RDX3\nX", "R data", to_csv},
      {"X\n\0\0\0"sv, "R data", to_csv},
      {"\x80\2", "a Python pickle", to_npy},
      {"\x80\3", "a Python pickle", to_npy},
      {"\x80\4", "a Python pickle", to_npy},
      {"\x80\5", "a Python pickle", to_npy},
      {"\x93NUMPY", "a NumPy array, where a text table is needed", "save it with numpy.savetxt"},
      {"{\"", "JSON", to_csv},
      {"[{", "JSON", to_csv},
      {"[[", "JSON", to_csv},
      {"{\n", "JSON", to_csv},
      {"[\n", "JSON", to_csv},
      {"\xFF\xFE", "UTF-16 text", "save it as UTF-8"},
      {"\xFE\xFF", "UTF-16 text", "save it as UTF-8"}};
  for (const auto& [start, name, remedy] : formats) {
    // bzip2's three letters could start a name too, so its block's mark must follow.
    const bool found =
        file.bytes.starts_with(start) && (start != "BZh" || file.bytes.find("1AY&SY") == 4);
    require(!found, file.name, ": this is ", name, "; ", remedy);
  }
}

}  // namespace sca::io::detail
