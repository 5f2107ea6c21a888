#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "sca/io/detail/columns/header.hpp"
#include "sca/io/item_table.hpp"

namespace sca::io::detail {

/// Whether a row's numbers rise as years or wavelengths do: by one, or too often for chance.
inline bool is_rising(const Row& row) {
  std::vector<double> numbers;
  for (const std::string_view cell : row.cells) {
    if (const auto number = to_decimal(cell)) numbers.push_back(*number);
  }
  if (numbers.size() < 2 ||
      std::ranges::adjacent_find(numbers, std::greater_equal()) != numbers.end())
    return false;
  const bool years =
      numbers[0] > 1000 && numbers.back() - numbers[0] < static_cast<double>(numbers.size());
  return years || std::ssize(numbers) >= Column::telling_rows;
}

inline bool has_item_header(const Table& table, const ItemOptions& options) {
  if (table.header()) return *table.header();
  if (top_has(table, options.id_column) || top_has(table, options.label_column)) return true;
  if (!options.fields.empty() && top_has(table, options.fields[0].name)) return true;
  const auto never = [](std::string_view) { return false; };
  if (find_header(table, never, never).value_or(true)) return true;
  const Row& top = table.top();
  const bool rising = is_rising(top) && !table.sample().empty() && !is_rising(table.sample()[0]);
  const bool titled =
      is_word(top[0]) && (is_id_name(top[0]) || is_entity_name(top[0])) && is_number(top[1]);
  if (counting_run(top) > 1 || rising) ask_for_header(table, "the numbers count up");
  if (titled) ask_for_header(table, "it starts with a column's name");
  return false;
}

/// The column of that name or position, or those of a range such as "e0..e383", in the order of
/// their numbers. It is empty if there are none.
inline std::vector<Index> columns_of(const Table& table, std::string_view handle,
                                     bool by_position = true) {
  if (const auto k = table.find(handle); k && (by_position || same_word(table.names()[*k], handle)))
    return {*k};
  const std::size_t dots = handle.find("..");
  if (dots == handle.npos) return {};
  const auto first = numbered(handle.substr(0, dots)), last = numbered(handle.substr(dots + 2));
  if (!first || !last || first->stem != last->stem || last->number < first->number) return {};
  std::map<Index, Index> found;
  for (Index k = 0; k < table.width(); ++k) {
    const auto own = table.has_names() ? numbered(table.names()[k]) : Numbered{"", k + 1};
    if (own && same_word(own->stem, first->stem) && own->number >= first->number &&
        own->number <= last->number)
      found.emplace(own->number, k);
  }
  if (std::ssize(found) != last->number - first->number + 1) return {};
  return {std::from_range, std::views::values(found)};
}

inline bool counts_rows(const ItemOptions& options) {
  return options.id_column == ids_from_zero || options.id_column == ids_from_one;
}

/// What each column of a table of items is for: as the options say, and else a feature, unless its
/// name or content shows an id, a row counter, a time stamp or a label.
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
    for (const auto& [handle, kind] : options.kinds) {
      for (const Index k : columns_of(table, handle)) uses_[k] = Use::feature;
    }
    if (!counts_rows(options)) id = take(options.id_column, Use::other);
    if (is_index(0)) {
      if (!id && !counts_rows(options)) id = 0;
      uses_[0] = id == 0 ? Use::other : Use::ignored;
    }
    if (options.label_column != "-1" || spare() != 0)
      label = take(options.label_column, Use::other);
    if (!take_models_features(options) && spare() != 0) {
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

  /// Whether the sampled features are all numbers.
  bool seem_numeric() const {
    return std::ranges::all_of(table_.sample(), [&](const Row& row) {
      return std::ranges::all_of(features,
                                 [&](Index k) { return is_number(row[k]) || to_boolean(row[k]); });
    });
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
  bool take_models_features(const ItemOptions& options) {
    std::unordered_set<std::string> wanted;
    for (const std::string& name : options.features) {
      wanted.insert(lowered(name));
      if (!name.contains("..")) continue;
      for (const Index k : columns_of(table_, name)) wanted.insert(lowered(column(k).name()));
    }
    for (const Field& field : options.fields) {
      for (const Index k : columns_of(table_, field.name, false)) {
        wanted.insert(lowered(column(k).name()));
        // The model has made it a field, so it is not one of the file's ids or labels alone.
        uses_[k] = Use::feature;
      }
    }
    std::vector<Use> uses = uses_;
    for (Index k = 0; k < table_.width(); ++k) {
      if (uses[k] > Use::feature) continue;
      uses[k] = wanted.contains(lowered(column(k).name())) ? Use::feature : Use::ignored;
    }
    if (!std::ranges::contains(uses, Use::feature)) return false;
    uses_ = uses;
    return true;
  }

  /// Whether the column could only be the names of the rows, or notes on them, in a matrix.
  bool is_aside(Index k) const {
    const Column cells = column(k);
    return has_names(k) || cells.is_named(is_note_name) || cells.is_named(is_id_name) ||
           cells.holds_times();
  }

  bool has_names(Index k) const {
    return (k == 0 || same_word(column(k).name(), "name")) && column(k).mostly(is_name_like);
  }

  /// Beside numbers alone, words name the rows or are notes. Beside other words they are fields.
  bool has_text_fields() const {
    for (Index k = 0; k < table_.width(); ++k) {
      if (uses_[k] > Use::feature || (uses_[k] == Use::open && is_aside(k))) continue;
      if (column(k).mostly([](auto cell) { return !is_value(cell); })) return true;
    }
    return false;
  }

  void set_aside_by_content(bool wants_id) {
    Index open = std::ranges::count_if(uses_, [](Use use) { return use <= Use::feature; });
    const bool records = has_text_fields();
    for (Index k = 0; k < table_.width() && open > 1; ++k) {
      if (uses_[k] != Use::open) continue;
      const Column cells = column(k);
      const char* const sign = sign_of_no_feature(k, records);
      const bool names = has_names(k) && (!records || cells.nearly_all(is_serial));
      const bool notes = !records && cells.is_named(is_note_name) && !cells.mostly(is_number);
      if (!sign && !names && !notes) continue;
      // Numbers that the model was fitted without must not take the place of its row numbers.
      const bool may_name = names || (sign && !width_ && !cells.holds_times());
      const bool is_id =
          wants_id && (!id || (names && id_is_index())) && may_name && cells.is_unique();
      if (names && !sign && !is_id) continue;
      uses_[k] = is_id ? Use::other : Use::ignored;
      if (is_id && id) uses_[*id] = Use::ignored;
      if (is_id) id = k;
      --open;
      if (!sign || (is_id && !cells.mostly(is_number))) continue;
      warn(table_.options().messages, table_.name(), ": ", cells.description(), " looks like ",
           sign, ", so it ", is_id ? "names the items" : "is ignored",
           "; to make it a feature, give ", table_.advice("feature_columns", cells.handle()));
    }
  }

  /// What a column seems to be instead of a feature, or null.
  const char* sign_of_no_feature(Index k, bool records) const {
    const Column cells = column(k);
    if (cells.holds_times()) return is_date_field(cells, records) ? nullptr : "a time";
    // As a feature it would give away the answer to pairs that were made from it.
    if (!label && !width_ && is_one_of(cells.name(), {"label", "class", "target"}) &&
        !cells.mostly(is_fraction))
      return "a label";
    if (cells.counts_rows() && (k == 0 || to_whole(table_.head()[0][k]) <= 1))
      return "a row counter";
    if (k == 0 && cells.rises()) return "an id";
    if (!cells.name().empty() && is_id_name(cells.name())) {
      return cells.mostly(is_fraction) || cells.is_indicator() ? nullptr : "an id";
    }
    if (records && k > 0) return nullptr;  // It may be a phone number.
    // Without a name, only long numbers that come first are suspect.
    const auto is_long = [](std::string_view cell) { return to_whole(cell) >= 10'000; };
    const bool suspect =
        table_.has_names()
            ? hints_at_id(cells.name()) && cells.nearly_all(is_whole)
            : k == 0 && cells.share(is_long) >= 0.85 && !column(table_.width() / 2).mostly(is_long);
    return suspect && cells.rows() >= 4 * Column::telling_rows && cells.is_unique() ? "an id"
                                                                                    : nullptr;
  }

  /// Written dates are a field, unless they only seem to say when rows of numbers were stored.
  static bool is_date_field(const Column& cells, bool records) {
    return !cells.mostly(is_number) &&
           (records || !(cells.name().empty() || is_stamp_name(cells.name())));
  }

  /// Such as "n17" or "rec-17", unlike a name, a street or an address for mail.
  static bool is_serial(std::string_view cell) {
    return is_digit(cell.back()) && cell.find_first_of(" @") == cell.npos;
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
