#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "sca/io/detail/columns/header.hpp"
#include "sca/io/item_table.hpp"

namespace sca::io::detail {

/// Whether the top row's numbers step by one, as the years of a header do.
inline bool top_counts_up(const Table& table) {
  std::vector<double> numbers;
  for (const std::string_view cell : table.top().cells) {
    if (const auto number = to_decimal(cell)) numbers.push_back(*number);
  }
  const auto jumps = [](double before, double now) { return now != before + 1; };
  return numbers.size() > 1 && std::ranges::adjacent_find(numbers, jumps) == numbers.end();
}

inline bool has_item_header(const Table& table, const ItemOptions& options) {
  if (table.header()) return *table.header();
  if (top_has(table, options.id_column) || top_has(table, options.label_column)) return true;
  const auto never = [](std::string_view) { return false; };
  if (find_header(table, never, never).value_or(true)) return true;
  const Row& top = table.top();
  if (counting_run(top) > 1 ||
      (is_word(top[0]) && top_counts_up(table) && to_whole(top[1]) > 1000)) {
    ask_for_header(table, "the numbers count up");
  }
  return false;
}

/// What each column of a table of items is for: as the options say, and else a feature, unless its
/// name or content shows an id, a row counter or a time.
class ItemColumns {
 public:
  enum class Use : std::uint8_t { open, feature, other, ignored };

  std::optional<Index> id, label;
  std::vector<Index> features;

  /// With the `width` of a model, the options may name columns that the table lacks.
  ItemColumns(const Table& table, const ItemOptions& options, std::optional<Index> width)
      : table_(table), width_(width), uses_(table.width(), Use::open) {
    for (const std::string& list : options.ignored_columns) take_list(list, Use::ignored);
    for (const std::string& list : options.feature_columns) take_list(list, Use::feature);
    if (options.id_column != ids_from_one) id = take(options.id_column, Use::other);
    if (!id && options.id_column != ids_from_one && is_index(0)) uses_[*(id = 0)] = Use::other;
    if (options.label_column != "-1" || spare() != 0)
      label = take(options.label_column, Use::other);
    if (!take_models_features(options.features) && spare() != 0) {
      set_aside_by_content(options.id_column.empty());
    }

    std::vector<Index> ignored;
    for (Index k = 0; k < table.width(); ++k) {
      if (uses_[k] == Use::ignored) ignored.push_back(k);
      if (uses_[k] <= Use::feature) features.push_back(k);
    }
    std::string uses = joined(features.size(), features.size() == 1 ? " feature" : " features");
    if (id) uses += ", id is " + column(*id).description();
    if (label) uses += ", label is " + column(*label).description();
    summarize(table, uses, ignored);
  }

  /// Whether the ids are the index that pandas or R wrote.
  bool id_is_index() const {
    return id == 0 && table_.header() == true && is_index_name(table_.names()[0]);
  }

  std::vector<std::string> feature_names() const {
    if (!table_.has_names()) return {};
    std::vector<std::string> names;
    std::unordered_set<std::string_view> seen;
    for (const Index k : features) {
      const std::string_view name = names.emplace_back(table_.names()[k]);
      if (!name.empty() && seen.insert(table_.names()[k]).second) continue;
      fail(table_.place(table_.names(), k),
           name.empty() ? "the column has no name"
                        : joined("a second column is named ", Quoted{name}),
           "; give it a name of its own, or leave it out with ",
           table_.advice("ignored_columns", std::to_string(k + 1)));
    }
    return names;
  }

 private:
  Column column(Index k) const { return {table_, k}; }

  bool is_index(Index k) const {
    return uses_[k] == Use::open && table_.width() > 1 && table_.header() == true &&
           is_index_name(column(k).name());
  }

  /// How many more columns could be features than the model has, if there is one.
  std::optional<Index> spare() const {
    if (!width_) return {};
    return std::ranges::count_if(uses_, [](Use use) { return use <= Use::feature; }) - *width_;
  }

  std::optional<Index> take(std::string_view wanted, Use use) {
    const bool absent =
        width_ && (is_whole(wanted) ? table_.width() == width_ : !table_.find(wanted));
    if (wanted.empty() || absent) return {};
    const Index k = table_.column(wanted);
    uses_[k] = use;
    return k;
  }

  /// One column, or several with commas between.
  void take_list(std::string_view list, Use use) {
    if (table_.find(list)) return void(take(list, use));
    while (!list.empty()) take(trim(take_until(list, ',')), use);
  }

  /// False if no name is in common, for which match_features has the better message.
  bool take_models_features(const std::vector<std::string>& names) {
    std::unordered_set<std::string> wanted;
    for (const std::string& name : names) wanted.insert(lowered(name));
    std::vector<Use> uses = uses_;
    for (Index k = 0; k < table_.width(); ++k) {
      if (uses[k] > Use::feature) continue;
      uses[k] = wanted.contains(lowered(column(k).name())) ? Use::feature : Use::ignored;
    }
    if (!std::ranges::contains(uses, Use::feature)) return false;
    uses_ = uses;
    return true;
  }

  void set_aside_by_content(bool wants_id) {
    for (Index k = 0; k < table_.width() && std::ranges::count(uses_, Use::open) > 1; ++k) {
      if (uses_[k] != Use::open) continue;
      const Column cells = column(k);
      const bool named = !cells.name().empty() && cells.is_named(is_id_name) &&
                         !cells.mostly(is_fraction) && !cells.is_indicator();
      const bool counter = cells.counts_rows() && (k == 0 || to_whole(table_.head()[0][k]) <= 1);
      const bool names = k == 0 && cells.mostly(is_name_like);
      if (wants_id && !id && (named || counter || names) && cells.is_unique()) {
        uses_[*(id = k)] = Use::other;
      } else if (named || counter || cells.holds_times()) {
        uses_[k] = Use::ignored;
      }
      if (uses_[k] == Use::open || !cells.mostly(is_number)) continue;
      warn(table_.options().messages, table_.name(), ": ", cells.description(), " looks like ",
           named     ? "an id"
           : counter ? "a row counter"
                     : "a time",
           ", so it ", id == k ? "names the items" : "is ignored", "; to make it a feature, give ",
           table_.advice("feature_columns", cells.handle()));
    }
  }

  static bool is_name_like(std::string_view cell) {
    // "1,200.50" and "$5" are numbers that are badly written, and must get an error.
    return is_word(cell) && !to_boolean(cell) && !is_date(cell) &&
           std::ranges::any_of(cell, [](char c) { return lower(c) >= 'a' && lower(c) <= 'z'; }) &&
           !is_digit(cell[0]);
  }

  const Table& table_;
  std::optional<Index> width_;
  std::vector<Use> uses_;
};

}  // namespace sca::io::detail
