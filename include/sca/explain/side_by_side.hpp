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
  enum class Verdict { agrees, partly, differs, empty, unused };

  std::string name, first, second;
  Verdict verdict = Verdict::unused;
  double evidence = 0;
};

inline std::string_view to_string(FieldLine::Verdict verdict) {
  constexpr std::string_view names[] = {"agrees", "partly", "differs", "empty", "unused"};
  return names[std::to_underlying(verdict)];
}

/// A pair for a person to check.
struct SideBySide {
  Reasons reasons;
  std::vector<FieldLine> lines;
};

namespace detail {

/// A field agrees when it is much nearer than is usual.
inline FieldLine::Verdict verdict_of(const FieldReason& reason) {
  using enum FieldLine::Verdict;
  constexpr double near = 0.35;
  constexpr double far = 0.8;
  if (reason.usual <= 0)
    return reason.evidence() > 0 ? agrees : reason.evidence() < 0 ? differs : unused;
  return reason.distance < near * reason.usual  ? agrees
         : reason.distance < far * reason.usual ? partly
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
  const auto against =
      std::ranges::find_if(listed, [](const FieldReason& reason) { return reason.evidence() < 0; });
  std::vector<FieldReason> shown(listed.begin(), against);
  std::ranges::stable_partition(shown, [&](const FieldReason& reason) {
    return map.schema() || (cells.number(pair.first, reason.field) != 0 &&
                            cells.number(pair.second, reason.field) != 0);
  });
  shown.resize(std::min(std::ssize(shown), most_for));
  shown.insert(shown.end(), listed.end() - std::min(listed.end() - against, most_against),
               listed.end());
  return shown;
}

}  // namespace detail

inline SideBySide side_by_side(const Explainer& explainer, const ItemView& items, Edge pair) {
  constexpr Index candidates = 200;
  const detail::FieldMap& map = explainer.fields();
  const detail::Cells cells(map, items);
  SideBySide result{explainer.reasons(items, {pair}, candidates)[0], {}};
  for (const FieldReason& reason :
       detail::worth_showing(map, cells, pair, result.reasons.components[0].fields)) {
    FieldLine& line = result.lines.emplace_back(reason.name, cells.text(pair.first, reason.field),
                                                cells.text(pair.second, reason.field),
                                                detail::verdict_of(reason), reason.evidence());
    const bool has_cells = map.schema() && !map.is_all_text(reason.field) &&
                           map.kind(reason.field) != FieldKind::vector;
    if (has_cells && line.verdict != FieldLine::Verdict::unused &&
        (cells.key(pair.first, reason.field).empty() ||
         cells.key(pair.second, reason.field).empty())) {
      line.verdict = FieldLine::Verdict::empty;
    }
  }
  return result;
}

}  // namespace sca
