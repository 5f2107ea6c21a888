#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sca/any_model.hpp"
#include "sca/explain/fields.hpp"
#include "sca/explain/reasons.hpp"
#include "sca/support/random.hpp"
#include "sca/tasks/transform.hpp"

namespace sca {

/// Splits the distances of a model with a built-in metric among the fields. It keeps what it needs.
class Explainer {
 public:
  /// So many of a component's fields are listed by default.
  static constexpr Index usual_fields = 12;

  /// With fewer items there is no usual pair to speak of.
  static constexpr Index fewest_items = 5;

  /// A component, whatever its type.
  struct Part : detail::Embedding {
    std::vector<double> view_weights;
    double bias, reliability;
    std::optional<Gate> gate;
  };

  /// A pair is set beside the usual pair of `items`, unless the usual() of an earlier explainer is
  /// given. `names` are for the features of a matrix.
  template <Metric MetricType>
    requires std::constructible_from<AnyModel, SCAModel<MetricType>>
  Explainer(const NoisyOr<MetricType>& model, const ItemView& items,
            std::vector<std::string> names = {}, Eigen::MatrixXd usual = {}, int threads = 0)
      : fields_(model.encoder(), model.features(), names_of(items, std::move(names))),
        calibration_(model.calibration()),
        threads_(threads),
        usual_(std::move(usual)) {
    for (const auto& component : model.components()) {
      parts_.push_back({detail::embedding_of(component), component.view_weights(), component.bias(),
                        component.reliability(), component.gate()});
    }
    if (usual_.size() == 0) learn_usual(items);
    detail::require(usual_.rows() == fields_.size() && usual_.cols() == std::ssize(parts_),
                    "the usual distances are not those of this model");
    rank_usual();
  }

  /// The reasons for listed pairs of rows.
  std::vector<Reasons> reasons(const ItemView& items, const std::vector<Edge>& pairs,
                               Index most_fields = usual_fields) const {
    return reasons(items, items, pairs, most_fields);
  }

  /// The same for a row of `firsts` and a row of `seconds`.
  std::vector<Reasons> reasons(const ItemView& firsts, const ItemView& seconds,
                               const std::vector<Edge>& pairs,
                               Index most_fields = usual_fields) const {
    detail::require(most_fields >= 0, "most_fields is ", most_fields, ", but must be 0 or more");
    std::vector<Reasons> result(pairs.size());
    for_each_pair(firsts, seconds, pairs, [&](Index at, const Comparison& pair) {
      result[at] = infer(pair);
      for (ComponentReasons& component : result[at].components) {
        component.fields =
            listed(pair.terms[component.component], component.component, most_fields);
      }
    });
    return result;
  }

  // What follows is for sentences and reports.

  /// A field and its part in a distance.
  using Terms = std::vector<std::pair<Index, double>>;

  struct Comparison {
    std::vector<Terms> terms;  ///< For each component, in the order of the fields.
    std::vector<double> gates;
    double presence = 1;
  };

  const detail::FieldMap& fields() const { return fields_; }
  const std::vector<Part>& parts() const { return parts_; }

  /// The log-odds of one component alone, at 16 distances and with its gates open.
  Lanes<double> log_odds_at(Index k, const Lanes<double>& distances) const {
    detail::Inference<double, LogisticSimilarity<double>> block({calibration_.slope});
    block.add(parts_[k].bias, parts_[k].reliability);
    block[0].distance = distances;
    block.run();
    return block.log_odds();
  }

  /// About the distance that silences a component by itself.
  double decisive(Index k) const {
    constexpr double decisive_log_odds = 8;
    return std::max(parts_[k].bias, 0.0) + decisive_log_odds / calibration_.slope;
  }

  const Eigen::MatrixXd& usual() const { return usual_; }  ///< usual(field, component).

  /// Calls visit(position, comparison) from any thread.
  void for_each_pair(const ItemView& firsts, const ItemView& seconds,
                     const std::vector<Edge>& pairs,
                     const std::function<void(Index, const Comparison&)>& visit) const {
    const Encoder& encoder = fields_.encoder();
    const auto side = [&](const ItemView& items, std::int32_t Edge::* end) {
      encoder.check(items, fields_.features());
      std::vector<Index> rows(pairs.size());
      std::ranges::transform(pairs, rows.begin(), end);
      std::vector<Index> distinct = rows;
      std::ranges::sort(distinct);
      distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
      for (Index& row : rows) row = std::ranges::lower_bound(distinct, row) - distinct.begin();
      const bool weighs_views = !parts_[0].view_weights.empty();
      return encoder(items.select(std::move(distinct)), std::vector(encoder.views(), weighs_views),
                     threads_)
          .select(std::move(rows));
    };
    const ItemView us = side(firsts, &Edge::first);
    const ItemView vs = side(seconds, &Edge::second);
    detail::parallel_for(std::ssize(pairs), threads_,
                         [&](Index at) { visit(at, compare(us, vs, at)); });
  }

