#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <span>
#include <utility>
#include <vector>

#include "sca/relational/detail/scoring/dense.hpp"

namespace sca::relational::detail {

/// A cell of relation `r`, with one mode to be filled in.
struct Question {
  int r = 0, mode = 0;
  std::array<std::int32_t, Schema::max_arity> cell{};

  Question(int relation, int open, std::span<const std::int32_t> given) : r(relation), mode(open) {
    std::ranges::copy(given, cell.begin());
    cell[mode] = unseen;
  }
  Question(int relation, int open, const Cells& cells, Index e)
      : Question(relation, open, std::span(cells[e], cells.arity)) {}

  friend auto operator<=>(const Question&, const Question&) = default;
};

/// Finds the entities that would complete a question to one of some cells.
class KnownCells {
 public:
  /// `known` has each relation's cells, with no unseen id.
  explicit KnownCells(const std::vector<Cells>& known) : turned_(known.size()) {
    for (std::size_t r = 0; r < known.size(); ++r) {
      for (int mode = 0; mode < known[r].arity; ++mode) {
        Cells turned = known[r];
        for (Index e = 0; e < turned.size(); ++e) {
          put_last(&turned.positions[e * turned.arity], turned.arity, mode);
        }
        turned_[r].push_back(merged(std::move(turned)));
      }
    }
  }

  /// Calls visit(entity, value, weight) on each answer, in order.
  void for_each_answer(Question question,
                       const std::invocable<std::int32_t, float, float> auto& visit) const {
    const Cells& cells = turned_[question.r][question.mode];
    const int last = cells.arity - 1;
    put_last(question.cell.data(), cells.arity, question.mode);
    for (auto [e, end] = find_cells(cells, question.cell.data(), last); e < end; ++e) {
      visit(cells[e][last], cells.values[e], cells.weights[e]);
    }
  }

 private:
  static void put_last(std::int32_t* cell, int arity, int mode) {
    std::rotate(cell + mode, cell + mode + 1, cell + arity);
  }

  std::vector<std::vector<Cells>> turned_;  ///< By relation and mode, with that mode last.
};

}  // namespace sca::relational::detail
