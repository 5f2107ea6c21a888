#pragma once

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <system_error>

#include "sca/support/error.hpp"

namespace sca::io {
namespace detail {

/// A temporary file beside its target, which it replaces on commit. Otherwise it is removed.
class Replacement {
 public:
  explicit Replacement(const std::filesystem::path& path) : name_(path.string()) {
    std::error_code error;
    status_ = std::filesystem::status(path, error);
    if (path.filename().empty() || is_directory(status_)) refuse("give the name of a file");
    // Renaming onto a device or a pipe would destroy it, so those are written directly.
    if (is_other(status_)) return;
    target_ = std::filesystem::weakly_canonical(path, error);
    if (error) refuse(error.message());
    if (exists(status_)) open(target_, "r+b");  // Renaming would not respect a read-only file.
    temporary_ = target_.parent_path() / (".sca-" + std::to_string(std::random_device()()));
    stream_ = open(temporary_, "wbx");
    if (exists(status_)) std::filesystem::permissions(temporary_, status_.permissions(), error);
  }

  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;

  ~Replacement() {
    stream_.reset();
    std::error_code ignored;
    if (!temporary_.empty()) std::filesystem::remove(temporary_, ignored);
  }

  void commit(std::string_view content) {
    if (is_other(status_)) stream_ = open(name_, "wb");
    check(std::fwrite(content.data(), 1, content.size(), stream_.get()) == content.size());
    check(std::fflush(stream_.get()) == 0);
    if (is_other(status_)) return;
#if __has_include(<unistd.h>)
    check(fsync(fileno(stream_.get())) == 0 || errno == EINVAL);
#endif
    check(std::fclose(stream_.release()) == 0);
    std::error_code error;
    std::filesystem::rename(temporary_, target_, error);
    if (error) refuse(error.message());
    temporary_.clear();
  }

 private:
  struct Close {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
  };
  using Stream = std::unique_ptr<std::FILE, Close>;

  Stream open(const std::filesystem::path& path, const char* mode) const {
    Stream stream(std::fopen(path.string().c_str(), mode));
    check(stream != nullptr);
    return stream;
  }

  void check(bool succeeded) const {
    if (!succeeded) refuse(std::generic_category().message(errno));
  }

  [[noreturn]] void refuse(const std::string& reason) const {
    sca::detail::fail("cannot write ", name_, ": ", reason);
  }

  std::string name_;
  std::filesystem::file_status status_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  Stream stream_;
};

}  // namespace detail

/// Writes a temporary file and renames it, so `path` holds its old content or all of the new.
inline void write_file(const std::filesystem::path& path, std::string_view content) {
  detail::Replacement(path).commit(content);
}

/// Throws if write_file could not start, and changes nothing. Call it before long work.
inline void check_writable(const std::filesystem::path& path) {
  const detail::Replacement trial(path);
}

}  // namespace sca::io
