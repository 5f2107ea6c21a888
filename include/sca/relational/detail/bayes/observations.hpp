#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "sca/relational/detail/objective/start.hpp"
#include "sca/relational/detail/scoring/uncertainty.hpp"

namespace sca::relational::detail {

/// The data as the Bayesian methods take it: every observed cell listed in order, and values of
/// order 1, so that one prior suits any units.
class Observations {
 public:
  static constexpr Index max_listed_zeros = 20'000'000;

  std::vector<Cells> cells;
  std::vector<float> means;  ///< Where each relation's mean starts.

  /// What merging hides of the noise: how many listings repeat a cell, and their weighted squares
  /// about the cells' means.
  struct Replicates {
    double count = 0, scatter = 0;
  };
  std::vector<Replicates> replicates;  ///< By relation.

  Observations(const Data& data, const Factors& shape, Random& random)
      : replicates(shape.relations()),
        units_(shape.relations(), 1),
        offsets_(shape.relations()),
        weights_(shape.relations(), 1) {
    double greatest = 0;
    for (int r = 0; r < shape.relations(); ++r) {
      Cells listed = merged(data.cells()[r]);
      const Spread spread(shape, r, listed);
      const Loss loss = shape.relation(r).loss;
      if (shape.relation(r).unlisted == Unlisted::zero) {
        listed = with_zeros(shape, r, data.schema().relation_names()[r], listed, random);
      }
      cells.push_back(without_loops(shape.relation(r), observed(listed)));
      const double mean = shape.relation(r).biases ? score_for(loss, spread.mean) : 0;
      means.push_back(static_cast<float>(mean - offsets_[r]));
      if (loss != Loss::gaussian) continue;
      offsets_[r] = std::exchange(means[r], 0);
      greatest = std::max(greatest, units_[r] = spread.deviation);
    }
    for (int r = 0; r < shape.relations(); ++r) {
      if (shape.relation(r).loss != Loss::gaussian) continue;
      // Relations of like scale keep one unit, or a cycle of them could not share a column.
      units_[r] = greatest / std::pow(4, std::floor(std::log(greatest / units_[r]) / std::log(4)));
      double sum = 0;
      for (const float weight : cells[r].weights) sum += weight;
      if (sum > 0) weights_[r] = sum / static_cast<double>(cells[r].size());
      replicates[r] = replicates_of(data.cells()[r], cells[r]);
      replicates[r].scatter /= units_[r] * units_[r] * weights_[r];
      for (float& y : cells[r].values) y = static_cast<float>((y - offsets_[r]) / units_[r]);
      for (float& weight : cells[r].weights) weight = static_cast<float>(weight / weights_[r]);
    }
  }

  /// The reverse of restore, for the rows that an earlier fit has.
  void start_from(const Earlier& earlier, const Schema& schema, Factors& factors) const {
    Factors old = earlier.fitted.factors;
    const auto root = static_cast<float>(std::pow(units_[0], 1.0 / old.relation(0).arity()));
    for (int type = 0; type < old.types(); ++type) old.blocks[type] /= root;
    for (int r = 0; r < old.relations(); ++r) {
      old.mean(r) = static_cast<float>((old.mean(r) - offsets_[r]) / units_[r]);
      for (int mode = 0; mode < old.relation(r).arity(); ++mode)
        old.bias(r, mode) /= static_cast<float>(units_[r]);
    }
    carry_over(earlier.schema, old, schema, factors);
  }

