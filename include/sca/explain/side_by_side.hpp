#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sca/explain/explainer.hpp"

namespace sca {

/// One field of two items, and what the pair's leading component makes of it.
struct FieldLine {
  enum class Verdict {
    agrees,
    partly,
    differs,
    empty,
    in_text,  ///< It counts as a part of all the text.
    minor,    ///< The component gives it little weight, or none.
  };

  std::string name, first, second;
  Verdict verdict = Verdict::minor;
  double evidence = 0;
};

inline std::string_view to_string(FieldLine::Verdict verdict) {
  constexpr std::string_view names[] = {"agrees", "partly", "differs", "empty", "in text", "minor"};
  return names[std::to_underlying(verdict)];
}

/// A pair for a person to check.
struct SideBySide {
  Reasons reasons;
  std::vector<FieldLine> lines;
};

namespace detail {

/// A field agrees when it is much nearer than is usual, and not too far for the component.
inline FieldLine::Verdict verdict_of(const FieldReason& reason, double least_evidence,
                                     double decisive) {
  using enum FieldLine::Verdict;
  constexpr double near = 0.35;
  constexpr double far = 0.9;
  if (std::max(std::abs(reason.usual), std::abs(reason.distance)) <= least_evidence) return minor;
  const double usual = std::max(reason.usual, 0.0);
  if (reason.distance > decisive && reason.distance < near * usual) return differs;
  return reason.distance <= near * usual ? agrees
         : reason.distance < far * usual ? partly
                                         : differs;
}

/// A short record is shown whole. Of a long one, these are the fields that speak most for the pair
/// and against it. What both items have comes before what both lack, which any pair may share.
inline std::vector<FieldReason> worth_showing(const FieldMap& map, const Cells& cells, Edge pair,
                                              std::vector<FieldReason> listed) {
  constexpr Index short_record = 10;
  constexpr Index most_for = 5;
  constexpr Index most_against = 2;
  std::erase_if(listed,
                [](const FieldReason& reason) { return reason.field == FieldReason::others; });
  if (map.size() <= short_record) {
    for (Index field = 0; field < map.size(); ++field) {
      if (!std::ranges::contains(listed, field, &FieldReason::field) && !map.is_all_text(field)) {
        listed.push_back({field, map.name(field)});
      }
    }
    std::ranges::sort(listed, {}, &FieldReason::field);
    return listed;
  }
  const auto against = std::ranges::partition_point(
      listed, [](const FieldReason& reason) { return reason.evidence() > 0; });
  std::vector<FieldReason> shown(listed.begin(), against);
  if (!map.schema()) {
    // In a row that is brought to unit length, a very small number is as good as absent.
    constexpr double trace = 0.05;
    const auto common = [&](const FieldReason& reason) {
      return std::min(std::abs(cells.number(pair.first, reason.field)),
                      std::abs(cells.number(pair.second, reason.field)));
    };
    double least = 0;
    for (const FieldReason& reason : shown)
      least = std::max(least, map.encoder() ? trace * common(reason) : 0);
    std::ranges::stable_partition(
        shown, [&](const FieldReason& reason) { return common(reason) > least; });
  }
  shown.resize(std::min(std::ssize(shown), most_for));
  listed.erase(listed.begin(), against);
  std::erase_if(
      listed, [](const FieldReason& reason) { return reason.distance <= std::abs(reason.usual); });
  shown.insert(shown.end(), listed.end() - std::min(std::ssize(listed), most_against),
               listed.end());
  return shown;
}

}  // namespace detail

inline SideBySide side_by_side(const Explainer& explainer, const ItemView& items, Edge pair) {
  constexpr Index candidates = 200;
  constexpr double minor_share = 0.04;  // Of the field that weighs most.
  const detail::FieldMap& map = explainer.fields();
  const detail::Cells cells(map, items);
  SideBySide result{explainer.reasons(items, {pair}, candidates)[0], {}};
  const std::vector<FieldReason>& listed = result.reasons.components[0].fields;
  double greatest = 0;
  for (const FieldReason& reason : listed)
    greatest = std::max(greatest, reason.field < 0 ? 0 : reason.usual);
  const bool reads_all = std::ranges::any_of(
      listed, [&](const FieldReason& reason) { return map.is_all_text(reason.field); });
  for (const FieldReason& reason : detail::worth_showing(map, cells, pair, listed)) {
    using enum FieldLine::Verdict;
    const Index field = reason.field;
    FieldLine::Verdict verdict = detail::verdict_of(
        reason, minor_share * greatest, explainer.decisive(result.reasons.components[0].component));
    if (verdict == minor && reads_all && map.kind(field) == FieldKind::text &&
        !map.is_all_text(field))
      verdict = in_text;
    if (cells.has_gap(pair, field)) verdict = empty;
    result.lines.emplace_back(reason.name, cells.text(pair.first, field),
                              cells.text(pair.second, field), verdict, reason.evidence());
  }
  return result;
}

}  // namespace sca
