#pragma once

#include <algorithm>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sca/io/detail/formats/field_cells.hpp"
#include "sca/io/detail/text/name_index.hpp"

namespace sca::io::detail {

/// An index that pandas wrote names the items, unless it only repeats the row numbers.
inline void settle_index(const Table& table, ItemTable& items) {
  items.id_column.clear();
  bool in_order = true;
  for (Index row = 0; row < items.rows(); ++row) {
    const Index number = to_whole(items.ids[row]).value_or(-1);
    if (number < 0 || number >= items.rows()) return;
    in_order = in_order && number == row;
  }
  require(in_order, items.source, ", column 1: the index is the row numbers shuffled, so a pair ",
          "could mean either; say which with ", table.advice("id_column", "1"), " or ",
          table.advice("ignored_columns", "1"));
  items.ids.clear();
}

/// Reads a text table of items: as a matrix if every feature is a number, and else as fields.
class ItemText {
 public:
  /// With a `width`, they are for a model: of a matrix, unless the options have its fields.
  ItemText(const Table& table, const ItemOptions& options, std::optional<Index> width)
      : table_(table), options_(options), columns_(table, options, width), for_model_(width) {}

  ItemTable read() && {
    items_.source = table_.name();
    const bool asked = !options_.fields.empty() || (!for_model_ && !options_.kinds.empty());
    if (asked || (!for_model_ && !columns_.seem_numeric())) {
      read_fields();
    } else if (const Problems not_numbers = read_numbers(); !not_numbers.columns().empty()) {
      read_fields();
      if (for_model_ && !std::get<sca::Table>(items_.values).is_plain()) problems_ = not_numbers;
    }
    take_ids_and_labels();
    if (!problems_.columns().empty()) problems_.raise_any(table_.names(), remedy());
    if (const auto* fields = std::get_if<sca::Table>(&items_.values)) settle(*fields);

    if (columns_.id) {
      const std::string_view name = table_.names()[*columns_.id];
      items_.id_column =
          table_.find(name) == columns_.id ? std::string(name) : std::to_string(*columns_.id + 1);
    }
    if (columns_.id_is_index() && !table_.find(options_.id_column)) settle_index(table_, items_);
    return std::move(items_);
  }

 private:
  void read_parts(RowMatrix<double>* values) {
    parts_ = read_rows(table_, columns_, options_.threads, values);
    lines_.clear();
    for (const ItemRows& part : parts_) lines_.append_range(part.lines);
  }

  Problems read_numbers() {
    items_.features = columns_.feature_names();
    read_parts(&items_.values.emplace<RowMatrix<double>>());
    Problems problems;
    for (const ItemRows& part : parts_) problems.merge(part.problems);
    return problems;
  }

  void read_fields() {
    FieldFinder finder(table_, columns_);
    const std::vector<FieldColumns> fields =
        options_.fields.empty() ? std::move(finder).infer(for_model_ ? KindList() : options_.kinds)
                                : std::move(finder).select(options_.fields);
    sca::Table& values = items_.values.emplace<sca::Table>();
    read_parts(nullptr);
    std::vector<FieldCells> cells;
    cells.reserve(fields.size());
    for (const FieldColumns& field : fields) cells.emplace_back(table_, field);
    sca::detail::parallel_for(std::ssize(cells), options_.threads,
                              [&](Index k) { cells[k].read(parts_, lines_); });
    for (FieldCells& field : cells) {
      problems_.merge(field.problems);
      if (!field.warning.empty() && !for_model_) warn(options_.messages, field.warning);
      field.add_to(values);
    }
  }

  void take_ids_and_labels() {
    Index totals_line = 0;
    items_.ids.reserve(columns_.id ? lines_.size() : 0);
    for (ItemRows& part : parts_) {
      items_.ids.append_range(std::exchange(part.ids, {}) | std::views::as_rvalue);
      items_.labels.append_range(std::exchange(part.labels, {}) | std::views::as_rvalue);
      if (part.count > 0) totals_line = part.totals_line;
    }
    refuse_totals(table_.name(), totals_line);
    NameIndex index(items_.ids);
    for (Index row = 0; row < std::ssize(items_.ids); ++row) {
      const Place place{table_.name(), lines_[row], *columns_.id + 1};
      const Index first = index.add_next();
      if (items_.ids[row].empty()) {
        problems_.add(place, "the id is empty");
      } else if (first != row) {
        problems_.add(place, "the id ", Quoted{items_.ids[row]}, " is also on line ",
                      lines_[first]);
      }
    }
  }

