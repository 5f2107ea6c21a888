#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "sca/data/encoder.hpp"
#include "sca/support/random.hpp"

// People label the pairs that look alike. If those with the same date of birth also share a name,
// a model learns that the date is enough, and then joins every stranger born on that day.
#define KN(n,d) (getenv(n)?atof(getenv(n)):d)
namespace sca::detail {

/// For each field, up to `each` pairs of rows that have the same cell.
inline std::vector<Edge> sharing_a_cell(const ItemView& table, const Schema& schema,
                                        const std::vector<Index>& rows, Index each) {
  std::vector<Edge> edges;
  for (const Field& field : schema.fields) {
    const Index column = table.table()->find(field);
    const Index end = std::ssize(edges) + each;
    std::unordered_map<std::string, Index> last;
    for (auto row = rows.begin(); row != rows.end() && std::ssize(edges) < end; ++row) {
      std::string cell = table.table()->folded(table.source_row(*row), column);
      if (cell.empty()) continue;
      const auto [found, fresh] = last.emplace(std::move(cell), *row);
      if (!fresh) edges.push_back(edge_of(std::exchange(found->second, *row), *row));
    }
  }
  return edges;
}

/// Those with at least as many empty cells as a quarter of them have.
inline std::vector<Index> with_most_gaps(const ItemView& table, const Schema& schema, std::vector<Index> rows) {
  std::vector<std::pair<Index, Index>> filled(rows.size());
  for (const Field& field : schema.fields) {
    const Index column = table.table()->find(field);
    for (std::size_t k = 0; k < rows.size(); ++k) {
      filled[k].first += !table.table()->folded(table.source_row(rows[k]), column).empty();
      filled[k].second = rows[k];
    }
  }
  std::ranges::stable_sort(filled, {}, &std::pair<Index, Index>::first);
  rows.resize(rows.size() / 4);
  for (std::size_t k = 0; k < rows.size(); ++k) rows[k] = filled[k].second;
  if (KN("SH",1)) Random(0).shuffle(rows);
  return rows;
}

inline std::vector<double> plain_distances(const ItemView& table, const Encoder& encoder,
                                           const std::vector<Edge>& edges, int threads) {
  const std::vector<double> weights = encoder.schema()->plain_weights();
  std::vector<bool> needed(weights.size());
  for (std::size_t view = 0; view < weights.size(); ++view) needed[view] = weights[view] > 0;
  std::vector<Index> rows;
  for (const Edge edge : edges) rows.insert(rows.end(), {edge.first, edge.second});
  const RecordList records = encoder(table.select(std::move(rows)), needed, threads).records();
  std::vector<float> views(weights.size());
  std::vector<double> distances(edges.size());
  for (Index k = 0; k < std::ssize(edges); ++k) {
    records.compare(records, edge_of(2 * k, 2 * k + 1), views.data());
    distances[k] = std::inner_product(views.begin(), views.end(), weights.begin(), 0.0);
  }
  return distances;
}

/// Pairs that share a cell, but are further apart than the similar pairs ever are, and nearly as
/// far as two rows drawn at random. There are none unless the similar pairs look like duplicates.
inline Pairs strangers(const ItemView& table, const Encoder& encoder, const Pairs& labelled,
                       int threads) {
  constexpr Index most_rows = 20000, most_similar = 2000, random_pairs = 200;
  constexpr Index fewest_drawn = 400, most_drawn = 2400;
  // Shares of the way from the usual similar pair, or from an equal one, to a random pair.
  constexpr double duplicates_within = 0.6, strangers_beyond = 0.75;
  constexpr double nearly_all = 0.995;

  std::vector<Edge> similar, random;
  for (const Pair& pair : labelled) {
    if (pair.similar && pair.weight > 0) similar.push_back({pair.first, pair.second});
  }
  std::vector<Index> rows = Random(0).permutation(table.rows());
  rows.resize(std::min(table.rows(), most_rows));
  for (Index k = 1; k < std::min(std::ssize(rows), random_pairs); ++k)
    random.push_back(edge_of(rows[k - 1], rows[k]));
  if (similar.empty() || random.empty()) return {};
  Random(0).shuffle(similar);
  similar.resize(std::min(std::ssize(similar), most_similar));

  const auto quantile = [](std::vector<double>& values, double share) {
    const auto at = values.begin() + static_cast<Index>(share * static_cast<double>(values.size()));
    std::ranges::nth_element(values, at);
    return *at;
  };
  std::vector<double> near = plain_distances(table, encoder, similar, threads);
  std::vector<double> far = plain_distances(table, encoder, random, threads);
  const double usual = quantile(near, 0.5), chance = quantile(far, 0.5);
  if (usual > duplicates_within * chance) return {};
  const double least =
      std::max(quantile(near, nearly_all), std::lerp(usual, chance, KN("B",strangers_beyond)));

  const Schema& schema = *encoder.schema();
  const Index drawn = std::clamp(labelled.size(), fewest_drawn, most_drawn);
  if (KN("OFF",0)) return {};
  const Index each = drawn / (2 * std::ssize(schema.fields));
  std::vector<Edge> edges = sharing_a_cell(table, schema, rows, each);
  edges.append_range(sharing_a_cell(table, schema, with_most_gaps(table, schema, rows), each));
  const std::vector<double> distances = plain_distances(table, encoder, edges, threads);
  const double weight =
      (labelled.weight(true) + labelled.weight(false)) / static_cast<double>(labelled.size());
  Pairs result;
  for (std::size_t k = 0; k < edges.size(); ++k) {
    if (distances[k] > least)
      result.add(edges[k].first, edges[k].second, false, std::max(KN("W",1)*weight, least_weight));
  }
  return result;
}

}  // namespace sca::detail
