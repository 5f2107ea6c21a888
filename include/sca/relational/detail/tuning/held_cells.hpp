#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "sca/relational/detail/objective/objective.hpp"
#include "sca/relational/detail/scoring/rivals.hpp"
#include "sca/support/random.hpp"

namespace sca::relational::detail {

/// Cells set aside to make choices on, and what is left to train on.
class HeldCells {
 public:
  /// A tenth of the observed `cells`, up to a number that is enough to choose by. Too few to tell
  /// ridges apart give none at all. `cells` are merged.
  static std::vector<Cells> draw(const Factors& shape, const std::vector<Cells>& cells,
                                 bool softmax, Random& random) {
    double total = 0;
    for (const Cells& some : cells) {
      total += static_cast<double>(some.size() - std::ranges::count(some.weights, 0.0F));
    }
    const double share = total < fewest_cells
                             ? 0
                             : std::min(usual_share, (softmax ? most_ranked : most_scored) / total);
    std::vector<Cells> held;
    for (int r = 0; r < shape.relations(); ++r) {
      const Cells& some = cells[r];
      const bool pairs = symmetric(shape.relation(r), some);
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

  /// `cells` and `held` are merged. `shape` gives the relations and their sizes.
  HeldCells(const Factors& shape, const std::vector<Cells>& cells, std::vector<Cells> held,
            bool softmax, Random& random)
      : held_(std::move(held)) {
    std::vector<Cells> known;
    for (int r = 0; r < shape.relations(); ++r) {
      if (softmax) {
        held_[r] = links_among(held_[r]);
      } else if (shape.relation(r).unlisted == Unlisted::zero) {
        add_zeros(shape, r, cells[r], random);
      }
      Cells rest = cells[r];
      for (Index e = 0; e < held_[r].size(); ++e) {
        const auto [at, end] = find_cells(cells[r], held_[r][e], rest.arity);
        at < end ? void(rest.weights[at] = 0) : rest.add(held_[r][e], 0, 0);
        weight_ += shape.relation(r).weight * held_[r].weights[e];
      }
      training_.push_back(merged(std::move(rest)));
      if (!softmax) continue;
      known.push_back(links_among(cells[r]));
      for (Index e = 0; e < held_[r].size(); ++e) known.back().add(held_[r], e);
    }
    if (softmax) rivals_.emplace(known);
  }

  bool empty() const { return weight_ == 0; }
  const std::vector<Cells>& training() const { return training_; }

  double loss(const Factors& factors, int threads) const {
    if (rivals_) return 1 - rivals_->rank(factors, held_, threads).mean_reciprocal();
    double sum = 0;
    for (int r = 0; r < factors.relations(); ++r) sum += listed_loss(factors, r, held_[r], nullptr);
    return sum / weight_;
  }

 private:
  static constexpr double usual_share = 0.1, fewest_cells = 100;
  /// Enough to choose by. Ranking a link scores every entity, so fewer links are held.
  static constexpr double most_scored = 1e5, most_ranked = 2e3;

  /// Where the mirror image of cell e is among the sorted cells of a matrix, or -1.
  static Index mirror_of(const Cells& cells, Index e) {
    const std::int32_t mirror[] = {cells[e][1], cells[e][0]};
    const auto [at, end] = find_cells(cells, mirror, 2);
    return at < end ? at : -1;
  }

  /// Whether each observed cell is also observed the other way, with the same value. A held cell's
  /// mirror image would then give it away, so the two are held together.
  static bool symmetric(const Relation& relation, const Cells& cells) {
    if (relation.arity() != 2 || relation.types[0] != relation.types[1]) return false;
    for (Index e = 0; e < cells.size(); ++e) {
      if (cells.weights[e] == 0) continue;
      const Index at = mirror_of(cells, e);
      if (at < 0 || cells.weights[at] == 0 || cells.values[at] != cells.values[e]) return false;
    }
    return true;
  }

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
  std::optional<Rivals> rivals_;
  double weight_ = 0;
};

}  // namespace sca::relational::detail
