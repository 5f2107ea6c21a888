#pragma once

#include <concepts>
#include <format>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "sca/io/write_file.hpp"
#include "sca/support/progress.hpp"

namespace sca::cli {

/// Writes to standard output, and throws if that fails, as on a full disk.
void write_output(std::string_view text);

/// Refuses a path that cannot be written, holds another kind of file, or is one of those to read.
void check_output(const std::string& path, const std::vector<std::string>& inputs,
                  io::FileKind kind = io::model_kind);

/// Calls save(path) and says so. An interrupted fit is saved beside any model that is there, and
/// then ends the program.
void save_fit(const std::string& path, StopReason stop, bool quiet,
              const std::function<void(const std::string&)>& save);

/// CSV on standard output. Nothing is sure to be written until `finish`.
class CsvWriter {
 public:
  /// Its first row is the header.
  CsvWriter() = default;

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
  bool single_precision_ = false;
};

}  // namespace sca::cli
