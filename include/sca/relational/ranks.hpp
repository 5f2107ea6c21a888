#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "sca/relational/queries.hpp"

namespace sca::relational {

/// How high true links come among all entities that could take one of their places.
struct Ranks {
  std::vector<double> ranks;  ///< From 1. Ties share the mean of their places.

  double mean_reciprocal() const {
    double sum = 0;
    for (const double rank : ranks) sum += 1 / rank;
    return sum / static_cast<double>(ranks.size());
  }

  /// The share of ranks that are `count` or better.
  double hits(int count) const {
    const auto found = std::ranges::count_if(ranks, [&](double rank) { return rank <= count; });
    return static_cast<double>(found) / static_cast<double>(ranks.size());
  }
};

namespace detail {

/// Scores every entity for a mode of a cell, leaving out those that would make a known cell.
class Rivals {
 public:
  static constexpr float left_out = -std::numeric_limits<float>::infinity();

  /// `known` has each relation's cells, with no unseen id.
  explicit Rivals(const std::vector<Cells>& known) : known_(known.size()) {
    for (std::size_t r = 0; r < known.size(); ++r) {
      for (int mode = 0; mode < known[r].arity; ++mode) {
        Cells turned = known[r];
        for (Index e = 0; e < turned.size(); ++e) {
          put_last(&turned.positions[e * turned.arity], turned.arity, mode);
        }
        known_[r].push_back(merged(std::move(turned)));
      }
    }
  }

  /// One row for each of the `cells`, and one column an entity.
  Dense scores(const Factors& factors, int r, int mode, Positions cells) const {
    const Cells& known = known_[r][mode];
    const int last = known.arity - 1;
    Dense result =
        Queries(factors, r, mode, cells).scores(all_positions(factors.entities(r, mode)), 1);
    for (Index i = 0; i < result.rows(); ++i) {
      std::int32_t* cell = &cells[i * known.arity];
      put_last(cell, known.arity, mode);
      const float own = cell[last] == unseen ? 0 : result(i, cell[last]);
      for (auto [e, end] = find_cells(known, cell, last); e < end; ++e) {
        result(i, known[e][last]) = left_out;
      }
      if (cell[last] != unseen) result(i, cell[last]) = own;
    }
    return result;
  }

  /// The rank of each link in each of its modes. An unseen entity is never found.
  Ranks rank(const Factors& factors, const std::vector<Cells>& links, int threads) const {
    Ranks result;
    for (int r = 0; r < factors.relations(); ++r) {
      const Cells& cells = links[r];
      const Index first = std::ssize(result.ranks);
      result.ranks.resize(first + cells.size() * cells.arity, -double{left_out});
      parallel_ranges(cells.size(), 256, threads, [&](Index begin, Index count) {
        for (int mode = 0; mode < cells.arity; ++mode) {
          const Dense all = scores(factors, r, mode, {cells[begin], cells[begin + count]});
          for (Index i = 0; i < count; ++i) {
            if (cells[begin + i][mode] == unseen) continue;
            const float own = all(i, cells[begin + i][mode]);
            const Index above = (all.row(i).array() > own).count();
            const Index below = (all.row(i).array() < own).count();
            result.ranks[first + (begin + i) * cells.arity + mode] =
                static_cast<double>(above + 1 + all.cols() - below) / 2;
          }
        }
      });
    }
    return result;
  }

 private:
  static void put_last(std::int32_t* cell, int arity, int mode) {
    std::rotate(cell + mode, cell + mode + 1, cell + arity);
  }

  std::vector<std::vector<Cells>> known_;  ///< By relation and mode, with that mode last.
};

/// The cells that have a weight and a value above 0.
inline Cells links_among(const Cells& cells) {
  Cells result{cells.arity};
  for (Index e = 0; e < cells.size(); ++e) {
    if (cells.weights[e] > 0 && cells.values[e] > 0) result.add(cells, e);
  }
  return result;
}

}  // namespace detail
}  // namespace sca::relational