  /// For sums, whose bits must not depend on the threads.
  void for_each_in_order(const ItemView& items, const std::vector<Edge>& pairs,
                         const std::function<void(const Comparison&)>& visit) const {
    constexpr Index at_once = 256;
    for (Index begin = 0; begin < std::ssize(pairs); begin += at_once) {
      const std::vector some(pairs.begin() + begin,
                             pairs.begin() + std::min(begin + at_once, std::ssize(pairs)));
      std::vector<Comparison> found(some.size());
      for_each_pair(items, items, some,
                    [&](Index at, const Comparison& pair) { found[at] = pair; });
      std::ranges::for_each(found, visit);
    }
  }

  /// All but the fields.
  Reasons infer(const Comparison& pair) const {
    detail::Inference<double, LogisticSimilarity<double>> block(calibration_);
    for (Index k = 0; k < std::ssize(parts_); ++k) {
      double distance = 0;
      for (const auto& [field, part] : pair.terms[k]) distance += part;
      detail::require(std::isfinite(distance), "the distance between two items overflows");
      block.add(parts_[k].bias, parts_[k].reliability);
      block[k].distance.setConstant(std::max(distance, 0.0));
    }
    block.run();
    const double open = block.raw_log_odds[0];
    for (Index k = 0; k < block.size(); ++k) block[k].gates.setConstant(pair.gates[k]);
    block.run();
    const double whole = block.log_odds()[0];
    block.presence.setConstant(pair.presence);
    const double raw = block.raw_log_odds[0];
    const double log_odds = block.log_odds()[0];
    Reasons result{detail::sigmoid(log_odds), log_odds, open, raw - open, whole - raw,
                   log_odds - whole};
    for (Index k = 0; k < block.size(); ++k) {
      result.components.push_back({k, block.share(k)[0], block[k].distance[0],
                                   block.probability(k)[0], pair.gates[k],
                                   block[k].fires[0] * std::exp(-block.shift[0])});
    }
    std::ranges::stable_sort(result.components, std::greater(), &ComponentReasons::share);
    return result;
  }

  /// How far a component's gate is open for an encoded item.
  double opening(Index k, const ItemView::Row& item) const {
    const std::optional<Gate>& gate = parts_[k].gate;
    if (!gate) return 1;
    double logit = gate->offset;
    for (const auto& [feature, value] : item) logit += gate->weights[feature] * value;
    return detail::gate_opening<double>(Lanes<double>::Constant(logit))[0];
  }

 private:
  static std::vector<std::string> names_of(const ItemView& items, std::vector<std::string> names) {
    const Columns* table = names.empty() ? items.table() : nullptr;
    for (Index field = 0; table && field < table->fields(); ++field)
      names.push_back(table->name(field));
    return names;
  }

  /// Random pairs of different rows, which are always the same.
  static std::vector<Edge> usual_pairs(Index items) {
    constexpr Index draws = 2000;
    detail::require(items >= fewest_items,
                    "reasons set a pair beside the usual pair, so they need ", fewest_items,
                    " items or more, but there are ", items);
    Random random(0);
    std::vector<Edge> pairs;
    while (std::ssize(pairs) < draws) {
      const Index first = random.below(items);
      pairs.push_back(detail::edge_of(first, (first + 1 + random.below(items - 1)) % items));
    }
    return pairs;
  }

  void learn_usual(const ItemView& items) {
    const std::vector<Edge> pairs = usual_pairs(items.rows());
    usual_.setZero(fields_.size(), std::ssize(parts_));
    for_each_in_order(items, pairs, [&](const Comparison& pair) {
      for (Index k = 0; k < usual_.cols(); ++k) {
        for (const auto& [field, part] : pair.terms[k])
          usual_(field, k) += part / double(pairs.size());
      }
    });
  }

