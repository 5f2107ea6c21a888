#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "sca/relational/detail/engines/adagrad.hpp"
#include "sca/relational/detail/objective/objective.hpp"
#include "sca/relational/detail/scoring/known_cells.hpp"
#include "sca/relational/detail/scoring/losses.hpp"
#include "sca/support/random.hpp"

namespace sca::relational::detail {

/// What else the loss of a link holds, beside its softmax in each mode.
struct SoftmaxWeights {
  float relations = 0;  ///< Of a softmax over the relations that could join its entities.
  /// Of the logistic loss of all cells. The softmax alone would let each question's scores drift,
  /// and say nothing of questions that have no answer.
  float logistic = 0;
  /// Of a lighter stand-in for that, which wants each link above 0, and its rivals together below.
  float anchor = 0;
};

/// Ranks each link above its rivals in each of its modes, under the N3 penalty of Lacroix, Usunier
/// and Obozinski. Relations on the same types share their batches, so an epoch's cost follows the
/// links, however many relations they have.
class Softmax {
 public:
  /// The factors keep no bias for each entity. `cells` are merged, and must outlive this.
  Softmax(const std::vector<Cells>& cells, SoftmaxWeights weights, Factors& factors, Adagrad& steps,
          int threads, Random& random)
      : cells_(cells),
        held_(held_among(cells)),
        weights_(weights),
        factors_(factors),
        steps_(steps),
        threads_(threads),
        random_(random) {
    for (int r = 0; r < factors.relations(); ++r) {
      const Relation& relation = factors.relation(r);
      Index links = 0, loops = 0;
      for (Index e = 0; e < cells[r].size(); ++e) {
        if (cells[r].weights[e] == 0 || cells[r].values[e] <= 0) continue;
        groups_[relation.types].push_back({r, e});
        ++links;
        const std::int32_t triple[] = {cells[r][e][0], cells[r][e][1], r};
        if (relation.arity() == 2) relations_of_pairs_.add(triple, 1, 1);
        loops += cells[r][e][0] == cells[r][e][1];
      }
      members_[relation.types].push_back(r);
      const bool square = relation.arity() == 2 && relation.repeats_a_type();
      const Index possible = std::min(links, factors.entities(r, 0));
      factors.loop(r) = square && loops <= rare_loops * possible ? loop_penalty : 0;
    }
    relations_of_pairs_ = sorted(std::move(relations_of_pairs_));
  }

  /// One pass over the links. Returns their loss, with the penalty.
  double epoch(double ridge) {
    [[maybe_unused]] const FlushDenormals flush;
    std::vector<Batch> batches;
    for (auto& [types, links] : groups_) {
      random_.shuffle(links);
      const Index size = std::ssize(links), count = divide_up(size, batch_size);
      for (Index k = 0; k < count; ++k) {
        batches.emplace_back(links.begin() + k * size / count,
                             links.begin() + (k + 1) * size / count);
      }
    }
    random_.shuffle(batches);
    double sum = 0;
    for (const Batch batch : batches) sum += step(batch, ridge);
    return sum;
  }

 private:
  struct Link {
    int r;
    Index e;
  };
  using Batch = std::span<const Link>;

  /// For a given time, more epochs gain more than more rivals do.
  static constexpr Index batch_size = 256, sampled_rivals = 384;
  /// A step visits the zeros in this many rows of each of a few relations.
  static constexpr Index zero_relations = 8, zero_rows = 32;
  /// A symmetric relation scores an entity highest with itself. Where such links are rare, a fixed
  /// penalty spares the embeddings from learning that they are false.
  static constexpr double rare_loops = 0.01;
  static constexpr float loop_penalty = -20, no_rival = -1e30F;
  static constexpr Index sampled_relations = 64;

