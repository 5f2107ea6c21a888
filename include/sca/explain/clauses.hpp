#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "sca/explain/fields.hpp"

// Words for how some pairs agree in one field, and for what some items have in common.
namespace sca::detail {

/// "a, b and c", with `last` in place of " and ".
inline std::string in_words(const std::vector<std::string>& parts,
                            std::string_view last = " and ") {
  std::string text;
  for (std::size_t at = 0; at < parts.size(); ++at) {
    text.append(at == 0 ? "" : at + 1 < parts.size() ? ", " : last).append(parts[at]);
  }
  return text;
}

/// Two digits are all that "about" can mean.
inline std::string roughly(double value) {
  const double unit = std::pow(10, std::floor(std::log10(value)) - 1);
  std::ostringstream out;
  out.precision(12);
  out << std::round(value / unit) * unit;
  return out.str();
}

inline std::string in_quotes(const std::string& text) { return "“" + text + "”"; }

/// A name that is a phrase would run into the sentence around it.
inline std::string name_in_sentence(const FieldMap& fields, Index field) {
  const std::string name = fields.name(field);
  const bool phrase = name.contains(' ') && name != "feature " + std::to_string(field);
  return phrase ? in_quotes(name) : name;
}

/// Says how close the two items of some matches are.
class Clauses {
 public:
  Clauses(const FieldMap& fields, const ItemView& items, const std::vector<Edge>& matches)
      : fields_(fields), cells_(fields, items), matches_(matches) {}

  /// It says so if many of the matches lack the field.
  std::string condition(Index field) const {
    constexpr double often = 0.25;
    const auto gaps =
        std::ranges::count_if(matches_, [&](Edge pair) { return cells_.has_gap(pair, field); });
    return closeness(field) + (double(gaps) > often * double(matches_.size()) ? " if known" : "");
  }

  std::string closeness(Index field) const {
    if (fields_.is_all_text(field)) return "similar text overall";
    const std::string name = name_in_sentence(fields_, field);
    const FieldKind kind = fields_.kind(field);
    if (kind == FieldKind::vector) return "close " + name;
    if (kind == FieldKind::number || kind == FieldKind::date) return of_numbers(field, name);
    double filled = 0;
    double equal = 0;
    for (const auto [first, second] : matches_) {
      const std::string a = cells_.key(first, field);
      const std::string b = cells_.key(second, field);
      filled += !a.empty() && !b.empty();
      equal += !a.empty() && a == b;
    }
    if (equal >= nearly_all * filled) return "same " + name;
    return (kind == FieldKind::text   ? "similar "
            : kind == FieldKind::tags ? "shared "
                                      : "usually the same ") +
           name;
  }

 private:
  /// A clause holds for this share of the matches.
  static constexpr double nearly_all = 0.97;

  std::string of_numbers(Index field, const std::string& name) const {
    const bool in_ratio = fields_.schema() && fields_.schema()->fields[field].pivot > 0;
    std::vector<double> gaps;
    std::vector<double> ratios;
    for (const auto [first, second] : matches_) {
      const auto [low, high] =
          std::minmax({cells_.number(first, field), cells_.number(second, field)});
      if (std::isnan(low + high)) continue;
      gaps.push_back(high - low);
      ratios.push_back(high > 0 ? (high - low) / high : 0);
    }
    if (gaps.empty()) return "similar " + name;
    const auto limit = [](std::vector<double> values) {
      const auto place = values.begin() + Index(nearly_all * double(values.size()));
      std::ranges::nth_element(values, place);
      return *place;
    };
    const double gap = limit(gaps);
    if (gap == 0) return "same " + name;
    constexpr double widest_ratio = 0.9;
    if (const double ratio = limit(ratios); in_ratio && ratio > 0 && ratio < widest_ratio) {
      return name + " within about " + roughly(100 * ratio) + "%";
    }
    return name + " within about " + roughly(gap) +
           (fields_.kind(field) != FieldKind::date ? ""
            : roughly(gap) == "1"                  ? " day"
                                                   : " days");
  }

  const FieldMap& fields_;
  Cells cells_;
  const std::vector<Edge>& matches_;
};

/// What sets apart the encoded `items` that have a high `weight`: the fields that go with it most.
struct Traits {
  std::vector<Index> fields;
  std::vector<std::string> names;  ///< As in "high age", or "city “paris”".

  Traits(const FieldMap& map, const std::vector<ItemView::Row>& items,
         const std::vector<double>& weights) {
    constexpr double least_correlation = 0.25;
    constexpr double near_the_best = 0.5;
    constexpr std::size_t most = 3;
    struct Sums {
      double values = 0, squares = 0, products = 0;
    };
    const auto count = static_cast<double>(items.size());
    double mean = 0;
    double variance = 0;
    for (const double weight : weights) mean += weight / count;
    for (const double weight : weights) variance += (weight - mean) * (weight - mean) / count;
    std::map<Index, Sums> sums;
    for (std::size_t at = 0; at < items.size(); ++at) {
      for (const auto& [feature, value] : items[at]) {
        Sums& own = sums[feature];
        own = {own.values + value / count, own.squares + value * value / count,
               own.products + value * (weights[at] - mean) / count};
      }
    }
    std::vector<std::pair<double, Index>> ranked;
    for (const auto& [feature, own] : sums) {
      const double spread = std::sqrt((own.squares - own.values * own.values) * variance);
      if (spread > 0 && map.kind(map.field_of(feature)) != FieldKind::vector)
        ranked.emplace_back(own.products / spread, feature);
    }
    // What items have says more than what they lack.
    const auto strength = [](const auto& entry) {
      return std::max(entry.first, -0.7 * entry.first);
    };
    std::ranges::stable_sort(ranked, std::greater(), strength);
    for (const auto& entry : ranked) {
      if (names.size() == most ||
          strength(entry) < std::max(least_correlation, near_the_best * strength(ranked[0])))
        break;
      add(map, entry.second, entry.first > 0);
    }
  }

 private:
  void add(const FieldMap& map, Index feature, bool more) {
    const Index field = map.field_of(feature);
    const FieldKind kind = map.kind(field);
    if (kind != FieldKind::text && std::ranges::contains(fields, field)) return;
    const std::string name = name_in_sentence(map, field);
    const std::string value = map.value_of(feature);
    if (map.marks_empty(feature)) {
      names.push_back((more ? "no " : "a known ") + name);
    } else if (kind == FieldKind::number || kind == FieldKind::flag) {
      names.push_back((more ? "high " : "low ") + name);
    } else if (kind == FieldKind::date) {
      names.push_back((more ? "a late " : "an early ") + name);
    } else if (value.empty()) {
      return;
    } else if (kind == FieldKind::text) {
      names.push_back((more ? "the word " : "no word ") + in_quotes(value));
    } else {
      names.push_back(name + (more ? " " : " other than ") + in_quotes(value));
    }
    fields.push_back(field);
  }
};

}  // namespace sca::detail