  void rank_usual() {
    for (Index k = 0; k < usual_.cols(); ++k) {
      Terms& ranked = by_usual_.emplace_back();
      for (Index field = 0; field < usual_.rows(); ++field) {
        if (usual_(field, k) != 0) ranked.emplace_back(field, usual_(field, k));
      }
      std::ranges::stable_sort(ranked, std::greater(),
                               [](const auto& term) { return std::abs(term.second); });
    }
  }

  /// A feature's part is (u - v)_j (M (u - v))_j, and those sum to the distance.
  Comparison compare(const ItemView& us, const ItemView& vs, Index at) const {
    ItemView::Row u;
    ItemView::Row v;
    us.read(at, u);
    vs.read(at, v);
    ItemView::Row difference;
    for (auto a = u.begin(), b = v.begin(); a != u.end() || b != v.end();) {
      const bool in_a = a != u.end() && (b == v.end() || a->column <= b->column);
      const bool in_b = b != v.end() && (a == u.end() || b->column <= a->column);
      const Index feature = in_a ? a->column : b->column;
      difference.push_back({feature, (in_a ? a++->value : 0) - (in_b ? b++->value : 0)});
    }
    std::vector<float> views(fields_.encoder().views());
    const auto presence_of = [&](const ItemView& items, const ItemView::Row& cells) {
      return items.records() ? presence(!items.records().is_blank(at), 1)
                             : presence(std::ssize(cells), fields_.encoder().whole_row());
    };
    if (us.records()) us.records().compare(vs.records(), detail::edge_of(at, at), views.data());

    Comparison pair{{}, {}, presence_of(us, u) * presence_of(vs, v)};
    for (Index k = 0; k < std::ssize(parts_); ++k) {
      pair.terms.push_back(terms_of(parts_[k], difference, views));
      pair.gates.push_back(opening(k, u) * opening(k, v));
    }
    return pair;
  }

  Terms terms_of(const Part& part, const ItemView::Row& difference,
                 const std::vector<float>& views) const {
    Eigen::VectorXd image = Eigen::VectorXd::Zero(part.factor.rows());
    for (const auto& [feature, delta] : difference) image += part.factor.col(feature) * delta;
    const Schema* schema = fields_.schema();
    Terms terms;
    for (Index field = 0; schema && field < fields_.size(); ++field) terms.emplace_back(field, 0);
    for (const auto& [feature, delta] : difference) {
      const double value = delta * (part.factor.col(feature).dot(image) +
                                    part.scales[feature] * part.scales[feature] * delta);
      if (schema) terms[fields_.field_of(feature)].second += value;
      if (!schema) terms.emplace_back(feature, value);
    }
    for (std::size_t view = 0; view < part.view_weights.size(); ++view) {
      terms[schema->owner(schema->views[view].field)].second +=
          part.view_weights[view] * views[view];
    }
    std::erase_if(terms, [](const auto& term) { return term.second == 0; });
    return terms;
  }

  /// The fields with the most evidence either way, and one entry for the rest.
  std::vector<FieldReason> listed(const Terms& terms, Index k, Index most) const {
    std::vector<FieldReason> all;
    FieldReason others{.name = "(other fields)", .usual = usual_.col(k).sum()};
    for (const auto& [field, part] : terms) {
      all.push_back({field, {}, part, usual_(field, k)});
      others.distance += part;
    }
    for (const auto& [field, usual] : by_usual_[k]) {
      if (std::ssize(all) > std::ssize(terms) + most) break;
      if (!std::ranges::binary_search(terms, field, {}, &Terms::value_type::first))
        all.push_back({field, {}, 0, usual});
    }
    const bool cut = std::ssize(all) > most;
    if (cut) {
      std::ranges::nth_element(
          all, all.begin() + most, std::greater(),
          [](const FieldReason& reason) { return std::abs(reason.evidence()); });
      all.resize(most);
    }
    std::ranges::sort(all, {}, [](const FieldReason& reason) {
      return std::pair(-reason.evidence(), reason.field);
    });
    for (FieldReason& reason : all) {
      reason.name = fields_.name(reason.field);
      others.distance -= reason.distance;
      others.usual -= reason.usual;
    }
    if (cut) all.push_back(std::move(others));
    return all;
  }

  detail::FieldMap fields_;
  Calibration calibration_;
  int threads_;
  std::vector<Part> parts_;
  Eigen::MatrixXd usual_;
  std::vector<Terms> by_usual_;
};

}  // namespace sca
