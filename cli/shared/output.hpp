#pragma once

#include <concepts>
#include <format>
#include <string>
#include <string_view>
#include <vector>

namespace sca::cli {

/// Writes to standard output, and throws if that fails, as on a full disk.
void write_output(std::string_view text);

/// Refuses a path that cannot be written, or that is one of the files to read.
void check_output(const std::string& path, const std::vector<std::string>& inputs);

/// CSV on standard output. Nothing is sure to be written until `finish`.
class CsvWriter {
 public:
  /// Numbers get the fewest digits that read back exactly, as float if `single_precision`.
  explicit CsvWriter(std::string_view header, bool single_precision = false);

  template <class... Cells>
  void row(const Cells&... cells) {
    (add(cells), ...);
    end_row();
  }

  /// Text that a spreadsheet would run as a formula gets an apostrophe in front.
  void add(std::string_view text);
  void add(double number);
  void add(std::integral auto number) { buffer_ += std::format("{:d},", number); }
  void end_row();
  void finish();

 private:
  std::string buffer_;
  bool single_precision_;
};

}  // namespace sca::cli
