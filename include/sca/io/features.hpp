#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include "sca/io/detail/formats/array_files.hpp"
#include "sca/io/detail/table/splitter.hpp"
#include "sca/io/item_table.hpp"

namespace sca::io {
namespace detail {

/// The column of each name. A name that differs only in case will do, if just one does.
inline std::vector<Index> find_features(const ItemTable& items,
                                        const std::vector<std::string>& names) {
  std::unordered_map<std::string_view, Index> exact;
  std::unordered_multimap<std::string, Index> folded;
  for (Index column = 0; column < std::ssize(items.features); ++column) {
    exact.emplace(items.features[column], column);
    folded.emplace(lowered(items.features[column]), column);
  }
  std::vector<Index> columns;
  std::vector<bool> used(items.features.size());
  for (const std::string& name : names) {
    const auto found = exact.find(name);
    const std::string key = lowered(name);
    const Index column = found != exact.end()     ? found->second
                         : folded.count(key) == 1 ? folded.find(key)->second
                                                  : -1;
    require(column >= 0 && !used[column], items.source, ": no column is named ", Quoted{name},
            ", which the model needs; add it, or correct the header");
    used[column] = true;
    columns.push_back(column);
  }
  return columns;
}

/// One name a line, or an array of them, for each of `count` things of a kind.
inline std::vector<std::string> parse_names(File file, Index count, std::string_view kind) {
  std::vector<std::string> names;
  std::unordered_set<std::string> seen;
  const auto add = [&](std::string_view name, Index line) {
    require(seen.emplace(name).second, Place{file.name, line}, "a second ", kind, " is named ",
            Quoted{name}, "; rename one");
    names.emplace_back(name);
  };
  if (const auto array = parse_array(file)) {
    for (const std::string& name : array_labels(file, *array)) add(name, 0);
  } else {
    prepare_text(file);
    Splitter splitter(file.bytes.data(), 1, "");
    for (Row row; splitter.next_row(row);) add(row[0], row.line);
  }
  require(std::ssize(names) == count, file.name, ": there are ", names.size(), " names for ", count,
          ' ', kind, "s; give one a line, with no header");
  return names;
}

}  // namespace detail

/// Gives `items` the columns of a model with `width` features, called `names` if it has names.
/// When both sides have names, columns are picked by name and the rest are dropped. Otherwise the
/// widths must agree, except that a LIBSVM file is padded with zeros.
inline void match_features(ItemTable& items, Index width,
                           const std::vector<std::string>& names = {}) {
  detail::require(names.empty() || std::ssize(names) == width, "there are ", names.size(),
                  " names for ", width, " features");
  auto* const dense = std::get_if<RowMatrix<double>>(&items.values);
  auto* const sparse = std::get_if<SparseRows<double>>(&items.values);
  if (!names.empty() && !items.features.empty() && items.features != names) {
    detail::require(dense != nullptr, items.source, ": only dense numbers can be picked by name");
    *dense = (*dense)(Eigen::indexing::all, detail::find_features(items, names)).eval();
    items.features = names;
  }
  if (sparse && items.open_width && items.cols() < width) {
    sparse->conservativeResize(sparse->rows(), width);
  }
  detail::require(items.cols() == width, items.source, ": the items have ", items.cols(),
                  " features, but the model has ", width,
                  items.open_width ? "; LIBSVM index j is column j, counted from 0" : "");
}

/// Reads one name a line for `width` features, for items in a format that has no header.
inline std::vector<std::string> read_feature_names(const std::filesystem::path& path, Index width) {
  return detail::parse_names(detail::read_file(path), width, "feature");
}

/// Names the items from a file of one id a line, for formats that have no column for ids.
inline void read_ids(const std::filesystem::path& path, ItemTable& items) {
  items.ids = detail::parse_names(detail::read_file(path), items.rows(), "item");
  items.id_column = ids_from_file;
}

}  // namespace sca::io