  /// Takes a fit to these cells back to the caller's units. The embeddings carry the unit of the
  /// first relation, so that it needs no scale.
  void restore(Factors& factors, Uncertainty& uncertainty) const {
    const auto root = static_cast<float>(std::pow(units_[0], 1.0 / factors.relation(0).arity()));
    for (int type = 0; type < factors.types(); ++type) {
      factors.blocks[type] *= root;
      uncertainty.variances[type] *= root * root;
    }
    for (int r = 0; r < factors.relations(); ++r) {
      const auto unit = static_cast<float>(units_[r]);
      factors.scale(r) *=
          static_cast<float>(unit / std::pow(double{root}, factors.relation(r).arity()));
      factors.mean(r) = static_cast<float>(factors.mean(r) * units_[r] + offsets_[r]);
      uncertainty.noise[r] *= units_[r] * units_[r] * weights_[r];
      for (int mode = 0; mode < factors.relation(r).arity(); ++mode) {
        factors.bias(r, mode) *= unit;
        uncertainty.variances[factors.bias_block(r, mode)] *= unit * unit;
      }
    }
  }

 private:
  /// Further zeros add little to what a link says, and a small network costs little to visit whole.
  static constexpr double zeros_for_each_link = 10, fewest_zeros = 1e3, most_visited_cells = 1e5;

  /// Listings that all agree are copies, which say nothing of the noise.
  static Replicates replicates_of(const Cells& listings, const Cells& distinct) {
    Replicates result;
    if (listings.size() == distinct.size()) return result;
    std::vector<bool> met(distinct.size());
    double telling = 0;
    for (Index e = 0; e < listings.size(); ++e) {
      const auto [at, end] = find_cells(distinct, listings[e], listings.arity);
      if (listings.weights[e] == 0 || at == end) continue;
      const double off = listings.values[e] - distinct.values[at];
      result.scatter += listings.weights[e] * off * off;
      result.count += met[at];
      telling += met[at] && off != 0;
      met[at] = true;
    }
    // Even ratings on a short scale differ more often than this.
    constexpr double least_telling = 0.25;
    return telling > least_telling * result.count ? result : Replicates{};
  }

  /// Of a network's zeros a sample is enough: that only shifts the log-odds, by the log of its
  /// rate.
  Cells with_zeros(const Factors& shape, int r, const std::string& name, const Cells& listed,
                   Random& random) {
    const double total = all_cells(shape, r), links = static_cast<double>(listed.size());
    const double rate = (zeros_for_each_link * links + fewest_zeros) / total;
    if (shape.relation(r).loss != Loss::bernoulli || total <= most_visited_cells || rate >= 1) {
      require(shape.relation(r).loss == Loss::bernoulli || total - links <= max_listed_zeros, '"',
              name, "\" has ", std::llround(std::min(total - links, 1e18)),
              " unlisted zeros, but vb and gibbs take at most ", max_listed_zeros,
              " unless the loss is bernoulli: use als");
      return every_cell(shape, r, listed);
    }
    offsets_[r] = std::log(rate);
    // Listed zeros are thinned alike, by their weight, so that the shift is the same in all cells.
    Cells sample = listed;
    for (Index e = 0; e < sample.size(); ++e) {
      const double kept = sample.values[e] + rate * (1 - sample.values[e]);
      sample.values[e] = static_cast<float>(sample.values[e] / kept);
      sample.weights[e] = static_cast<float>(sample.weights[e] * kept);
    }
    Positions cell(listed.arity);
    for (Index k = std::llround(rate * total); k > 0; --k) {
      for (int m = 0; m < listed.arity; ++m) cell[m] = random.below(shape.entities(r, m));
      if (!contains(listed, cell.data())) sample.add(cell.data(), 0, 1);
    }
    return merged(std::move(sample));
  }

  /// A cell that has one entity twice is not linear in that entity's row.
  static Cells without_loops(const Relation& relation, const Cells& given) {
    Cells result{given.arity};
    for (Index e = 0; e < given.size(); ++e) {
      bool loop = false;
      for (int a = 0; a < given.arity; ++a) {
        for (int b = 0; b < a; ++b) {
          loop = loop || (relation.types[a] == relation.types[b] && given[e][a] == given[e][b]);
        }
      }
      if (!loop) result.add(given, e);
    }
    return result;
  }

  std::vector<double> units_, offsets_, weights_;
};

}  // namespace sca::relational::detail
