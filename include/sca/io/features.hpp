#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include "sca/io/detail/text.hpp"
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
    detail::require(dense != nullptr, items.source, ": sparse columns cannot be picked by name");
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
  detail::File file = detail::read_file(path);
  detail::prepare_text(file);
  std::vector<std::string> names;
  std::unordered_set<std::string_view> seen;
  for (detail::Lines lines{file.bytes}; !lines.done();) {
    const std::string_view name = detail::trim(lines.take());
    if (name.empty()) continue;
    detail::require(seen.insert(name).second, detail::Place{file.name, lines.number},
                    "a second feature is named ", detail::Quoted{name}, "; rename one");
    names.emplace_back(name);
  }
  detail::require(std::ssize(names) == width, file.name, ": there are ", names.size(),
                  " names for ", width, " features; give one a line, with no header");
  return names;
}

}  // namespace sca::io
