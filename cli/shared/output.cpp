#include "shared/output.hpp"

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <iterator>
#include <system_error>

#include "sca/io/detail/text.hpp"
#include "sca/io/write_file.hpp"

namespace sca::cli {
namespace {

bool could_be_formula(std::string_view text) {
  if (text.empty() || io::detail::to_number(text)) return false;
  const std::size_t start = text.find_first_not_of(' ');
  return start != std::string_view::npos && text.find_first_of("=+-@\t\r\n") == start;
}

}  // namespace

void write_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    sca::detail::fail("cannot write the output: ", std::generic_category().message(errno));
  }
}

void check_output(const std::string& path, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    std::error_code absent;
    sca::detail::require(!std::filesystem::equivalent(path, input, absent), "cannot write ", path,
                         ": it is one of the files to read");
  }
  io::check_writable(path);
}

CsvWriter::CsvWriter(std::string_view header, bool single_precision)
    : buffer_(std::string(header) + '\n'), single_precision_(single_precision) {}

void CsvWriter::add(std::string_view text) {
  // Some spreadsheets split at semicolons or tabs, so those are quoted too.
  const bool quoted = text.find_first_of(",;\"\t\r\n") != std::string_view::npos ||
                      text.starts_with(' ') || text.ends_with(' ');
  if (quoted) buffer_ += '"';
  if (could_be_formula(text)) buffer_ += '\'';
  for (const char c : text) buffer_.append(c == '"' ? 2 : 1, c);
  buffer_ += quoted ? "\"," : ",";
}

void CsvWriter::add(double number) {
  if (single_precision_) {
    std::format_to(std::back_inserter(buffer_), "{},", static_cast<float>(number));
  } else {
    std::format_to(std::back_inserter(buffer_), "{},", number);
  }
}

void CsvWriter::end_row() {
  buffer_.back() = '\n';
  if (buffer_.size() >= 1 << 16) finish();
}

void CsvWriter::finish() {
  write_output(buffer_);
  buffer_.clear();
}

}  // namespace sca::cli
