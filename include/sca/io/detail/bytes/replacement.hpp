#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <string>
#include <string_view>
#include <system_error>

#include "sca/io/detail/bytes/file.hpp"

namespace sca::io::detail {

/// A draft beside its target, which it replaces on commit. Otherwise it leaves no trace.
class Replacement {
 public:
  explicit Replacement(const std::filesystem::path& path) : name_(path.string()) {
    exists_ = ::stat(name_.c_str(), &old_) == 0;
    if (path.filename().empty() || S_ISDIR(old_.st_mode)) refuse("give the name of a file");
    // Renaming onto a device or a pipe would destroy it.
    is_stream_ = (exists_ && !S_ISREG(old_.st_mode)) || !follow_links(path);
    if (is_stream_) return;
    if (exists_) open(target_, "r+b");  // Renaming would not respect a read-only file.
    draft_name_ = target_.parent_path() / (".sca-" + std::to_string(std::random_device()()));
    open_draft();
  }

  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;

  ~Replacement() {
    if (draft_is_named_) ::unlink(draft_name_.c_str());
  }

  /// Whether a commit would take the place of some content.
  bool replaces_content() const { return !is_stream_ && old_.st_size > 0; }

  void commit(std::string_view content) {
    if (is_stream_) return write(open(name_, "ab"), content);
    const int draft = fileno(draft_.get());
    const bool same_owner = !exists_ || ::fchown(draft, old_.st_uid, old_.st_gid) == 0;
    if (exists_) ::fchmod(draft, old_.st_mode & ALLPERMS);
    write(draft_, content);
    if (!same_owner || old_.st_nlink > 1) {
      // A rename would lose the owner or a hard link. The draft has shown that there is room.
      draft_.reset();
      return write(open(target_, "wb"), content);
    }
    if (!draft_is_named_) {
      const std::string handle = "/proc/self/fd/" + std::to_string(draft);
      check(::linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, draft_name_.c_str(), AT_SYMLINK_FOLLOW) ==
            0);
      draft_is_named_ = true;
    }
    check(std::rename(draft_name_.c_str(), target_.c_str()) == 0);
    draft_is_named_ = false;
    if (const Stream folder(std::fopen(target_.parent_path().c_str(), "rb")); folder) {
      ::fsync(fileno(folder.get()));
    }
  }

  [[noreturn]] void refuse(const std::string& reason) const {
    fail("cannot write ", name_, ": ", reason);
  }

 private:
  /// Finds the target, which need not exist. False if the path is an open stream, as /dev/stdout
  /// is: whoever opened that has chosen between replacing and appending.
  bool follow_links(const std::filesystem::path& path) {
    namespace fs = std::filesystem;
    constexpr int max_links = 40;  // As in Linux.
    std::error_code error;
    target_ = fs::absolute(path, error);
    for (int link = 0; link < max_links; ++link) {
      if (fs::equivalent(target_.parent_path(), "/dev/fd", error)) return false;
      const fs::path next = fs::read_symlink(target_, error);
      if (error) return true;
      target_ = target_.parent_path() / next;
    }
    refuse(std::generic_category().message(ELOOP));
  }

  /// A draft without a name cannot outlive a process that is killed. Not every system has them.
  void open_draft() {
#ifdef O_TMPFILE
    if (::access("/proc/self/fd", F_OK) == 0) {
      const int draft = ::open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY, DEFFILEMODE);
      if (draft >= 0) draft_.reset(::fdopen(draft, "wb"));
    }
#endif
    if (draft_) return;
    draft_ = open(draft_name_, "wbx");
    draft_is_named_ = true;
  }

  Stream open(const std::filesystem::path& path, const char* mode) const {
    Stream stream(std::fopen(path.c_str(), mode));
    check(stream != nullptr);
    return stream;
  }

  void write(const Stream& stream, std::string_view content) const {
    check(std::fwrite(content.data(), 1, content.size(), stream.get()) == content.size());
    check(std::fflush(stream.get()) == 0);
    check(is_stream_ || ::fsync(fileno(stream.get())) == 0 || errno == EINVAL);
  }

  void check(bool succeeded) const {
    if (!succeeded) refuse(std::generic_category().message(errno));
  }

  std::string name_;
  struct stat old_{};
  bool exists_ = false;
  bool is_stream_ = false;
  std::filesystem::path target_;
  std::filesystem::path draft_name_;
  bool draft_is_named_ = false;
  Stream draft_;
};

}  // namespace sca::io::detail
