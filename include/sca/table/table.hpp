#pragma once

// Tables with text, categories and empty cells. Link the target sca::table, which brings utf8proc.

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sca/table/detail/features.hpp"
#include "sca/table/detail/records.hpp"

namespace sca {

/// Items as named columns. It goes wherever a matrix of items does. A model finds its fields in a
/// table by their names, and reads them as the kinds that it was fitted on.
class Table final : public Columns {
 public:
  /// Cells as they are written in a file. Unless `kind` is given, it is inferred.
  void add(std::string name, std::vector<std::string> cells, std::optional<FieldKind> kind = {}) {
    add({.field = {std::move(name)}, .texts = std::move(cells)}, kind);
  }

  /// NaN is an empty cell. A date is in days since 1970.
  void add(std::string name, std::vector<double> numbers, std::optional<FieldKind> kind = {}) {
    constexpr double furthest_day = 1e7;
    const double limit =
        kind == FieldKind::date ? furthest_day : std::numeric_limits<double>::max();
    for (Index row = 0; row < std::ssize(numbers); ++row) {
      detail::require(!(std::abs(numbers[row]) > limit), "row ", row, " of the column \"", name,
                      "\" is ", numbers[row], ", which is too large: mend or empty that cell");
    }
    add({.field = {std::move(name)}, .numbers = std::move(numbers)}, kind);
  }

  /// One field from a matrix with a row for each item, such as embeddings. A row of zeros is empty.
  void add(std::string name, const ItemView& vectors) {
    constexpr Index widest = 1 << 14;
    constexpr double largest = 1e15;
    detail::require(vectors.cols() >= 1 && vectors.cols() <= widest, "the field \"", name,
                    "\" has ", vectors.cols(), " numbers a row, but a vector must have from 1 to ",
                    widest);
    RowMatrix<float> values = RowMatrix<float>::Zero(vectors.rows(), vectors.cols());
    detail::for_each_row(vectors, [&](Index row, const ItemView::Row& cells) {
      for (const auto& [column, value] : cells) {
        detail::require(std::abs(value) < largest, "row ", row, " of the field \"", name,
                        "\" holds ", value, ", which is too large: rescale the vectors");
        values(row, column) = static_cast<float>(value);
      }
    });
    add({.field = {.name = std::move(name), .width = vectors.cols()}, .vectors = std::move(values)},
        FieldKind::vector);
  }

  /// Adds the rows of a table that has these columns too, in any order.
  void append(const Table& other) {
    std::vector<detail::Column> joined = columns_;
    for (detail::Column& column : joined) {
      const detail::Column& more = other.columns_[other.find(column.field)];
      if (column.field.kind == FieldKind::vector) {
        column.vectors.conservativeResize(rows() + more.rows(), Eigen::NoChange);
        column.vectors.bottomRows(more.rows()) = more.vectors;
      } else if (column.texts.empty() && more.texts.empty()) {
        column.numbers.append_range(more.numbers);
      } else {
        std::vector<std::string> texts;
        for (const detail::Column* part : {&std::as_const(column), &more}) {
          for (Index row = 0; row < part->rows(); ++row) texts.push_back(part->cell(row));
        }
        column.texts = std::move(texts);
        column.numbers.clear();
      }
      settle(column);
    }
    columns_ = std::move(joined);
  }

  Index rows() const { return columns_.empty() ? 0 : columns_[0].rows(); }
  Index fields() const override { return std::ssize(columns_); }
  const std::string& name(Index field) const override { return columns_.at(field).field.name; }
  FieldKind kind(Index field) const override { return columns_.at(field).field.kind; }

  /// A name in another case will do, if the exact one is absent.
  Index find(const Field& field) const override {
    const auto name_of = [](const detail::Column& column) { return column.field.name; };
    auto found = std::ranges::find(columns_, field.name, name_of);
    if (found == columns_.end()) {
      found = std::ranges::find_if(columns_, [&](const detail::Column& column) {
        return std::ranges::equal(column.field.name, field.name, {}, detail::ascii_lower,
                                  detail::ascii_lower);
      });
    }
    detail::require(found != columns_.end(), "the table has no column \"", field.name, '"');
    detail::require(found->field.width == field.width, "the column \"", field.name, "\" has ",
                    std::max<Index>(found->field.width, 1), " values a row, but must have ",
                    std::max<Index>(field.width, 1));
    return found - columns_.begin();
  }

  bool is_plain() const override {
    return std::ranges::all_of(columns_, [](const detail::Column& column) {
      const FieldKind kind = column.field.kind;
      return (kind == FieldKind::number || kind == FieldKind::flag) && !column.has_gaps;
    });
  }

