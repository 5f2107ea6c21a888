#pragma once

#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "sca/io/detail/bytes/limits.hpp"

namespace sca::io::detail {

inline bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B"); }

/// Unpacks every member into `content`, up to `kept` bytes, and returns the whole size. zlib's
/// gzread would stop without a word at anything after a member that starts no other.
inline std::uint64_t inflate_members(std::string_view file, std::string_view packed,
                                     std::uint64_t kept, std::string& content) {
  z_stream stream{};
  constexpr int gzip_only = 16 + MAX_WBITS;
  require(inflateInit2(&stream, gzip_only) == Z_OK, file, ": there is no memory to unpack it");
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  std::string block(1 << 18, '\0');
  std::uint64_t size = 0;
  for (std::size_t at = 0; at < packed.size(); at = packed.find_first_not_of('\0', at)) {
    require(is_gzip(packed.substr(at)), file, ": the gzip data is damaged, as what follows byte ",
            at, " is not gzip; to add rows, gzip them too");
    inflateReset(&stream);
    for (int status = Z_OK; status != Z_STREAM_END;) {
      const auto offered = static_cast<uInt>(std::min(packed.size() - at, block.size()));
      stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data() + at));
      stream.avail_in = offered;
      stream.next_out = reinterpret_cast<Bytef*>(block.data());
      stream.avail_out = block.size();
      status = inflate(&stream, Z_NO_FLUSH);
      require(status == Z_OK || status == Z_STREAM_END, file,
              ": the gzip data is damaged: ", stream.msg ? stream.msg : "it is cut short");
      at += offered - stream.avail_in;
      const std::size_t count = block.size() - stream.avail_out;
      check_size(file, size += count, at);
      if (size <= kept) content.append(block, 0, count);
    }
  }
  return size;
}

/// A large content is measured first, so that one past the limit is refused before it is stored.
inline std::string gunzip(std::string_view file, std::string_view packed) {
  std::string content;
  const std::uint64_t size = inflate_members(file, packed, trusted_bytes, content);
  if (size > content.size()) {
    content.clear();
    content.reserve(size);
    inflate_members(file, packed, size, content);
  }
  return content;
}

}  // namespace sca::io::detail