  static std::vector<Cells> held_among(const std::vector<Cells>& cells) {
    std::vector<Cells> held;
    for (const Cells& some : cells) {
      held.push_back({some.arity});
      for (Index e = 0; e < some.size(); ++e) {
        if (some.weights[e] == 0) held.back().add(some, e);
      }
    }
    return held;
  }

  bool biased() const { return factors_.biases() == Factors::Biases::embedded; }

  const std::int32_t* cell_of(const Link& link) const { return cells_[link.r][link.e]; }

  float weight_of(const Link& link) const {
    return static_cast<float>(factors_.relation(link.r).weight) * cells_[link.r].weights[link.e];
  }

  void move_relation(int r) {
    steps_.move_whole(factors_, factors_.core_block(r));
    steps_.move_whole(factors_, factors_.mean_block(r));
    for (int mode = 0; mode < cells_[r].arity; ++mode)
      steps_.move_whole(factors_, factors_.bias_block(r, mode));
  }

  double step(Batch batch, double ridge) {
    const std::vector<int>& types = factors_.relation(batch[0].r).types;
    double sum = 0;
    std::map<int, Positions> rivals;
    for (int mode = 0; mode < std::ssize(types); ++mode) {
      Positions& some = rivals[types[mode]];
      if (some.empty()) some = sample_rows(factors_.blocks[types[mode]], sampled_rivals, random_);
      sum += rank_mode(batch, mode, some);
    }
    const Positions relations = rival_relations(batch);
    if (!relations.empty()) sum += rank_relations(batch, relations);
    std::vector<std::pair<int, Positions>> zeros;
    sum += visit_zeros(batch, rivals[types[1]], zeros);
    for (const Link& link : batch) sum += cubed_penalty(link, ridge);

    steps_.begin();
    for (const auto& [r, rows] : zeros) {
      steps_.move(factors_, types[0], rows);
      move_relation(r);
    }
    for (const auto& [type, some] : rivals) steps_.move(factors_, type, some);
    for (const Link& link : batch) {
      for (int mode = 0; mode < std::ssize(types); ++mode) {
        steps_.move(factors_, types[mode], std::span(cell_of(link) + mode, 1));
      }
      move_relation(link.r);
    }
    for (const int r : relations) move_relation(r);
    return sum;
  }

  bool is_network(int r) const { return factors_.relation(r).is_links() && cells_[r].arity == 2; }

  /// The logistic loss of a batch's share of the unlisted cells, from a sample that is noted in
  /// `visited` as relations and their rows.
  double visit_zeros(Batch batch, const Positions& columns,
                     std::vector<std::pair<int, Positions>>& visited) {
    const std::vector<int>& types = factors_.relation(batch[0].r).types;
    const Positions& members = members_[types];
    const double share =
        static_cast<double>(batch.size()) / static_cast<double>(groups_[types].size());
    double sum = 0;
    for (Index k = 0; k < zero_relations && weights_.logistic > 0; ++k) {
      const int r = members[random_.below(std::ssize(members))];
      if (!is_network(r)) continue;
      const Positions& firsts =
          visited.emplace_back(r, sample_rows(factors_.embedding(r, 0), zero_rows, random_)).second;
      Positions rows;
      for (const std::int32_t first : firsts) rows.insert(rows.end(), {first, 0});
      const double stands_for = all_cells(factors_, r) * std::ssize(members) /
                                (zero_relations * std::ssize(firsts) * std::ssize(columns));
      sum += tile_loss({cells_, 0, 1}, factors_, r, rows, columns,
                       weights_.logistic * share * stands_for, &steps_.gradient);
    }
    return sum;
  }