  std::string cell(Index row, Index field) const override { return at(row, field).cell(row); }
  std::string folded(Index row, Index field) const override { return at(row, field).folded(row); }

  double number(Index row, Index field, const Field& as) const override {
    return kind(field) == FieldKind::vector ? detail::no_number : at(row, field).number(row, as);
  }
  double number(Index row, Index field) const { return number(row, field, at(row, field).field); }

  std::span<const float> vector(Index row, Index field) const override {
    const detail::Column& column = at(row, field);
    if (column.field.width == 0 || column.is_empty(row, column.field)) return {};
    return {column.vectors.row(row).data(), static_cast<std::size_t>(column.field.width)};
  }

  /// Like any ItemView, it refers to the table.
  operator ItemView() const {
    const auto read = [this](Index row, ItemView::Row& cells) {
      cells.clear();
      for (Index field = 0; field < fields(); ++field) {
        const double value = number(row, field, {.name = {}, .kind = FieldKind::flag});
        detail::require(!std::isnan(value), "row ", row, " of the column \"", name(field),
                        "\" is no number, but this takes only numbers: fill it in, or fit a model "
                        "on a table that has such cells");
        if (value != 0) cells.push_back({field, value});
      }
    };
    return ItemView(rows(), fields(), read).of_table(*this);
  }

  Schema describe(const ItemView& rows) const override {
    detail::Excerpt excerpt{{}, source_rows(rows)};
    for (const detail::Column& column : columns_) excerpt.columns.push_back(&column);
    return detail::Describer(std::move(excerpt)).run();
  }

  ItemView encode(const ItemView& rows, std::shared_ptr<const Schema> schema,
                  const std::vector<bool>& needed, int threads) const override {
    detail::Excerpt excerpt{{}, source_rows(rows)};
    for (const Field& field : schema->fields) excerpt.columns.push_back(&columns_[find(field)]);
    const RecordList records(
        std::make_shared<detail::TableRecords>(excerpt, *schema, needed, threads));
    const Index width = schema->features();
    const auto features =
        std::make_shared<detail::TableFeatures>(std::move(excerpt), std::move(schema));
    return rows.encoded(
        width, [features](Index row, ItemView::Row& cells) { features->read(row, cells); },
        records);
  }

 private:
  const detail::Column& at(Index row, Index field) const {
    detail::require(row >= 0 && row < rows() && field >= 0 && field < fields(), "there is no row ",
                    row, ", field ", field, " in a table of ", rows(), " x ", fields());
    return columns_[field];
  }

  static std::vector<Index> source_rows(const ItemView& view) {
    std::vector<Index> rows(view.rows());
    for (Index row = 0; row < view.rows(); ++row) rows[row] = view.source_row(row);
    return rows;
  }

  void add(detail::Column column, std::optional<FieldKind> kind) {
    using detail::require;
    const std::string& title = column.field.name;
    require(columns_.empty() || column.rows() == rows(), "the column \"", title, "\" has ",
            column.rows(), " rows, but the table has ", rows());
    for (const detail::Column& other : columns_) {
      require(other.field.name != title, "two columns are named \"", title, "\": rename one");
    }
    require((kind == FieldKind::vector) == (column.field.width > 0), "the column \"", title,
            "\" is not a matrix, so it cannot be a vector");
    column.inferred = !kind;
    column.field.kind = kind.value_or(FieldKind::number);
    settle(column);
    columns_.push_back(std::move(column));
  }

  /// Infers what is not known of a column, and refuses a cell that is not of its kind.
  static void settle(detail::Column& column) {
    Field& field = column.field;
    const detail::CellSample sample = detail::sample_cells(column.texts);
    if (column.inferred && !column.texts.empty()) {
      field.kind = detail::infer_kind(sample);
    } else if (column.inferred) {
      const auto is_flag = [](double x) { return x == 0 || x == 1 || std::isnan(x); };
      field.kind =
          std::ranges::all_of(column.numbers, is_flag) ? FieldKind::flag : FieldKind::number;
    }
    field.day_first =
        field.kind == FieldKind::date && !sample.empty() && detail::has_day_first(sample);
    if (field.kind != FieldKind::number && field.kind != FieldKind::flag) return;
    for (Index row = 0; row < column.rows(); ++row) {
      column.has_gaps |= std::isnan(column.number(row, field));
    }
  }

  std::vector<detail::Column> columns_;
};

}  // namespace sca
