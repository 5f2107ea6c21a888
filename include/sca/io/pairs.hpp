#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sca/data/graded_pairs.hpp"
#include "sca/data/pairs.hpp"
#include "sca/io/detail/columns/item_records.hpp"

namespace sca::io {

/// The roles for `columns` are first, second, label and weight.
using PairOptions = TableOptions;

/// The ratings of the least and of the most alike pairs.
struct Scale {
  double least_alike = 0;
  double most_alike = 1;
};

namespace detail {

inline constexpr std::size_t label_role = 2, weight_role = 3;

inline Shape pair_shape(bool ids_only = false) {
  const Role label{"label", Role::value,
                   "similar match ismatch isduplicate duplicate issame same gold verdict decision "
                   "rating similarity score probability matchprobability class"};
  return {{{"first"}, {"second"}, label, {"weight", Role::trailing, "weights"}},
          "query item",
          1,
          ids_only};
}

inline void require_labels(const Records& records) {
  require(records.has(label_role), records.name(), ": there is no label column; name it with ",
          records.option_for(label_role, "COLUMN"), ", or if all the pairs are similar, use ",
          records.advice("reader", "links"));
}

/// Labels under a name such as "distance" mean the opposite, unless the options name them.
inline void refuse_distances(const Records& records, const PairOptions& options) {
  const auto labels = records.column(label_role);
  if (!labels || !labels->is_named(is_distance_name) || !options.columns.empty()) return;
  fail(records.name(), ": ", labels->description(),
       " seems to be higher for pairs that are less alike; use ",
       records.advice("reader", "graded_pairs"),
       " with the greater end of the scale first, or if higher means more alike, give ",
       records.option_for(label_role, labels->handle()));
}

inline std::vector<Edge> parse_edges(File file, ItemIds ids, const PairOptions& options) {
  ItemRecords<2> records(std::move(file), options, pair_shape(true), ids);
  std::vector<Edge> edges;
  records.for_each(
      [&](const auto& rows) { edges.push_back(sca::detail::edge_of(rows[0], rows[1])); });
  return edges;
}

inline std::vector<Edge> parse_links(File file, ItemIds ids, const PairOptions& options) {
  ItemRecords<2> records(std::move(file), options, pair_shape(), ids);
  refuse_distances(records, options);
  // One word throughout, such as "cites", names the kind of link, and Gephi leaves labels empty.
  const auto labels = records.column(label_role);
  const bool one_word =
      labels && labels->distinct() == 1 && (labels->name().empty() || labels->is_empty());
  std::vector<Edge> links;
  std::optional<double> low, high;
  records.for_each([&](const auto& rows) {
    for (const std::size_t role : {label_role, weight_role}) {
      const std::string_view cell = records[role];
      if (!records.has(role) || (role == weight_role && is_missing(cell))) continue;
      std::optional<double> value = to_decimal(cell);
      if (!value) value = to_verdict(cell);
      if (records.is_matrix() && (value == 0 || rows[0] == rows[1])) return;
      if (!value && !one_word) {
        records.refuse(role, Quoted{cell},
                       " is not known to mean similar; if every row is a link, give ",
                       records.option_for(role, "none"));
      } else if (value && *value <= 0) {
        records.refuse(role, Quoted{cell},
                       " marks this pair as no link, but every link is taken to be similar; use ",
                       records.advice("reader", "pairs"), ", or remove such rows");
      } else if (value && role == label_role) {
        low = std::min(*value, low.value_or(*value));
        high = std::max(*value, high.value_or(*value));
      }
    }
    links.push_back(sca::detail::edge_of(rows[0], rows[1]));
  });
  if (low != high) {
    warn(options.messages, records.name(),
         ": every pair is taken as a link, though its numbers run from ", *low, " to ", *high,
         "; if those are ratings, use ", records.advice("reader", "graded_pairs"));
  }
  return links;
}

inline Pairs parse_pairs(File file, ItemIds ids, const PairOptions& options) {
  ItemRecords<2> records(std::move(file), options, pair_shape(), ids);
  require_labels(records);
  refuse_distances(records, options);
  Pairs result;
  std::optional<double> no;
  Index open = 0;
  records.for_each([&](const auto& rows) {
    const std::string_view cell = records[label_role];
    if (cell.empty() || cell == "?") {
      ++open;
      return result.add(rows[0], rows[1], false, 0);
    }
    const double weight = records.weight(weight_role);
    const bool readable = is_number(cell) || to_verdict(cell);
    const double label = readable ? records.number(label_role).value_or(1) : 2;
    if (label > 1 || (label < 0 && label != -1)) {
      return records.refuse(
          label_role, "expected 1/0, 1/-1, yes/no or a probability, but found ", Quoted{cell},
          is_number(cell) ? joined("; for ratings, use ", records.advice("reader", "graded_pairs"))
                          : "",
          ids.find(cell)
              ? joined("; for three items a row, use ", records.advice("reader", "triplets"))
              : "");
    }
    if (label <= 0 && is_number(cell) && std::exchange(no, label).value_or(label) != label) {
      records.refuse(
          label_role,
          "the labels hold both 0 and -1, so one may mean unknown; use just one of them");
    }
    if (records.is_matrix() && rows[0] == rows[1]) return;
    if (label <= 0 || label == 1) return result.add(rows[0], rows[1], label == 1, weight);
    for (const bool similar : {true, false}) {
      const double share = weight * (similar ? label : 1 - label);
      if (share >= sca::detail::least_weight) result.add(rows[0], rows[1], similar, share);
    }
  });
  require(open == 0 || open < result.size(), records.name(),
          ": no pair has a label yet; fill in 1 for similar and 0 for dissimilar");
  if (open > 0) {
    warn(options.messages, records.name(), ": ", open,
         " of the pairs have no label, so they do not count");
  }
  return result;
}

inline GradedPairs parse_graded_pairs(File file, ItemIds ids, Scale scale,
                                      const PairOptions& options) {
  GradedPairs pairs(scale.least_alike, scale.most_alike);
  ItemRecords<2> records(std::move(file), options, pair_shape(), ids);
  require_labels(records);
  if (scale.least_alike < scale.most_alike) refuse_distances(records, options);
  const auto [low, high] = std::minmax(scale.least_alike, scale.most_alike);
  records.for_each([&](const auto& rows) {
    if (records.is_matrix() && rows[0] == rows[1]) return;
    const double rating = records.number(label_role).value_or(low);
    if (rating >= low && rating <= high)
      return pairs.add(rows[0], rows[1], rating, records.weight(weight_role));
    records.refuse(label_role, Quoted{records[label_role]}, " is outside the scale from ",
                   scale.least_alike, " to ", scale.most_alike);
  });
  return pairs;
}

}  // namespace detail

/// Reads rows of first item, second item, label and an optional weight. A label between 0 and 1
/// gives a similar and a dissimilar pair, which share the weight. A pair with no label has none.
inline Pairs read_pairs(const std::filesystem::path& path, ItemIds items,
                        const PairOptions& options = {}) {
  return detail::parse_pairs(detail::read_file(path), std::move(items), options);
}

/// The same rows, with a rating on `scale` as the label.
inline GradedPairs read_graded_pairs(const std::filesystem::path& path, ItemIds items, Scale scale,
                                     const PairOptions& options = {}) {
  return detail::parse_graded_pairs(detail::read_file(path), std::move(items), scale, options);
}

/// Reads the two items of each row, and ignores any other column, labels included.
inline std::vector<Edge> read_edges(const std::filesystem::path& path, ItemIds items,
                                    const PairOptions& options = {}) {
  return detail::parse_edges(detail::read_file(path), std::move(items), options);
}

/// Like read_edges, but refuses a row whose label or weight does not mean similar.
inline std::vector<Edge> read_links(const std::filesystem::path& path, ItemIds items,
                                    const PairOptions& options = {}) {
  return detail::parse_links(detail::read_file(path), std::move(items), options);
}

}  // namespace sca::io