  /// The loss of picking each link's own relation for its two entities (Chen, Minervini, Riedel and
  /// Stenetorp), from among it and the `rivals`. That makes scores comparable across relations.
  SCA_ONCE double rank_relations(Batch batch, const Positions& rivals) {
    const Index width = factors_.width(), count = std::ssize(batch), size = std::ssize(rivals);
    const bool complex = factors_.core_kind(batch[0].r) == Core::complex;
    const auto multiply = [&](const float* a, const float* b, bool conjugated, float* out) {
      complex ? add_complex_times(a, b, conjugated, out, width) : add_times(a, b, out, width);
    };
    // A pair is its product, its head and its tail, and a relation is its core and its two biases.
    const Index parts = biased() ? 3 : 1;
    const auto part = [](Factors& factors, int r, int k) {
      return k == 0 ? factors.core(r).data() : factors.bias(r, k - 1).data();
    };
    const auto add_relation = [&](float scale, int r, float* out) {
      for (int k = 0; k < parts; ++k)
        add_scaled(scale, part(factors_, r, k), out + k * width, width);
    };
    const auto pull_relation = [&](float scale, const float* slopes, int r) {
      for (int k = 0; k < parts; ++k)
        add_scaled(scale, slopes + k * width, part(steps_.gradient, r, k), width);
    };
    Dense pairs = Dense::Zero(count, parts * width), relations = Dense::Zero(size, parts * width),
          own(1, parts * width);
    Eigen::ArrayXf means(size), mean_slopes = Eigen::ArrayXf::Zero(size);
    for (Index k = 0; k < size; ++k) {
      add_relation(1, rivals[k], row(relations, k));
      means[k] = factors_.mean(rivals[k]);
    }
    for (Index i = 0; i < count; ++i) {
      multiply(row_of(batch[i], 1), row_of(batch[i], 0), true, row(pairs, i));
      for (int mode = 0; mode + 1 < parts; ++mode)
        std::copy_n(row_of(batch[i], mode), width, row(pairs, i) + (1 + mode) * width);
    }
    Dense tile = product(pairs, transposed(relations), threads_);
    Eigen::ArrayXf own_slopes(count);
    double sum = 0;
    for (Index i = 0; i < count; ++i) {
      const Link& link = batch[i];
      Eigen::Map<Eigen::ArrayXf> scores(row(tile, i), size);
      scores += means;
      const auto [begin, end] = find_cells(relations_of_pairs_, cell_of(link), 2);
      for (Index e = begin; e < end; ++e) excuse(rivals, relations_of_pairs_[e][2], scores);
      add_relation(1, link.r, own.setZero().data());
      const float score = factors_.mean(link.r) + dot(row(pairs, i), own.data(), parts * width);
      const float rival = exponentiate(scores), weight = weights_.relations * weight_of(link);
      own_slopes[i] = -weight * sigmoid(rival - score);
      mean_slopes += scores *= -own_slopes[i];
      sum += weight * softplus(rival - score);
    }

    Dense pulls = product(tile, relations, threads_);
    const Dense slopes = product(transposed(tile), pairs, threads_);
    for (Index k = 0; k < size; ++k) {
      pull_relation(1, row(slopes, k), rivals[k]);
      steps_.gradient.mean(rivals[k]) += mean_slopes[k];
    }
    for (Index i = 0; i < count; ++i) {
      const Link& link = batch[i];
      steps_.gradient.mean(link.r) += own_slopes[i];
      pull_relation(own_slopes[i], row(pairs, i), link.r);
      add_relation(own_slopes[i], link.r, row(pulls, i));
      for (const int mode : {0, 1}) {
        multiply(row_of(link, 1 - mode), row(pulls, i), mode == 0, slopes_of(link, mode));
        if (biased())
          add_scaled(1, row(pulls, i) + (1 + mode) * width, slopes_of(link, mode), width);
      }
    }
    return sum;
  }

  /// Those of a batch's relations that can be ranked, or a sample of them.
  Positions rival_relations(Batch batch) {
    const Core core = factors_.core_kind(batch[0].r);
    Positions all = members_[factors_.relation(batch[0].r).types];
    if (all.size() < 2 || (core != Core::complex && core != Core::diagonal)) return {};
    if (std::ssize(all) <= sampled_relations) return all;
    random_.shuffle(all);
    all.resize(sampled_relations);
    std::ranges::sort(all);
    return all;
  }

