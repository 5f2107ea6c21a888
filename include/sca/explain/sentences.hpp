#pragma once

#include <algorithm>
#include <cmath>
#include <ostream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "sca/explain/clauses.hpp"
#include "sca/explain/explainer.hpp"

namespace sca {

struct FieldShare {
  std::string name;
  double share = 0;  ///< Of a component's evidence, over the similar pairs that it leads.
};

/// A component in the user's words and units.
struct Sentence {
  Index component = 0;
  double share = 0;                  ///< Of the similar pairs.
  std::string title{};               ///< What sets it apart from the other components.
  std::string text{};                ///< As in "same city, and age within about 5".
  std::vector<FieldShare> fields{};  ///< Those that the text names, from the greatest share down.
};

struct Sentences {
  /// Whether the components work only together, as an average. They are then no respects, and one
  /// sentence speaks for them all.
  bool averaged = false;
  std::vector<Sentence> components{};  ///< From the greatest share down.
};

namespace detail {

class SentenceWriter {
 public:
  SentenceWriter(const Explainer& explainer, const ItemView& items, const Pairs& pairs)
      : explainer_(explainer),
        fields_(explainer.fields()),
        items_(items),
        count_(std::ssize(explainer.parts())),
        shares_(count_),
        matches_(count_),
        evidence_(Eigen::MatrixXd::Zero(fields_.size(), count_)) {
    check_rows(pairs, items.rows());
    double total = 0;
    std::vector<Edge> edges;
    std::vector<double> weights;
    for (const Index at : Random(0).permutation(pairs.size())) {
      if (!pairs[at].similar || pairs[at].weight == 0 || std::ssize(edges) == enough) continue;
      edges.push_back({pairs[at].first, pairs[at].second});
      total += weights.emplace_back(pairs[at].weight);
    }
    require(!edges.empty(), "sentences describe similar pairs, so give at least one");
    learn_usual();
    std::vector<Found> found;
    explainer.for_each_in_order(items, edges, [&](const Explainer::Comparison& pair) {
      const Reasons reasons = explainer.infer(pair);
      const double weight = weights[found.size()] / total;
      const Index k = reasons.components[0].component;
      for (const auto& component : reasons.components)
        shares_[component.component] += weight * component.share;
      lead_ += weight * reasons.components[0].share;
      found.push_back({edges[found.size()], weight, reasons.log_odds, k, pair.terms[k]});
    });
    take_best(std::move(found));
    read_sample();
  }

  Sentences write() {
    Sentences result{.averaged = is_average()};
    if (result.averaged) merge();
    for (Index k = 0; k < count_; ++k) {
      const double total = evidence_.col(k).cwiseMax(0).sum();
      if (total > 0) evidence_.col(k) = evidence_.col(k).cwiseMax(0) / total;
    }
    for (Index k = 0; k < count_; ++k) result.components.push_back(sentence(k, result.averaged));
    std::ranges::stable_sort(result.components, std::greater(), &Sentence::share);
    return result;
  }

 private:
  static constexpr Index enough = 2000;
  /// A sentence names up to so many fields, each with this share of the leading one's evidence.
  static constexpr Index most_named = 4;
  static constexpr double worth_naming = 0.12;
  /// Unless they hold this share of all the evidence, it only lists the leading ones.
  static constexpr Index most_listed = 8;
  static constexpr double telling = 0.6;

  struct Found {
    Edge pair;
    double weight, log_odds;
    Index leader;
    Explainer::Terms terms;
  };

  /// Past what silences a component, more distance in a field tells nothing more.
  double felt(double part, Index k) const {
    constexpr double past_the_bias = 3;
    const double enough_to_silence = std::max(explainer_.parts()[k].bias, 0.0) + past_the_bias;
    return enough_to_silence * std::tanh(part / enough_to_silence);
  }

  void learn_usual() {
    const std::vector<Edge> pairs = Explainer::usual_pairs(items_.rows());
    usual_.setZero(fields_.size(), count_);
    explainer_.for_each_in_order(items_, pairs, [&](const Explainer::Comparison& pair) {
      for (Index k = 0; k < count_; ++k) {
        for (const auto& [field, part] : pair.terms[k])
          usual_(field, k) += felt(part, k) / double(pairs.size());
      }
    });
  }

  /// A pair that the model misses, or that has the wrong label, shows nothing of a component. So
  /// those below even odds are left out, but never the better half.
  void take_best(std::vector<Found> found) {
    std::ranges::stable_sort(found, std::greater(), &Found::log_odds);
    const double least = std::min(found[found.size() / 2].log_odds, 0.0);
    for (const auto& [pair, weight, log_odds, k, terms] : found) {
      if (log_odds < least && !matches_[k].empty()) continue;
      matches_[k].push_back(pair);
      evidence_.col(k) += weight * usual_.col(k);
      for (const auto& [field, part] : terms) evidence_(field, k) -= weight * felt(part, k);
    }
  }

  void read_sample() {
    if (!explainer_.parts()[0].gate) return;
    std::vector<Index> rows = Random(0).permutation(items_.rows());
    rows.resize(std::min(items_.rows(), enough));
    for_each_row(fields_.encoder()(items_.select(std::move(rows))),
                 [&](Index, const ItemView::Row& cells) { sample_.push_back(cells); });
  }

