#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "sca/data/pairs.hpp"
#include "sca/io/detail/array_formats.hpp"
#include "sca/io/detail/matrix_market.hpp"
#include "sca/io/detail/pair_columns.hpp"
#include "sca/io/item_table.hpp"

namespace sca::io {

struct PairOptions {
  std::optional<bool> header{};  ///< Whether the first row names the columns. Unset: find out.
};

namespace detail {

inline Table pair_table(File& file, const Ids& ids, const PairOptions& options) {
  require(!parse_array(file), file.name,
          ": pairs must be a text table; save them with numpy.savetxt");
  prepare_text(file);
  require(!is_matrix_market(file), file.name,
          ": pairs must be a text table, not Matrix Market; list one pair per row");
  Table table(file);
  require(table.width() >= 2, table.place(table.top()),
          "a pair needs two columns, separated by a comma, semicolon, tab or space");
  table.set_header(options.header ? *options.header : has_pair_header(table, ids));
  return table;
}

inline Edge edge_in(const Row& row, const Table& table, const PairColumns& columns,
                    const Ids& ids) {
  if (!columns.first || !columns.second) {
    fail(table.place(row), "a column is missing; a pair needs a first and a second item");
  }
  return {ids.at(table.place(row, *columns.first), row[*columns.first]),
          ids.at(table.place(row, *columns.second), row[*columns.second])};
}

inline std::vector<Edge> parse_edges(File file, const ItemTable& items,
                                     const PairOptions& options) {
  const Ids ids(items);
  const Table table = pair_table(file, ids, options);
  const PairColumns columns(table);
  std::vector<Edge> edges;
  table.for_each([&](const Row& row) { edges.push_back(edge_in(row, table, columns, ids)); });
  return edges;
}

inline std::vector<Edge> parse_links(File file, const ItemTable& items,
                                     const PairOptions& options) {
  const Ids ids(items);
  const Table table = pair_table(file, ids, options);
  const PairColumns columns(table);
  std::vector<Edge> links;
  table.for_each([&](const Row& row) {
    links.push_back(edge_in(row, table, columns, ids));
    for (const auto& column : {columns.label, columns.weight}) {
      if (!column || to_similar(row[*column]).value_or(true)) continue;
      fail(table.place(row, *column), Quoted{row[*column]}, " marks this pair as no link, but ",
           "every link is taken to be similar; read the file as pairs, or remove such rows");
    }
  });
  return links;
}

inline Pairs parse_pairs(File file, const ItemTable& items, const PairOptions& options) {
  const Ids ids(items);
  const Table table = pair_table(file, ids, options);
  const PairColumns columns(table);
  if (!columns.label) {
    fail(table.place(table.top()), "there is no label column; add one, or read the file as links");
  }

  Pairs pairs;
  Decimals decimals(table.separator());
  std::optional<double> negative;
  table.for_each([&](const Row& row) {
    if (pairs.empty()) columns.refuse_spare_numbers(row);
    const Edge edge = edge_in(row, table, columns, ids);

    const std::string_view label = row[*columns.label];
    const Place place = table.place(row, *columns.label);
    const auto similar = to_similar(label);
    if (!similar) {
      fail(place, "expected 1/0, 1/-1, true/false, yes/no or similar/dissimilar, but found ",
           Quoted{label});
    }
    if (const auto number = to_decimal(label); number && !*similar) {
      require(negative.value_or(*number) == *number, place,
              "the labels hold both 0 and -1, so one may mean unknown; use just one of them");
      negative = number;
    }

    double weight = 1;
    if (columns.weight) {
      const Place weight_place = table.place(row, *columns.weight);
      weight = decimals.read(row[*columns.weight], weight_place).value_or(-1);
      require(weight == 0 || (weight >= 1e-30 && weight <= 1e30), weight_place,
              "expected a weight of 0 or from 1e-30 to 1e30, but found ",
              Quoted{row[*columns.weight]});
    }
    pairs.add(edge.first, edge.second, *similar, weight);
  });
  decimals.finish();
  return pairs;
}

}  // namespace detail

/// Reads a table of first item, second item, label and an optional weight.
inline Pairs read_pairs(const std::filesystem::path& path, const ItemTable& items,
                        const PairOptions& options = {}) {
  return detail::parse_pairs(detail::read_file(path), items, options);
}

/// Reads the two items of each row, and ignores any other column, labels included.
inline std::vector<Edge> read_edges(const std::filesystem::path& path, const ItemTable& items,
                                    const PairOptions& options = {}) {
  return detail::parse_edges(detail::read_file(path), items, options);
}

/// Like read_edges, but refuses a row that is labelled dissimilar or has a weight of 0.
inline std::vector<Edge> read_links(const std::filesystem::path& path, const ItemTable& items,
                                    const PairOptions& options = {}) {
  return detail::parse_links(detail::read_file(path), items, options);
}

}  // namespace sca::io
