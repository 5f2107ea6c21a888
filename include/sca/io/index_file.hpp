#pragma once

#include <zlib.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sca/index/item_index.hpp"
#include "sca/io/detail/text/messages.hpp"
#include "sca/io/write_file.hpp"

// An index file is its first line, then arrays that each start with their length, then a CRC-32.
// It holds the items and not the model, so it opens under any model of their width.
namespace sca::io {

/// An index whose items have ids.
struct NamedIndex {
  ItemIndex index;
  std::vector<std::string>
      ids{};  ///< That of each number. If there are none, the number is the id.

  std::string id(Index number) const { return ids.empty() ? std::to_string(number) : ids[number]; }

  /// An item takes the place of any that has its id. Give ids always, or never.
  void add(const ItemView& items, const std::vector<std::string>& new_ids) {
    detail::require(new_ids.empty() || std::ssize(new_ids) == items.rows(), "there are ",
                    new_ids.size(), " ids for ", items.rows(), " items");
    detail::require(index.next_number() == 0 || ids.empty() == new_ids.empty(),
                    ids.empty() ? "the index numbers its items, so new ones may not have ids"
                                : "the index's items have ids, so new ones need them too");
    std::vector<Index> replaced = find(new_ids);
    std::erase(replaced, absent);
    const Index had = index.next_number();
    const auto name_them = [&] {
      if (index.next_number() == had) return;
      ids.insert(ids.end(), new_ids.begin(), new_ids.end());
      index.remove(replaced);
    };
    try {
      index.add(items);
    } catch (...) {
      name_them();  // An interruption may come after the items are in.
      throw;
    }
    name_them();
  }

  void remove(const std::vector<std::string>& old_ids) {
    const std::vector<Index> numbers = find(old_ids);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      detail::require(numbers[i] != absent, "the index has no item ", detail::Quoted{old_ids[i]});
    }
    index.remove(numbers);
  }

 private:
  static constexpr Index absent = -1;

  std::vector<Index> find(const std::vector<std::string>& wanted) const {
    std::unordered_map<std::string, Index> numbers;
    for (const std::string& one : wanted) numbers.emplace(one, absent);
    for (const Index number : index.numbers()) {
      if (const auto found = numbers.find(id(number)); found != numbers.end())
        found->second = number;
    }
    std::vector<Index> result;
    result.reserve(wanted.size());
    for (const std::string& one : wanted) result.push_back(numbers[one]);
    return result;
  }
};

