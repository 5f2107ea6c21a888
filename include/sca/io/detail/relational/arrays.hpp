#pragma once

#include <zip.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "sca/io/detail/bytes/file.hpp"

// A zip of texts and of .npy arrays, which is NumPy's .npz. Arrays go straight to and from memory.
namespace sca::io::detail {

static_assert(std::endian::native == std::endian::little, "arrays are stored little-endian");

template <class Number>
concept Stored =
    std::same_as<Number, float> || std::same_as<Number, std::int64_t> || std::same_as<Number, char>;

/// What a .npy header says of a matrix, before its padding.
template <Stored Number>
std::string npy_description(Index rows, Index columns) {
  const std::string kind = std::same_as<Number, float>  ? "<f4"
                           : std::same_as<Number, char> ? "|u1"
                                                        : "<i8";
  return "{'descr': '" + kind + "', 'fortran_order': False, 'shape': (" + std::to_string(rows) +
         ", " + std::to_string(columns) + "), }";
}

inline constexpr std::string_view npy_start{"\x93NUMPY\x01\x00", 8};
inline constexpr std::size_t npy_lead = npy_start.size() + 2;  ///< The header's length follows.

struct FreeZip {
  void operator()(zip_t* archive) const { zip_discard(archive); }
  void operator()(zip_source_t* source) const { zip_source_free(source); }
  void operator()(zip_file_t* member) const { zip_fclose(member); }
};

using ZipArchive = std::unique_ptr<zip_t, FreeZip>;
using ZipSource = std::unique_ptr<zip_source_t, FreeZip>;

/// The archive gets its own hold on the source. It is null if that is no zip.
inline ZipArchive open_archive(const ZipSource& source, int flags) {
  ZipArchive archive(zip_open_from_source(source.get(), flags, nullptr));
  if (archive) zip_source_keep(source.get());
  return archive;
}

class ArrayWriter {
 public:
  ArrayWriter() { check(archive_ != nullptr); }

  void add_text(const std::string& name, std::string text) { add(name, std::move(text), {}); }

  /// The numbers must stay where they are until finish.
  template <Stored Number>
  void add(const std::string& name, const Number* numbers, Index rows, Index columns) {
    constexpr std::size_t alignment = 64;
    std::string header = npy_description<Number>(rows, columns);
    header.append(alignment - 1 - (npy_lead + header.size()) % alignment, ' ') += '\n';
    add(name + ".npy", std::string(npy_start) + static_cast<char>(header.size()) + '\0' + header,
        std::as_bytes(std::span(numbers, rows * columns)));
  }

  std::string finish() {
    check(zip_close(archive_.get()) == 0);
    std::ignore = archive_.release();
    zip_stat_t about{};
    check(zip_source_stat(source_.get(), &about) == 0 && zip_source_open(source_.get()) == 0);
    std::string bytes(about.size, '\0');
    check(std::cmp_equal(zip_source_read(source_.get(), bytes.data(), about.size), about.size));
    zip_source_close(source_.get());
    return bytes;
  }

 private:
  static void check(bool succeeded) {
    require(succeeded, "there is too little memory to write the model");
  }

  void add(const std::string& name, std::string head, std::span<const std::byte> body) {
    std::string& kept = heads_.emplace_back(std::move(head));
    const zip_buffer_fragment_t parts[] = {
        {reinterpret_cast<zip_uint8_t*>(kept.data()), kept.size()},
        {reinterpret_cast<zip_uint8_t*>(const_cast<std::byte*>(body.data())), body.size()}};
    ZipSource source(zip_source_buffer_fragment_create(parts, body.empty() ? 1 : 2, 0, nullptr));
    const zip_int64_t index = zip_file_add(archive_.get(), name.c_str(), source.get(), 0);
    check(index >= 0);
    std::ignore = source.release();
    // Floats hardly shrink, and a fixed date gives the same model the same bytes.
    constexpr zip_uint16_t first_of_1980 = 33;
    check(zip_set_file_compression(archive_.get(), index, ZIP_CM_STORE, 0) == 0 &&
          zip_file_set_dostime(archive_.get(), index, 0, first_of_1980, 0) == 0);
  }

  std::deque<std::string> heads_;
  ZipSource source_{zip_source_buffer_create(nullptr, 0, 0, nullptr)};
  ZipArchive archive_ = open_archive(source_, ZIP_TRUNCATE);
};

class ArrayReader {
 public:
  explicit ArrayReader(const std::filesystem::path& path)
      : source_(zip_source_file_create(path.c_str(), 0, -1, nullptr)) {}

  /// The file must outlive this.
  explicit ArrayReader(const File& file)
      : source_(zip_source_buffer_create(file.bytes.data(), file.bytes.size(), 0, nullptr)) {}

  bool is_open() const { return archive_ != nullptr; }
  bool has(const std::string& name) const {
    return zip_name_locate(archive_.get(), name.c_str(), 0) >= 0;
  }

  std::string text(const std::string& name) const {
    std::string bytes(size_of(name), '\0');
    const Member member = open(name);
    read(member, name, bytes.data(), bytes.size());
    close(member, name);
    return bytes;
  }

  /// Refuses a shape that the array is too small for. Call it before making room.
  template <Stored Number>
  void expect(const std::string& name, Index rows, Index columns) const {
    require(static_cast<double>(rows) * static_cast<double>(columns) * sizeof(Number) <=
                static_cast<double>(size_of(name + ".npy")),
            name, " must have ", rows, " by ", columns, " numbers");
  }

  /// Calls check(part) on the numbers as they come, while they are still in the cache.
  template <Stored Number>
  void fill(const std::string& name, Number* to, Index rows, Index columns,
            const std::invocable<std::span<const Number>> auto& check) const {
    constexpr Index at_once = 1 << 16;
    const Member member = open(name + ".npy");
    std::string header(npy_lead, '\0');
    read(member, name, header.data(), npy_lead);
    const bool is_array = header.starts_with(npy_start);
    header.resize(static_cast<unsigned char>(header[npy_start.size()]));
    read(member, name, header.data(), header.size());
    require(is_array && header.starts_with(npy_description<Number>(rows, columns)), name,
            " must have ", rows, " by ", columns, " numbers");
    prefer_huge_pages(to, rows * columns * sizeof(Number));
    for (Index done = 0; done < rows * columns; done += at_once) {
      const std::span<Number> part(to + done, std::min(at_once, rows * columns - done));
      read(member, name, part.data(), part.size_bytes());
      check(part);
    }
    close(member, name);
  }

 private:
  using Member = std::unique_ptr<zip_file_t, FreeZip>;

  std::uint64_t size_of(const std::string& name) const {
    zip_stat_t about{};
    require(zip_stat(archive_.get(), name.c_str(), 0, &about) == 0, name, " is missing");
    check_size(name, about.size, about.comp_size);
    return about.size;
  }

  Member open(const std::string& name) const {
    Member member(zip_fopen(archive_.get(), name.c_str(), 0));
    require(member != nullptr, name, " is missing");
    return member;
  }

  static void read(const Member& member, const std::string& name, void* to, std::size_t size) {
    require(std::cmp_equal(zip_fread(member.get(), to, size), size), name, " is cut short");
  }

  /// The checksum is tested by the read that finds the end.
  static void close(const Member& member, const std::string& name) {
    char past = 0;
    require(zip_fread(member.get(), &past, 1) == 0, name, " fails its checksum");
  }

  ZipSource source_;
  ZipArchive archive_ = source_ ? open_archive(source_, ZIP_RDONLY) : nullptr;
};

}  // namespace sca::io::detail
