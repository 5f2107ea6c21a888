#pragma once

#include <fmt/format.h>

#include <concepts>
#include <string>
#include <string_view>

namespace sca::cli {

/// Writes to standard output, and throws if that fails, as on a full disk.
void write_output(std::string_view text);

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
  void add(std::integral auto number) { buffer_ += fmt::format("{:d},", number); }
  void end_row();
  void finish();

 private:
  std::string buffer_;
  bool single_precision_;
};

}  // namespace sca::cli