namespace detail {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::string_view index_format = "sca-index ";
inline constexpr std::string_view index_first_line = "sca-index 1\n";

inline std::uint32_t checksum(std::span<const std::byte> bytes, std::uint32_t before = 0) {
  if (bytes.empty()) return before;
  return crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

/// Graphs suit only the distances that they were built on.
inline Index fingerprint(const RuntimeModel& model) {
  std::uint32_t sum = 0;
  const auto add = [&](std::span<const double> values) {
    sum = checksum(std::as_bytes(values), sum);
  };
  add(sca::detail::cells_of(model.encoder().weights()));
  for (const auto& [factor, scales] : model.embeddings()) {
    add(sca::detail::cells_of(factor));
    add(sca::detail::cells_of(scales));
  }
  return sum;
}

template <class Range>
void put_array(const Range& values, std::string& bytes) {
  const std::uint64_t count = values.size();
  bytes.append(reinterpret_cast<const char*>(&count), sizeof count);
  if (count > 0)
    bytes.append(reinterpret_cast<const char*>(values.data()), count * sizeof values[0]);
}

template <class Value>
std::vector<Value> take_array(std::string_view& bytes) {
  std::uint64_t count = 0;
  require(bytes.size() >= sizeof count, "it ends too soon");
  std::memcpy(&count, bytes.data(), sizeof count);
  bytes.remove_prefix(sizeof count);
  require(count <= bytes.size() / sizeof(Value), "it ends too soon");
  std::vector<Value> values(count);
  bytes.copy(reinterpret_cast<char*>(values.data()), count * sizeof(Value));
  bytes.remove_prefix(count * sizeof(Value));
  return values;
}

/// The numbers at the head of the file.
struct IndexHead {
  Index width, fingerprint, approximate, joint, each, built_for, removals, graphs, ids;
};

inline NamedIndex parse_index(std::string_view bytes, const IndexHead& head,
                              const RuntimeModel& model, GraphMaker make_graph) {
  const auto lengths = take_array<std::int32_t>(bytes);  // -1 for an item that was removed.
  const auto columns = take_array<std::int32_t>(bytes);  // A full row lists none.
  const auto values = take_array<double>(bytes);
  std::vector<Index> held;
  std::vector<std::pair<Index, Index>> starts;
  std::pair<Index, Index> next{0, 0};
  for (const Index length : lengths) {
    if (length >= 0) held.push_back(std::ssize(starts));
    starts.push_back(next);
    next.first += length == head.width ? 0 : std::max<Index>(length, 0);
    next.second += std::max<Index>(length, 0);
  }
  require(next == std::pair(std::ssize(columns), std::ssize(values)), "its cells do not add up");
  const ItemView all(std::ssize(lengths), head.width, [&](Index row, ItemView::Row& cells) {
    cells.clear();
    for (Index i = 0; i < lengths[row]; ++i) {
      const Index column = lengths[row] == head.width ? i : columns[starts[row].first + i];
      require(column > (i > 0 ? cells.back().column : -1) && column < head.width,
              "its columns are out of order");
      cells.push_back({column, values[starts[row].second + i]});
      ItemView::check_finite(cells.back().value, row, column);
    }
  });

  ItemIndex::State state{
      head.built_for, head.removals, {{head.joint, head.each}, take_array<Index>(bytes)}};
  for (Index g = 0; g < head.graphs; ++g)
    state.shortlist.links.push_back(take_array<std::int32_t>(bytes));
  NamedIndex saved{ItemIndex(model, make_graph)};
  require(head.ids == 0 || head.ids == all.rows(), "its ids are not those of its items");
  for (Index i = 0; i < head.ids; ++i) {
    const auto id = take_array<char>(bytes);
    saved.ids.emplace_back(id.begin(), id.end());
  }
  saved.index.restore(all, held, head.fingerprint == fingerprint(model) ? &state : nullptr);
  return saved;
}

}  // namespace detail

inline constexpr FileKind index_kind{
    "an index", [](std::string_view content) { return content.starts_with(detail::index_format); }};

/// Writes the items and the graphs. Nothing of an item that was removed is written, but that its
/// number is taken. If this throws, a file that was at `path` is unchanged.
inline void save_index(const std::filesystem::path& path, const ItemIndex& index,
                       const std::vector<std::string>& ids = {}) {
  using namespace detail;
  require(ids.empty() || std::ssize(ids) == index.next_number(), "there are ", ids.size(),
          " ids for ", index.next_number(), " numbers");
  const std::vector<Index> numbers = index.numbers();
  const ItemView items = index.items();
  std::vector<std::int32_t> lengths(index.next_number(), -1);
  std::vector<std::int32_t> columns;
  std::vector<double> values;
  sca::detail::for_each_row(items, [&](Index row, const ItemView::Row& cells) {
    lengths[numbers[row]] = static_cast<std::int32_t>(cells.size());
    for (const auto& [column, value] : cells) {
      if (std::ssize(cells) < items.cols()) columns.push_back(static_cast<std::int32_t>(column));
      values.push_back(value);
    }
  });

  const ItemIndex::State state = index.state();
  const auto& shortlist = state.shortlist;
  std::string bytes(index_first_line);
  put_array(std::vector<IndexHead>{{items.cols(), fingerprint(index.model()), index.approximate(),
                                    shortlist.layout.joint, shortlist.layout.each, state.built_for,
                                    state.removals, std::ssize(shortlist.links), std::ssize(ids)}},
            bytes);
  put_array(lengths, bytes);
  put_array(columns, bytes);
  put_array(values, bytes);
  put_array(shortlist.members, bytes);
  for (const auto& links : shortlist.links) put_array(links, bytes);
  for (Index i = 0; i < std::ssize(ids); ++i) put_array(index.contains(i) ? ids[i] : "", bytes);
  const std::uint32_t sum = checksum(std::as_bytes(std::span(bytes)));
  write_file(path, bytes.append(reinterpret_cast<const char*>(&sum), sizeof sum), index_kind);
}

/// An index that was approximate stays so if `graphs` is given. Under another model than it was
/// saved with, its graphs are built again.
inline NamedIndex load_index(const std::filesystem::path& path, const RuntimeModel& model,
                             GraphMaker graphs = nullptr) {
  using detail::require;
  const detail::File file = detail::read_file(path);
  std::string_view bytes = file.bytes;
  require(index_kind.matches(bytes), file.name, ": this is not an sca index");
  require(bytes.starts_with(detail::index_first_line), file.name,
          ": the index has a later format than this sca reads; use a newer sca");
  std::uint32_t sum = 0;
  std::memcpy(&sum, bytes.data() + bytes.size() - sizeof sum, sizeof sum);
  bytes.remove_suffix(sizeof sum);
  require(bytes.size() > detail::index_first_line.size() &&
              sum == detail::checksum(std::as_bytes(std::span(bytes))),
          file.name, ": the index is cut short or damaged");
  bytes.remove_prefix(detail::index_first_line.size());
  try {
    const auto head = detail::take_array<detail::IndexHead>(bytes);
    const auto is_sound = [](Index value) { return value >= 0 && value < Index{1} << 31U; };
    require(head.size() == 1 && is_sound(head[0].joint) && is_sound(head[0].each) &&
                is_sound(head[0].built_for) && is_sound(head[0].removals),
            "its head is damaged");
    return detail::parse_index(bytes, head[0], model, head[0].approximate ? graphs : nullptr);
  } catch (const Error& error) {
    detail::fail(file.name, ": cannot read the index: ", error.what());
  }
}

}  // namespace sca::io
