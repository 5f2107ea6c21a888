#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

#include "sca/relational/detail/graph/best_rows.hpp"
#include "sca/relational/detail/graph/listed.hpp"
#include "sca/relational/detail/graph/predicted.hpp"

namespace sca::relational::detail {

/// A query in numbers. Each variable and each constant has a slot.
struct JoinPlan {
  std::vector<std::int32_t> slots;  ///< A constant's term, or any_term.
  std::vector<std::array<int, 3>> patterns;
  std::vector<int> selected;

  struct Comparison {
    int left, right;
    bool equal;
  };
  std::vector<Comparison> filters;
};

/// Branch and bound: match one pattern at a time, the most probable triple first. A further triple
/// can only lower the product, so a branch ends once it cannot get among the best rows.
class JoinSearch {
 public:
  JoinSearch(JoinPlan plan, const ListedTriples& listed, BestRows& best, std::int64_t max_steps)
      : plan_(std::move(plan)), listed_(listed), best_(best), max_steps_(max_steps) {}

  /// Known answers need no model, and often fill the limit.
  void find_known() {
    floor_ = 1;
    extend(0, 1);
  }

  /// Follows find_known. `predicted` may be null.
  void find_uncertain(const PredictedTriples* predicted, double floor) {
    predicted_ = predicted;
    floor_ = floor;
    extend(0, 1);
  }

 private:
  static constexpr std::int64_t steps_a_look_up = 10;

  struct Branch {
    double probability;
    Triple triple;
    bool predicted;

    /// A total order, so that ties fall alike in every standard library.
    bool operator<(const Branch& other) const {
      return std::tie(probability, other.triple, other.predicted) <
             std::tie(other.probability, triple, predicted);
    }
  };

  /// The first `done` patterns are matched, with this probability.
  void extend(std::size_t done, double probability) {
    const BestRows::Row row = selected();
    const auto worthwhile = [&](double bound) {
      return bound >= floor_ && bound > best_.bar() && bound > best_.bar(row);
    };
    if (!worthwhile(probability) || !passes_filters()) return;
    if (done == plan_.patterns.size()) {
      spend(steps_a_look_up);
      if (probability < 1 || floor_ == 1) best_.add(row, probability);
      return;
    }

    const std::size_t next = cheapest(done);
    std::swap(plan_.patterns[done], plan_.patterns[next]);
    const std::array<int, 3> pattern = plan_.patterns[done];
    const Triple before = filled(pattern);
    std::vector<Branch> heap = branches(done, probability);
    std::make_heap(heap.begin(), heap.end());
    for (; !heap.empty() && worthwhile(heap.front().probability); heap.pop_back()) {
      std::pop_heap(heap.begin(), heap.end());
      const Branch& branch = heap.back();
      // A listing overrules the model. Few predictions get this far, so it is looked up only now.
      if (branch.predicted && !listed_.find(branch.triple).empty()) continue;
      fill(pattern, branch.triple);
      // A variable that comes twice may have been given two terms.
      if (filled(pattern) == branch.triple) extend(done + 1, branch.probability);
    }
    fill(pattern, before);
    std::swap(plan_.patterns[done], plan_.patterns[next]);
  }

  /// The pattern still to be matched that has the fewest triples to try.
  std::size_t cheapest(std::size_t done) {
    std::pair least{std::numeric_limits<std::int64_t>::max(), done};
    for (std::size_t k = done; k < plan_.patterns.size(); ++k) {
      spend(steps_a_look_up);
      const Triple wanted = filled(plan_.patterns[k]);
      const std::int64_t predictions = predicted_ ? predicted_->count(wanted, loops(k)) : 0;
      least = std::min(least, {predictions + std::ssize(listed_.find(wanted)), k});
    }
    spend(least.first);  // In advance, so that a hopeless pattern is refused at once.
    return least.second;
  }

  std::vector<Branch> branches(std::size_t done, double probability) const {
    std::vector<Triple> used(done);
    for (std::size_t k = 0; k < done; ++k) used[k] = filled(plan_.patterns[k]);
    const double bar = best_.bar();
    std::vector<Branch> result;
    const auto offer = [&](const Fact& fact, bool predicted) {
      const bool paid_for = std::find(used.begin(), used.end(), fact.triple) != used.end();
      const double product = paid_for ? probability : probability * fact.probability;
      if (product >= floor_ && product > bar) result.push_back({product, fact.triple, predicted});
    };
    const Triple wanted = filled(plan_.patterns[done]);
    for (const Fact& fact : listed_.find(wanted)) offer(fact, false);
    if (predicted_) {
      predicted_->for_each(wanted, loops(done), [&](const Fact& fact) { offer(fact, true); });
    }
    return result;
  }

  /// A filter waits until both of its sides have a term.
  bool passes_filters() const {
    return std::ranges::all_of(plan_.filters, [&](const JoinPlan::Comparison& filter) {
      const std::int32_t left = plan_.slots[filter.left], right = plan_.slots[filter.right];
      return left == any_term || right == any_term || (left == right) == filter.equal;
    });
  }

  bool loops(std::size_t k) const { return plan_.patterns[k][0] == plan_.patterns[k][2]; }

  Triple filled(const std::array<int, 3>& pattern) const {
    return {plan_.slots[pattern[0]], plan_.slots[pattern[1]], plan_.slots[pattern[2]]};
  }

  void fill(const std::array<int, 3>& pattern, const Triple& triple) {
    for (int place = 0; place < 3; ++place) plan_.slots[pattern[place]] = triple[place];
  }

  BestRows::Row selected() const {
    BestRows::Row row(plan_.selected.size());
    for (std::size_t k = 0; k < row.size(); ++k) row[k] = plan_.slots[plan_.selected[k]];
    return row;
  }

  void spend(std::int64_t steps) {
    steps_ += steps;
    require(steps_ <= max_steps_, "the query needs more than the limit of ", max_steps_,
            " steps: name a term in place of a variable, lower the LIMIT, raise min-probability "
            "(1 predicts nothing), or raise max-steps");
  }

  JoinPlan plan_;
  const ListedTriples& listed_;
  BestRows& best_;
  std::int64_t max_steps_;
  std::int64_t steps_ = 0;
  const PredictedTriples* predicted_ = nullptr;
  double floor_ = 1;
};

}  // namespace sca::relational::detail
