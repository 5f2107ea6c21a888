#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "sca/io/features.hpp"
#include "sca/io/items.hpp"

// Makes one table of items from two files.
namespace sca::io {
namespace detail {

/// Turns a matrix into fields, if it is one.
inline sca::Table& as_fields(ItemTable& items) {
  if (const auto* const matrix = std::get_if<RowMatrix<double>>(&items.values)) {
    sca::Table fields;
    for (Index k = 0; k < matrix->cols(); ++k) {
      std::vector<double> numbers(matrix->rows());
      for (Index row = 0; row < matrix->rows(); ++row) numbers[row] = (*matrix)(row, k);
      fields.add(items.features.empty() ? joined("feature ", k) : items.features[k],
                 std::move(numbers));
    }
    items.features = names_of(fields);
    items.values = std::move(fields);
  }
  require(std::holds_alternative<sca::Table>(items.values), items.source,
          ": a sparse matrix cannot be part of a table; give it as a dense one");
  return std::get<sca::Table>(items.values);
}

inline void append_values(ItemTable& items, ItemTable& more) {
  const auto* const sparse = std::get_if<SparseRows<double>>(&items.values);
  if (std::holds_alternative<sca::Table>(items.values) ||
      std::holds_alternative<sca::Table>(more.values)) {
    try {
      return as_fields(items).append(as_fields(more));
    } catch (const Error& error) {
      fail(more.source, " must have the columns of ", items.source, ", but ", error.what());
    }
  }
  require(items.values.index() == more.values.index(), items.source, " and ", more.source,
          " must both be dense, or both sparse");
  if (items.open_width && items.cols() < more.cols()) match_features(items, more.cols());
  match_features(more, items.cols(), items.features);
  const auto stack = [&]<class Values>(const Values& top) {
    Values both(items.rows() + more.rows(), top.cols());
    both.middleRows(0, top.rows()) = top;
    both.middleRows(top.rows(), more.rows()) = std::get<Values>(more.values);
    items.values = std::move(both);
  };
  sparse ? stack(*sparse) : stack(std::get<RowMatrix<double>>(items.values));
}

}  // namespace detail

/// The rows of `items` and then those of `queries`, which must have their columns too. A file of
/// pairs can then name both. If an id is in both, the first of each pair is from `items`.
inline ItemTable join(ItemTable items, ItemTable queries) {
  detail::require(items.parts.empty() && queries.parts.empty(), "only two tables can be joined");
  std::vector<ItemTable> parts;
  std::vector<std::string> ids;
  for (const ItemTable* part : {&items, &queries}) {
    parts.push_back({RowMatrix<double>(part->rows(), 0), {}, part->ids, {}, part->source});
    for (Index row = 0; row < part->rows(); ++row) ids.push_back(part->id(row));
  }
  if (!items.labels.empty() || !queries.labels.empty()) {
    items.labels.resize(items.rows());
    items.labels.append_range(queries.labels);
    items.labels.resize(ids.size());
  }
  detail::append_values(items, queries);
  items.ids = std::move(ids);
  items.parts = std::move(parts);
  items.source += " or " + queries.source;
  return items;
}

/// Adds a field to `items` from a file with a row of numbers for each, such as their embeddings.
inline void add_vectors(ItemTable& items, const std::string& name,
                        const std::filesystem::path& path) {
  const ItemTable vectors = read_items(path, {.id_column = std::string(ids_from_zero)});
  detail::require(!std::holds_alternative<Table>(vectors.values), vectors.source,
                  ": vectors must be numbers, with no gaps");
  detail::require(vectors.rows() == items.rows(), vectors.source, ": there are ", vectors.rows(),
                  " vectors, but ", items.source, " has ", items.rows(), " rows");
  detail::as_fields(items).add(name, vectors.view());
  items.features.push_back(name);
}

}  // namespace sca::io