  static void excuse(const Positions& rivals, std::int32_t rival,
                     Eigen::Ref<Eigen::ArrayXf> scores) {
    const bool all = rivals.back() + 1 == std::ssize(rivals);
    const Index at = all ? rival : std::ranges::lower_bound(rivals, rival) - rivals.begin();
    if (at < scores.size() && rivals[at] == rival) scores[at] = no_rival;
  }

  /// Replaces scores by their softmax, and returns the logarithm of the sum of their exponentials.
  static float exponentiate(Eigen::Map<Eigen::ArrayXf> scores) {
    const float top = scores.maxCoeff();
    scores = (scores - top).max(2 * far_below).exp();
    const float total = scores.sum();
    scores /= total;
    return top + std::log(total);
  }

  /// Adds to `out` the product of `first` and a link's rows in all modes but two.
  SCA_FLATTEN void add_product_of(const Link& link, const float* first, int from, int to,
                                  float* out) {
    const int arity = cells_[link.r].arity;
    if (arity == 2) return factors_.add_through_core(link.r, from, first, out);
    Eigen::ArrayXf all = Eigen::ArrayXf::Map(first, factors_.width());
    for (int mode = 0; mode < arity; ++mode) {
      if (mode != from && mode != to) all *= Eigen::ArrayXf::Map(row_of(link, mode), all.size());
    }
    add_scaled(1, all.data(), out, all.size());
  }

  const float* row_of(const Link& link, int mode) const {
    return row(factors_.embedding(link.r, mode), cell_of(link)[mode]);
  }
  float* slopes_of(const Link& link, int mode) {
    return row(steps_.gradient.embedding(link.r, mode), cell_of(link)[mode]);
  }

  /// The loss of picking each link's own entity for one mode, from among it and the `rivals`.
  SCA_ONCE double rank_mode(Batch batch, int mode, const Positions& rivals) {
    const Index count = std::ssize(batch), width = factors_.width();
    const int given = mode == 0 ? 1 : 0, type = factors_.relation(batch[0].r).types[mode];
    Dense features = Dense::Zero(count, width);
    for (Index i = 0; i < count; ++i) {
      if (biased()) features.row(i) = factors_.bias(batch[i].r, mode);
      add_product_of(batch[i], row_of(batch[i], given), given, mode, row(features, i));
    }
    const Dense others = gather(factors_.blocks[type], rivals);
    Dense tile = product(features, transposed(others), threads_);
    Eigen::ArrayXf own_slopes(count);
    double sum = 0;
    for (Index i = 0; i < count; ++i) {
      own_slopes[i] = dot(row(features, i), row_of(batch[i], mode), width);
      sum += to_slopes(batch[i], mode, rivals, own_slopes[i], {row(tile, i), tile.cols()});
    }

    scatter(product(transposed(tile), features, threads_), rivals, steps_.gradient.blocks[type]);
    Dense pulls = product(tile, others, threads_);
    for (Index i = 0; i < count; ++i) {
      const Link& link = batch[i];
      float* pull = row(pulls, i);
      add_scaled(own_slopes[i], row(features, i), slopes_of(link, mode), width);
      add_scaled(own_slopes[i], row_of(link, mode), pull, width);
      if (biased()) add_scaled(1, pull, steps_.gradient.bias(link.r, mode).data(), width);
      for (int other = 0; other < cells_[link.r].arity; ++other) {
        if (other != mode) add_product_of(link, pull, mode, other, slopes_of(link, other));
      }
      mode == 0 ? steps_.gradient.add_to_core(link.r, pull, row_of(link, given))
                : steps_.gradient.add_to_core(link.r, row_of(link, given), pull);
    }
    return sum;
  }