  /// Fields that turn out to be plain numbers, such as prices with a sign, are a matrix after all.
  void settle(const sca::Table& fields) {
    if (options_.fields.empty() && fields.is_plain()) {
      items_.features = columns_.feature_names();
      items_.values = matrix_of(fields);
      return;
    }
    items_.features = names_of(fields);
    if (options_.messages.summary && !for_model_) {
      options_.messages.summary(joined(table_.name(), ": ", kinds_of(fields), '.'));
    }
  }

  static RowMatrix<double> matrix_of(const sca::Table& fields) {
    RowMatrix<double> values(fields.rows(), fields.fields());
    for (Index row = 0; row < values.rows(); ++row) {
      for (Index k = 0; k < values.cols(); ++k) values(row, k) = fields.number(row, k);
    }
    return values;
  }

  /// As in: text "name", "street"; number "age".
  static std::string kinds_of(const sca::Table& fields) {
    constexpr Index most_shown = 30;
    std::string text;
    for (const std::string_view kind : field_kind_names) {
      std::string names;
      Index count = 0;
      for (Index k = 0; k < fields.fields(); ++k) {
        if (to_string(fields.kind(k)) == kind && ++count <= most_shown)
          append_to(names, ", ", joined(Quoted{fields.name(k)}));
      }
      if (count > most_shown) names += joined(" and ", count - most_shown, " more");
      if (count > 0) append_to(text, "; ", joined(kind, ' ', names));
    }
    return text;
  }

  /// What would put the columns with problems right.
  std::string remedy() const {
    std::string handles, as_text;
    for (const auto& [k, problem] : problems_.columns()) {
      if (k == columns_.id) continue;
      append_to(handles, ",", Column(table_, k).handle());
      append_to(as_text, ",", Column(table_, k).handle() + "=text");
    }
    if (handles.empty()) {
      return joined("Give each row its own id, name another column with ",
                    table_.advice("id_column", "COLUMN"), ", or name the rows by number with ",
                    table_.advice("id_column", ids_from_zero), '.');
    }
    if (for_model_) {
      return options_.fields.empty() ? "The model was fitted on numbers with no gaps. Correct "
                                       "those cells, or fit it on a table that has such cells."
                                     : "Correct or empty those cells.";
    }
    const bool few = problems_.columns().size() <= Problems::most_shown;
    const bool word_on_top = table_.header() == false &&
                             std::ranges::any_of(problems_.columns(), [&](const auto& entry) {
                               return is_word(table_.top()[entry.first]);
                             });
    return joined(
        "Correct or empty those cells, read the columns as text with ",
        table_.advice("kinds", few ? as_text : "COLUMN=text"), ", or leave them out with ",
        table_.advice("ignored_columns", few ? handles : "COLUMN"), '.',
        word_on_top
            ? joined(" If the first row is a header, give ", table_.advice("header", "yes"), '.')
            : "");
  }

  const Table& table_;
  const ItemOptions& options_;
  ItemColumns columns_;
  bool for_model_;
  std::vector<ItemRows> parts_;
  std::vector<Index> lines_;
  Problems problems_;
  ItemTable items_;
};

/// Whether the blanks that split a table are rather those between the words of one column.
inline bool is_one_column_of_words(const Table& table) {
  const auto rows = table.first_rows();
  const auto is_wordy = [](const Row& row) {
    return 2 * std::ranges::count_if(row.cells, is_word) > row.size();
  };
  const auto many = [&](const auto& test, Index share) {
    return share * std::ranges::count_if(rows, test) >= std::ssize(rows);
  };
  return table.separator() == " " && many(is_wordy, 2) &&
         (rows[0].size() == 1 ||
          many([&](const Row& row) { return row.size() != table.width(); }, 10));
}

inline ItemTable parse_item_text(File& file, const ItemOptions& options,
                                 std::optional<Index> width) {
  std::optional<Table> table;
  table.emplace(file, TableOptions{options.header, options.separator, {}, options.messages});
  if (options.separator.empty() && is_one_column_of_words(*table))
    table.emplace(file, TableOptions{options.header, "none", {}, options.messages});
  table->set_header(has_item_header(*table, options));
  return ItemText(*table, options, width).read();
}

}  // namespace sca::io::detail
