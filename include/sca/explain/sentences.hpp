#pragma once

#include <algorithm>
#include <cmath>
#include <ostream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "sca/explain/clauses.hpp"
#include "sca/explain/profiles.hpp"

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
        profiles_(explainer, items, pairs) {
    if (!explainer.parts()[0].gate || profiles_.averaged) return;
    std::vector<Index> rows = Random(0).permutation(items.rows());
    rows.resize(std::min(items.rows(), Profiles::enough_pairs));
    for_each_row(fields_.encoder()(items.select(std::move(rows))),
                 [&](Index, const ItemView::Row& cells) { sample_.push_back(cells); });
  }

  Sentences write() const {
    Sentences result{.averaged = profiles_.averaged};
    for (Index k = 0; k < std::ssize(profiles_.components); ++k)
      result.components.push_back(sentence(k));
    std::ranges::stable_sort(result.components, std::greater(), &Sentence::share);
    return result;
  }

 private:
  /// A sentence names up to so many fields, each with this share of the leading one's evidence.
  static constexpr Index most_named = 6;
  static constexpr double worth_naming = 0.12;
  /// Unless they hold this share of all the evidence, it only lists the leading ones.
  static constexpr double telling = 0.7;
  static constexpr Index most_listed = 8;

  static std::vector<Index> leading(const Eigen::VectorXd& values, Index most, double least_share) {
    std::vector<Index> order;
    const double least = std::max(values.size() > 0 ? least_share * values.maxCoeff() : 0, 1e-12);
    for (Index at = 0; at < values.size(); ++at) {
      if (values[at] >= least) order.push_back(at);
    }
    std::ranges::stable_sort(order, std::greater(), [&](Index at) { return values[at]; });
    order.resize(std::min(std::ssize(order), most));
    return order;
  }

  Sentence sentence(Index k) const {
    const Eigen::VectorXd& evidence = profiles_.components[k].evidence;
    Sentence result{k, profiles_.components[k].share, title(k)};
    std::vector<Index> named = leading(evidence, most_named, worth_naming);
    double covered = 0;
    for (const Index field : named) covered += evidence[field];
    if (named.empty()) {
      result.text = "it explains none of these pairs";
    } else if (covered >= telling) {
      result.text = rule(k, named);
    } else {
      // Of a component with a gate, what says most is where it applies.
      named = leading(evidence, sample_.empty() ? most_listed : most_listed / 2, worth_naming);
      std::vector<std::string> names;
      names.reserve(named.size());
      for (const Index field : named) names.push_back(name_in_sentence(fields_, field));
      if (profiles_.components.size() == 1) result.title = "many fields at once";
      result.text = "alike in many fields at once, above all " + in_words(names);
    }
    for (const Index field : named) result.fields.push_back({fields_.name(field), evidence[field]});
    if (!profiles_.averaged) add_values(k, result);
    if (!sample_.empty()) add_gate(k, result);
    return result;
  }

  /// Distances add up, so agreement in one field can make up for another. Only the fields in which
  /// nearly every match agrees are given as conditions.
  std::string rule(Index k, const std::vector<Index>& named) const {
    constexpr double nearly_every = 0.8;
    constexpr double agreeing = 0.6;  // Of the usual distance.
    const Cells cells(fields_, items_);
    std::vector<std::string> needed;
    std::vector<std::string> helpful;
    for (const Index field : named) {
      std::vector<Edge> all;
      std::vector<Edge> close;
      for (const auto& [pair, terms] : profiles_.components[k].matches) {
        const auto term = std::ranges::find(terms, field, &Explainer::Terms::value_type::first);
        all.push_back(pair);
        if (term == terms.end() || term->second < agreeing * explainer_.usual()(field, k) ||
            cells.has_gap(pair, field)) {
          close.push_back(pair);
        }
      }
      const bool always = profiles_.averaged || fields_.is_all_text(field) ||
                          double(close.size()) >= nearly_every * double(all.size());
      const Clauses clauses(fields_, items_, always || close.empty() ? all : close);
      always ? needed.push_back(clauses.condition(field))
             : helpful.push_back(clauses.closeness(field));
    }
    if (!helpful.empty())
      needed.push_back((helpful.size() == 1 ? "often " : "some of these: ") +
                       in_words(helpful, " or "));
    return in_words(needed, ", and ");
  }

  std::string title(Index k) const {
    constexpr Index most = 2;
    constexpr double as_telling = 0.4;
    const std::vector<Profile>& all = profiles_.components;
    Eigen::VectorXd apart = all[k].evidence;
    for (Index other = 0; other < std::ssize(all); ++other) {
      if (other != k) apart -= all[other].evidence / double(all.size() - 1);
    }
    std::vector<std::string> names;
    for (const Index field : leading(apart, most, as_telling)) names.push_back(fields_.name(field));
    return names.empty() ? "no field of its own" : in_words(names);
  }

  /// The words that have weights of their own, beside the views. A rare one may owe
  /// its weight to a pair or two, and is not named.
  void add_values(Index k, Sentence& sentence) const {
    constexpr Index most = 3;
    constexpr double noticeable = 1;  // A word is a small part of its row.
    constexpr double least_rows = 20;
    const Explainer::Part& part = explainer_.parts()[k];
    if (part.view_weights.empty() || fields_.schema()->text_fields() == 0) return;
    const Schema& schema = *fields_.schema();
    const Index first = schema.first_feature(schema.all_text());
    Eigen::VectorXd weights = part.scales.segment(first, schema.listed_words()).cwiseAbs2();
    for (Index at = 0; at < weights.size(); ++at) {
      if (weights[at] < noticeable || schema.words.rows[at] < least_rows) weights[at] = 0;
    }
    std::vector<std::string> words;
    for (const Index at : leading(weights, most, worth_naming))
      words.push_back(in_quotes(schema.words.texts[at]));
    if (!words.empty())
      sentence.text += "; it counts against a pair if only one has " + in_words(words, " or ");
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
  Profiles profiles_;
  std::vector<ItemView::Row> sample_;  ///< Encoded items, if there are gates to describe.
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
