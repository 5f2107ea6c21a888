#include "shared/output.hpp"

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <iostream>
#include <iterator>
#include <system_error>

#include "sca/io/detail/table/splitter.hpp"
#include "shared/progress.hpp"

namespace sca::cli {

void write_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    sca::detail::fail("cannot write the output: ", std::generic_category().message(errno));
  }
}

void check_output(const std::string& path, const std::vector<std::string>& inputs,
                  io::FileKind kind) {
  for (const std::string& input : inputs) {
    std::error_code absent;
    sca::detail::require(!std::filesystem::equivalent(path, input, absent), "cannot write ", path,
                         ": it is one of the files to read");
  }
  io::check_writable(path, kind);
}

void save_fit(const std::string& path, StopReason stop, bool quiet,
              const std::function<void(const std::string&)>& save) {
  if (stop != StopReason::cancelled) {
    save(path);
    if (!quiet) std::cerr << "Saved the model to " << path << ".\n";
    return;
  }
  const std::string other = io::would_replace(path) ? path + ".interrupted" : path;
  save(other);
  std::cerr << "Interrupted. Saved the best model so far to " << other
            << (other == path ? "" : ", and left " + path + " as it was") << ".\n";
  end_as_interrupted();
}

CsvWriter::CsvWriter(std::string_view header, bool single_precision)
    : buffer_(std::string(header) + '\n'), single_precision_(single_precision) {}

void CsvWriter::add(std::string_view text) {
  // Some spreadsheets split at semicolons or tabs, so those are quoted too.
  const bool quoted = text.find_first_of(",;\"\t\r\n") != std::string_view::npos ||
                      text.starts_with(' ') || text.ends_with(' ');
  if (quoted) buffer_ += '"';
  if (io::detail::could_be_formula(text)) buffer_ += '\'';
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
