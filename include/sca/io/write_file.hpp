#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "sca/io/detail/bytes/replacement.hpp"

namespace sca::io {

/// What a file must be for a write to replace it. An empty file may always be replaced.
struct FileKind {
  std::string_view name{};
  bool (*matches)(std::string_view content) = nullptr;  ///< Null matches any content.
};

/// A saved model of either kind, even a damaged one: JSON, or a zip that starts with model.json.
inline constexpr FileKind model_kind{
    "a model", [](std::string_view content) {
      constexpr std::size_t first_name = 30;  // Where a zip has its first member's name.
      if (content.starts_with("PK\3\4")) return content.find("model.json") == first_name;
      return content.starts_with('{') && content.contains("\"format\"") &&
             (content.contains("\"sca-model\"") || content.contains("\"sca-relational\""));
    }};

namespace detail {

inline void check_kind(const Replacement& draft, const std::filesystem::path& path, FileKind kind) {
  if (kind.matches && draft.replaces_content() && !kind.matches(read_file(path).bytes)) {
    draft.refuse("it exists, and is not " + std::string(kind.name) +
                 "; choose another name, or remove it first");
  }
}

}  // namespace detail

/// Writes a draft and renames it, so `path` holds its old content or all of the new. It keeps its
/// owner, permissions and links. A device, a pipe or /dev/stdout is written to directly.
inline void write_file(const std::filesystem::path& path, std::string_view content,
                       FileKind kind = {}) {
  detail::Replacement draft(path);
  detail::check_kind(draft, path, kind);
  draft.commit(content);
}

/// Whether write_file would take the place of some content.
inline bool would_replace(const std::filesystem::path& path) {
  return detail::Replacement(path).replaces_content();
}

/// Throws if write_file could not start, and changes nothing. Call it before long work.
inline void check_writable(const std::filesystem::path& path, FileKind kind = {}) {
  detail::check_kind(detail::Replacement(path), path, kind);
}

}  // namespace sca::io
