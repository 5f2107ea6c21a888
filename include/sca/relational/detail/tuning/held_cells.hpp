#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "sca/relational/detail/objective/objective.hpp"
#include "sca/support/random.hpp"

namespace sca::relational::detail {

/// With fewer cells, a tenth of them is too little to choose by.
inline constexpr Index fewest_to_hold = 100;

/// A tenth of the observed `cells`, up to about the `most` that are needed to choose by. `cells`
/// are merged. A cell's mirror image would give it away, so the two are held together.
inline std::vector<Cells> draw_held(const std::vector<Relation>& relations,
                                    const std::vector<Cells>& cells, double most, Random& random) {
  Index total = 0;
  for (const Cells& some : cells) total += count_observed(some);
  const double share =
      total < fewest_to_hold ? 0 : std::min(0.1, most / static_cast<double>(total));
  std::vector<Cells> held;
  for (std::size_t r = 0; r < cells.size(); ++r) {
    const Cells& some = cells[r];
    const bool pairs = symmetric(relations[r], some);
    Cells drawn{some.arity};
    for (Index e = 0; e < some.size(); ++e) {
      if (some.weights[e] == 0 || (pairs && some[e][0] > some[e][1])) continue;
      if (random.uniform() >= share) continue;
      drawn.add(some, e);
      if (pairs && some[e][0] < some[e][1]) drawn.add(some, mirror_of(some, e));
    }
    held.push_back(merged(std::move(drawn)));
  }
  return held;
}

inline std::vector<Cells> validation_cells(const Data& validation, const Schema& schema) {
  std::vector<Cells> held = aligned(validation, schema);
  for (Cells& cells : held) cells = merged(observed(cells));
  return held;
}

/// Cells set aside to judge a loss on, and what is left to train on.
class HeldCells {
 public:
  /// `cells` and `held` are merged. `shape` gives the relations and their sizes.
  HeldCells(const Factors& shape, const std::vector<Cells>& cells, std::vector<Cells> held,
            Random& random)
      : held_(std::move(held)) {
    for (int r = 0; r < shape.relations(); ++r) {
      if (shape.relation(r).unlisted == Unlisted::zero) add_zeros(shape, r, cells[r], random);
      Cells rest = cells[r];
      for (Index e = 0; e < held_[r].size(); ++e) {
        const auto [at, end] = find_cells(cells[r], held_[r][e], rest.arity);
        at < end ? void(rest.weights[at] = 0) : rest.add(held_[r][e], 0, 0);
        weight_ += shape.relation(r).weight * held_[r].weights[e];
      }
      training_.push_back(merged(std::move(rest)));
    }
  }

  bool empty() const { return weight_ == 0; }
  const std::vector<Cells>& training() const { return training_; }

  double loss(const Factors& factors) const {
    double sum = 0;
    for (int r = 0; r < factors.relations(); ++r) sum += listed_loss(factors, r, held_[r], nullptr);
    return sum / weight_;
  }

 private:
  /// Links alone would favour a model that says yes to everything. So unless the held cells have
  /// zeros of their own, they get the same share of the unlisted ones, or a weighted sample of it.
  void add_zeros(const Factors& shape, int r, const Cells& listed, Random& random) {
    constexpr double most_for_each_link = 10;
    Cells& held = held_[r];
    const auto links = static_cast<double>(held.size());
    const auto observed = listed.size() - std::ranges::count(listed.weights, 0.0F);
    const bool lists_zeros = std::ranges::count(listed.values, 0.0F) > listed.size() - observed;
    // Held zeros that did not come from the listed cells were chosen to stand for the unlisted.
    if (links == 0 || (!lists_zeros && std::ranges::count(held.values, 0.0F) > 0)) return;
    const double wanted = all_cells(shape, r) * links / std::max<double>(observed, links);
    const int ways = symmetric(shape.relation(r), listed) ? 2 : 1;
    const auto draws = static_cast<Index>(std::min(wanted, most_for_each_link * links));
    Cells zeros = held;
    Positions cell(listed.arity);
    for (Index k = 0; k < draws; k += ways) {
      for (int m = 0; m < listed.arity; ++m) cell[m] = random.below(shape.entities(r, m));
      for (int way = 0; way < ways; ++way, std::swap(cell[0], cell[1])) {
        if (contains(listed, cell.data()) || contains(held, cell.data())) continue;
        zeros.add(cell.data(), 0, static_cast<float>(wanted / static_cast<double>(draws)));
      }
    }
    held = merged(std::move(zeros));
  }

  std::vector<Cells> held_, training_;
  double weight_ = 0;
};

}  // namespace sca::relational::detail