  /// A respect accounts for most of the pairs that it leads by itself.
  bool is_average() const {
    constexpr double own_lead = 0.5;
    return count_ > 1 && lead_ < own_lead;
  }

  void merge() {
    for (Index k = 1; k < count_; ++k) matches_[0].append_range(matches_[k]);
    evidence_ = evidence_.rowwise().sum().eval();
    shares_ = {1};
    count_ = 1;
  }

  static std::vector<Index> leading(const Eigen::VectorXd& values, Index most, double least_share) {
    std::vector<Index> order;
    const double least = std::max(least_share * values.maxCoeff(), 1e-12);
    for (Index at = 0; at < values.size(); ++at) {
      if (values[at] >= least) order.push_back(at);
    }
    std::ranges::stable_sort(order, std::greater(), [&](Index at) { return values[at]; });
    order.resize(std::min(std::ssize(order), most));
    return order;
  }

  Sentence sentence(Index k, bool averaged) const {
    Sentence result{k, shares_[k], title(k)};
    std::vector<Index> named = leading(evidence_.col(k), most_named, worth_naming);
    double covered = 0;
    for (const Index field : named) covered += evidence_(field, k);
    const bool diffuse = covered < telling;
    if (diffuse)
      named = leading(evidence_.col(k), sample_.empty() || averaged ? most_listed : most_named,
                      worth_naming);
    const Clauses clause(fields_, items_, matches_[k]);
    std::vector<std::string> parts;
    for (const Index field : named) {
      parts.push_back(diffuse ? name_in_sentence(fields_, field) : clause(field));
      result.fields.push_back({fields_.name(field), evidence_(field, k)});
    }
    result.text = parts.empty() ? "it explains none of these pairs"
                  : diffuse     ? "alike in many fields at once, above all " + in_words(parts)
                                : in_words(parts, ", and ");
    if (averaged) return result;
    add_values(k, result);
    if (!sample_.empty()) add_gate(k, result);
    return result;
  }

  std::string title(Index k) const {
    constexpr Index most = 2;
    constexpr double as_telling = 0.4;
    Eigen::VectorXd apart = evidence_.col(k);
    if (count_ > 1) apart -= (evidence_.rowwise().sum() - evidence_.col(k)) / double(count_ - 1);
    std::vector<std::string> names;
    for (const Index field : leading(apart, most, as_telling)) names.push_back(fields_.name(field));
    return names.empty() ? "no field of its own" : in_words(names);
  }

  /// The words and categories that have weights of their own, beside the views.
  void add_values(Index k, Sentence& sentence) const {
    constexpr Index most = 3;
    constexpr double noticeable = 2;  // A word is a small part of its row.
    const Explainer::Part& part = explainer_.parts()[k];
    if (part.view_weights.empty()) return;
    const Eigen::VectorXd weights = part.scales.cwiseAbs2();
    std::vector<std::string> values;
    for (const Index feature : leading(weights, most, worth_naming)) {
      const std::string value = fields_.value_of(feature);
      if (!value.empty() && weights[feature] > noticeable) values.push_back(in_quotes(value));
    }
    if (!values.empty())
      sentence.text += "; it counts against a pair if only one has " + in_words(values, " or ");
  }

  void add_gate(Index k, Sentence& sentence) const {
    constexpr double nearly_all = 0.85;
    std::vector<double> openings;
    openings.reserve(sample_.size());
    for (const ItemView::Row& item : sample_) openings.push_back(explainer_.opening(k, item));
    const double half = std::ranges::max(openings) / 2;
    const double open =
        double(std::ranges::count_if(openings, [&](double x) { return x > half; })) /
        double(openings.size());
    if (open > nearly_all) return;
    const Traits traits(fields_, sample_, openings);
    const std::string some = "for about " + roughly(std::max(100 * open, 0.1)) + "% of the items";
    if (!traits.names.empty()) sentence.title = "items with " + traits.names[0];
    if (traits.names.size() > 1) sentence.title += " and " + traits.names[1];
    sentence.text =
        some +
        (traits.names.empty() ? "" : ", mostly those with " + in_words(traits.names, " or ")) +
        ": " + sentence.text;
  }

  const Explainer& explainer_;
  const FieldMap& fields_;
  const ItemView& items_;
  Index count_;
  std::vector<double> shares_;
  std::vector<std::vector<Edge>> matches_;
  Eigen::MatrixXd evidence_;  ///< evidence(field, component), over those matches.
  Eigen::MatrixXd usual_;
  double lead_ = 0;  ///< The mean share of a pair's leading component.
  std::vector<ItemView::Row> sample_;
};

}  // namespace detail

/// Describes each component by the similar ones among `pairs`.
inline Sentences sentences(const Explainer& explainer, const ItemView& items, const Pairs& pairs) {
  return detail::SentenceWriter(explainer, items, pairs).write();
}

/// One line a component.
inline std::ostream& operator<<(std::ostream& out, const Sentences& all) {
  if (all.averaged) {
    return out
           << "The components predict well only as an average, so none is a respect of its own. "
              "Together they mean: "
           << all.components[0].text << ".\n";
  }
  for (const Sentence& sentence : all.components) {
    out << "Component " << sentence.component << " (" << std::lround(100 * sentence.share)
        << "% of the similar pairs): " << sentence.text << ".\n";
  }
  return out;
}

inline std::string to_string(const Sentences& all) { return (std::ostringstream() << all).str(); }

}  // namespace sca
