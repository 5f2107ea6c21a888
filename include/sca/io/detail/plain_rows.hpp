#pragma once

#include <fast_float/fast_float.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "sca/io/detail/item_columns.hpp"
#include "sca/support/parallel.hpp"

// The fast path for tables of items: one pass per row, on several threads. It takes only tables
// with nothing unusual in their rows, and leaves the rest, and the messages, to the general reader.

namespace sca::io::detail {

enum class Use : char { number, id, label, skip };

/// Reads a number and returns its end, or null. `end` itself must be readable.
inline const char* scan_number(const char* at, const char* end, double& value) {
  // Pixels and word counts are mostly one digit. Separators and line ends all sort before '-'.
  if (*at >= '0' && *at <= '9' && at[1] >= 0 && at[1] < '-') {
    value = *at - '0';
    return at + 1;
  }
  const auto result = fast_float::from_chars(at, end, value);
  return result.ec == std::errc{} && std::isfinite(value) ? result.ptr : nullptr;
}

/// Reads a cell of text and returns its end, or null. It may be quoted, if the quotes hide nothing.
inline const char* scan_text(const char* at, const char* end, char separator,
                             std::string_view& cell) {
  const char* const stop =
      std::find_if(at, end, [&](char c) { return c == separator || c == '\n'; });
  cell = {at, stop};
  if (separator == ' ' && (cell.empty() || cell.find('\t') != cell.npos)) return nullptr;
  cell = trim(cell);
  if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') {
    cell = trim(cell.substr(1, cell.size() - 2));
  }
  return cell.find('"') == cell.npos ? stop : nullptr;
}

/// Reads the lines of `text` into the rows of `items` from `row` on.
inline bool scan_rows(std::string_view text, char separator, const std::vector<Use>& uses,
                      Index row, ItemTable& items) {
  double* value = std::get<RowMatrix<double>>(items.values).row(row).data();
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at < end; ++row) {
    for (const Use& use : uses) {
      std::string_view cell;
      at =
          use == Use::number ? scan_number(at, end, *value++) : scan_text(at, end, separator, cell);
      const bool last = &use == &uses.back();
      if (!at || (at == end ? !last : *at != (last ? '\n' : separator))) return false;
      if (use == Use::id) items.ids[row] = cell;
      if (use == Use::label) items.labels[row] = to_label(cell);
      if (use != Use::number && &use == uses.data() && is_total(cell)) return false;
      ++at;
    }
  }
  return true;
}

/// Cuts `text` at line ends into parts of about a megabyte.
inline std::vector<std::string_view> cut_into_parts(std::string_view text) {
  std::vector<std::string_view> parts;
  for (; !text.empty(); text.remove_prefix(parts.back().size())) {
    parts.push_back(text.substr(0, std::min(text.find('\n', 1 << 20), text.size() - 1) + 1));
  }
  return parts;
}

/// The values, ids and labels that read_item_rows would give, or nothing.
inline std::optional<ItemTable> read_plain_rows(const File& file, const Table& table,
                                                const ItemColumns& columns, int threads) {
  // Between semicolons a point may separate thousands.
  if (table.separator() == ';' || (columns.id && columns.id == columns.label)) return {};
  std::vector<Use> uses(table.width(), Use::skip);
  for (const Index column : columns.features) uses[column] = Use::number;
  if (columns.id) uses[*columns.id] = Use::id;
  if (columns.label) uses[*columns.label] = Use::label;

  const std::string_view body = table.body().rest;
  const auto parts = cut_into_parts(body.substr(0, body.find_last_not_of('\n') + 1));
  std::vector<Index> starts(parts.size() + 1);
  sca::detail::parallel_for(std::ssize(parts), threads,
                            [&](Index part) { starts[part + 1] = count_lines(parts[part]); });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const Index rows = starts.back();
  if (rows == 0 || rows * table.width() > std::ssize(body)) return {};

  ItemTable items;
  items.values = allocate_matrix(file, rows, std::ssize(columns.features));
  items.ids.resize(columns.id ? rows : 0);
  items.labels.resize(columns.label ? rows : 0);
  std::atomic<bool> plain = true;
  sca::detail::parallel_for(std::ssize(parts), threads, [&](Index part) {
    if (plain && !scan_rows(parts[part], table.separator(), uses, starts[part], items))
      plain = false;
  });
  if (!plain) return {};
  const std::unordered_set<std::string_view> ids(items.ids.begin(), items.ids.end());
  if (ids.size() < items.ids.size() || ids.contains("")) return {};
  return items;
}

}  // namespace sca::io::detail
