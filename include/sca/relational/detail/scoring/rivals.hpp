#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "sca/relational/detail/scoring/open_cells.hpp"
#include "sca/relational/ranks.hpp"

namespace sca::relational::detail {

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
        OpenCells(factors, r, mode, cells).scores(all_positions(factors.entities(r, mode)), 1);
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

}  // namespace sca::relational::detail