  /// Replaces the scores of a link and of its rivals by the slopes of its loss, which it returns.
  /// Held-out cells and penalised loops are no rivals. Other links are, which keeps them level.
  SCA_KERNEL double to_slopes(const Link& link, int mode, const Positions& rivals, float& own,
                              Eigen::Map<Eigen::ArrayXf> scores) {
    excuse(rivals, cell_of(link)[mode], scores);
    if (factors_.loop(link.r) != 0) excuse(rivals, cell_of(link)[1 - mode], scores);
    held_.for_each_answer(
        {link.r, mode, cells_[link.r], link.e},
        [&](std::int32_t entity, float, float) { excuse(rivals, entity, scores); });

    float offset = factors_.mean(link.r);
    for (int other = 0; biased() && other < cells_[link.r].arity; ++other) {
      if (other != mode)
        offset += dot(factors_.bias(link.r, other).data(), row_of(link, other), factors_.width());
    }
    const float stands_for = static_cast<float>(factors_.entities(link.r, mode)) / scores.size();
    const float score = offset + own, rival = offset + exponentiate(scores) + std::log(stands_for);
    const float lost = sigmoid(rival - score), weight = weight_of(link);
    // Each of the two modes pays half of the link's logistic loss.
    const float up = weights_.anchor + (is_network(link.r) ? weights_.logistic / 2 : 0);
    const float down = weight * (lost + weights_.anchor * sigmoid(rival));
    scores *= down;
    own = -weight * (lost + up * sigmoid(-score));
    pull_offset(link, link.r, mode, down + own);
    return weight *
           (softplus(rival - score) + up * softplus(-score) + weights_.anchor * softplus(rival));
  }

  /// The way back from relation r's mean, and from the biases there of a link's entities but one.
  void pull_offset(const Link& link, int r, int but, float slope) {
    steps_.gradient.mean(r) += slope;
    for (int mode = 0; biased() && mode < cells_[r].arity; ++mode) {
      if (mode == but) continue;
      add_scaled(slope, row_of(link, mode), steps_.gradient.bias(r, mode).data(), factors_.width());
      add_scaled(slope, factors_.bias(r, mode).data(), slopes_of(link, mode), factors_.width());
    }
  }

  /// The cubed moduli of all that a link's score uses.
  SCA_KERNEL double cubed_penalty(const Link& link, double ridge) {
    const bool complex = factors_.core_kind(link.r) == Core::complex;
    const auto scale = static_cast<float>(ridge) * weight_of(link);
    Lanes<float> sum = Lanes<float>::Zero();
    const auto add = [&](const float* values, float* slopes, Index size) {
      for (Index k = 0; k < size; k += lane_count) {
        const Lanes<float> x = lanes(values + k), squares = x.square();
        Lanes<float> moduli = squares;
        if (complex) unrolled<lane_count>([&](int j) { moduli[j] += squares[j ^ 1]; });
        moduli = moduli.sqrt();
        sum += moduli * squares;
        lanes(slopes + k) += 3 * scale * moduli * x;
      }
    };
    for (int mode = 0; mode < cells_[link.r].arity; ++mode) {
      add(row_of(link, mode), slopes_of(link, mode), factors_.width());
    }
    for (int mode = 0; mode < cells_[link.r].arity; ++mode)
      add(factors_.bias(link.r, mode).data(), steps_.gradient.bias(link.r, mode).data(),
          factors_.bias(link.r, mode).size());
    const Dense& core = factors_.core(link.r);
    add(core.data(), steps_.gradient.core(link.r).data(), core.size());
    return scale * sum.sum();
  }

  const std::vector<Cells>& cells_;
  KnownCells held_;
  SoftmaxWeights weights_;
  Factors& factors_;
  Adagrad& steps_;
  int threads_;
  Random& random_;
  std::map<std::vector<int>, std::vector<Link>> groups_;  ///< By the types of their relation.
  std::map<std::vector<int>, Positions> members_;         ///< The relations of each group.
  Cells relations_of_pairs_{3};
};

}  // namespace sca::relational::detail
