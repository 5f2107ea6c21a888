#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "sca/io/detail/columns/header.hpp"
#include "sca/io/item_ids.hpp"

namespace sca::io::detail {

/// A table that says something of each item: by its id if a column has the ids, and else in order.
class LabelTable {
 public:
  LabelTable(File& file, const ItemTable& items, TableOptions options, const std::string& wanted)
      : items_(items), ids_(items), table_(std::in_place, file, options) {
    // Blanks and bars are part of a label such as "New York", unless each row has its own start.
    const bool doubtful = table_->separator() == " " || table_->separator() == "|";
    if (doubtful && options.separator.empty() && wanted.empty() && !starts_differ()) {
      options.separator = "none";
      table_.emplace(file, options);
    }
    skip_title();
    if (!items.ids.empty()) key_ = find_key();
    table_->set_header(
        table_->header() ? *table_->header() : top_has(*table_, wanted) || has_header(), false);
    for (Index k = is_indexed(); k < table_->width(); ++k) {
      if (k != key_) others_.push_back(k);
    }
    if (!wanted.empty()) named_ = table_->column(wanted);
    for (const Index k : others_) {
      const std::string_view name = table_->names()[k];
      if (wanted.empty() && is_label_name(name) && (!named_ || same_word(name, "label")))
        named_ = k;
    }
  }

  const Table& table() const { return *table_; }
  std::optional<Index> key() const { return key_; }

  /// The column that the options or its name mark as the labels.
  std::optional<Index> named() const { return named_; }

  /// The columns that are neither ids nor an index.
  const std::vector<Index>& others() const { return others_; }

  /// Whether a column is neither ids nor an index. A row of tags may be wider than the table.
  bool is_other(Index k) const { return k >= is_indexed() && k != key_; }

  void describe(const std::string& use, const std::vector<Index>& used) const {
    std::vector<Index> ignored;
    for (Index k = 0; k < table_->width(); ++k) {
      if (k != key_ && !std::ranges::contains(used, k)) ignored.push_back(k);
    }
    summarize(
        *table_,
        use + (key_ ? ", id is " + Column(*table_, *key_).description() : ", in the items' order"),
        ignored);
  }

  /// Calls visit(item, row) on each row.
  void for_each(const std::function<void(Index, const Row&)>& visit) const {
    Index count = 0;
    bool row_numbers = is_indexed() && key_ == 0, moved = false;
    table_->for_each([&](const Row& row) {
      const std::optional<Index> item = key_ ? ids_.find(row[*key_]) : count;
      if (!item)
        fail(table_->place(row, *key_),
             ids_.why_unknown(row[*key_], false, table_->options().messages));
      if (*item < items_.rows()) visit(*item, row);
      row_numbers = row_numbers && to_whole(row[0]) == count;
      moved = moved || item != count;
      ++count;
    });
    require(!row_numbers || !moved, table_->place(table_->top(), 0),
            "the index may hold ids or row numbers; name it if it holds ids, or remove it");
    if (key_) return;
    check_count(table_->name(), count, items_);
    for (const Index k : others_) {
      const Column column(*table_, k);
      if (k == named_ || others_.size() == 1 || !column.is_named(is_id_name) ||
          column.counts_rows())
        continue;
      warn(table_->options().messages, table_->name(), ": the rows are taken in order, as ",
           column.description(), " holds no ids that ", items_.source, " has");
    }
  }

  static void check_count(std::string_view file, Index count, const ItemTable& items) {
    require(count == items.rows(), file, ": there are ", count, " labels for the ", items.rows(),
            " items of ", items.source,
            "; give one each, and write \"\" for an item with no label");
  }

 private:
  bool is_indexed() const { return table_->header() != false && top_has_index(*table_); }

  bool starts_differ() const {
    std::unordered_set<std::string_view> starts;
    return std::ranges::all_of(
               table_->first_rows(),
               [&](const Row& row) { return row.size() > 1 && starts.insert(row[0]).second; }) ||
           (!items_.ids.empty() &&
            Column(*table_, 0).nearly_all([&](auto cell) { return ids_.find(cell).has_value(); }) &&
            !ids_.numeric());
  }

  /// In one column, only a gap and then a header tell a title from a label. CSV writers spell that
  /// gap "", which is also how an item has no label.
  void skip_title() {
    const auto rows = table_->first_rows();
    const auto is_header = [](const Row& row) { return is_label_name(row[0]); };
    const auto header = std::ranges::find_if(rows, is_header);
    if (table_->width() > 1 || header == rows.begin() || header == rows.end()) return;
    if (header->after_gap || (header == rows.begin() + 2 && rows[1][0].empty() &&
                              std::ranges::count_if(rows, is_header) == 1)) {
      table_->start_at(*header);
    }
  }

  /// The first column in which most rows name an item. Class numbers may equal ids by chance, so
  /// numbers must differ from row to row, or have an id's name.
  std::optional<Index> find_key() const {
    if (table_->width() == 1 && ids_.numeric()) return {};
    for (Index k = 0; k < table_->width(); ++k) {
      const Column column(*table_, k);
      const bool varied =
          !ids_.numeric() || 2 * column.distinct() > column.rows() || is_id_name(table_->top()[k]);
      if (varied && column.mostly([&](auto cell) { return ids_.find(cell).has_value(); })) return k;
    }
    return {};
  }

  /// Labels are any text, so the evidence for a header is that it names no item, does not come
  /// again as a label, and makes one row too many.
  bool has_header() const {
    const Table& table = *table_;
    const Row& top = table.top();
    if (top_has_index(table)) return true;
    if (key_ && ids_.find(top[*key_])) return false;

    const std::string_view last = top[std::max<Index>(top.used(), 1) - 1];
    Index rows = 0;
    bool gaps = false, repeats = false, numbers = true;
    Splitter splitter(top.start, top.line, table.separator());
    Row row;
    for (splitter.next_row(row); splitter.next_row(row); ++rows) {
      repeats = repeats || std::ranges::contains(row.cells, last);
      numbers = numbers && !is_word(row[table.width() - 1]);
      gaps = gaps || row.after_gap;
    }
    const bool word = !repeats && is_word(last);
    if (word && numbers && rows > 0) return true;
    if (!repeats && std::ranges::any_of(top.cells, is_label_name)) return true;
    if (key_) {
      const std::string_view name = top[*key_];
      if (word && (is_id_name(name) || is_one_of(name, {"name", "item"}) ||
                   (ids_.numeric() && is_word(name))))
        return true;
      ask_for_header(table, joined(Quoted{name}, " is not an item's id"));
    }
    if (rows == items_.rows()) {
      if (!word) ask_for_header(table, joined("there is one label more than the ", rows, " items"));
      return true;
    }
    // A header and a blank line for an unlabelled item would also add up, and shift the labels.
    if (word && gaps && rows + 1 == items_.rows())
      ask_for_header(table,
                     "a blank line may stand for an item with no label, which is written \"\"");
    return false;
  }

  const ItemTable& items_;
  ItemIds ids_;
  std::optional<Table> table_;
  std::optional<Index> key_, named_;
  std::vector<Index> others_;
};

}  // namespace sca::io::detail
