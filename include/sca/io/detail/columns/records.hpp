#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "sca/io/detail/columns/forms.hpp"
#include "sca/io/detail/columns/roles.hpp"
#include "sca/io/detail/table/problems.hpp"
#include "sca/io/items.hpp"

namespace sca::io::detail {

/// A file of pairs, comparisons or cells, as records with a cell of text for each role. A table has
/// one record a row. For two ids, adjacency lists and matrices give records too.
class Records {
 public:
  /// The rows and columns of a matrix without names stand for `items`, if there are any.
  Records(File file, const TableOptions& options, Shape shape, const ItemTable* items = nullptr)
      : file_(std::move(file)),
        options_(options),
        items_(items),
        cells_(shape.roles.size()),
        columns_(shape.roles.size(), no_column) {
    const bool two_ids = !shape.is_id(2);
    if (two_ids && take_matrix(std::ssize(shape.roles))) return;
    if (const auto array = parse_array(file_)) {
      file_.bytes = array_to_csv(array_values(file_, *array), std::ssize(shape.roles));
      options_.header = false;
    }
    Table& table = table_.emplace(file_, options_);
    const bool found_out = options.columns.empty();
    if (found_out) refuse_other_kinds(two_ids);
    if (two_ids && (options.columns == "matrix" || (found_out && is_named_square(table)))) {
      form_ = Form::matrix;
      table.set_header(true);
      summarize(table, "a matrix, with ids in its first row and column", {});
    } else if (two_ids &&
               (options.columns == "lists" || (found_out && is_adjacency_lists(table, shape)))) {
      form_ = Form::lists;
      table.set_header(table.header().value_or(false), false);
      summarize(table, "adjacency lists, each an id and then those that it is linked to", {});
    } else {
      roles_.emplace(table, std::move(shape));
      for (std::size_t role = 0; role < columns_.size(); ++role) columns_[role] = (*roles_)[role];
    }
  }
  Records(const Records&) = delete;
  Records& operator=(const Records&) = delete;

  std::string_view name() const { return file_.name; }
  const Messages& messages() const { return options_.messages; }
  Advice advice(std::string_view option, std::string_view value) const {
    return {messages(), option, value};
  }
  bool is_matrix() const { return form_ == Form::matrix; }
  bool has(std::size_t role) const {
    return roles_ ? (*roles_)[role] >= 0 : role < 2 || (role == 2 && is_matrix());
  }

  /// The sampled cells of a role, if it has a column of a table.
  std::optional<Column> column(std::size_t role) const {
    return roles_ && has(role) ? std::optional(Column(*table_, columns_[role])) : std::nullopt;
  }

  /// The option that moves `role` to the column `handle`.
  std::string option_for(std::size_t role, std::string_view handle) const {
    return roles_ ? roles_->with(role, handle) : joined(advice("columns", "COLUMN,COLUMN"));
  }

  /// Calls `visit` with each record in turn as the current one. Its errors get the line in front.
  /// What it has refused is reported at the end, all columns together.
  void for_each(const std::function<void()>& visit) {
    const auto emit = [&] {
      try {
        visit();
      } catch (const Error& error) {
        fail(Place{name(), line_}, error.what());
      }
    };
    if (matrix_) {
      for_each_entry(emit);
    } else {
      Index totals_line = 0;
      table_->for_each([&](const Row& row) {
        for_each_in(row, emit);
        totals_line = is_matrix() ? totals_line_of(row) : 0;
      });
      refuse_totals(name(), totals_line);
    }
    if (problems_.columns().empty()) return;
    const bool by_place = roles_ && !table_->has_names() && options_.columns.empty();
    problems_.raise_any(
        table_ ? table_->names() : Row(),
        by_place ? "If a column has the wrong role, change it in " + roles_->option() : "");
  }

  // These are about the current record.

  std::string_view operator[](std::size_t role) const { return cells_[role]; }

  template <class... Parts>
  void refuse(std::size_t role, const Parts&... parts) {
    problems_.add({name(), line_, columns_[role] + 1}, parts...);
  }

  /// A number, or a verdict as 1 or 0. Anything else is refused.
  std::optional<double> number(std::size_t role) {
    if (!table_) return to_number(cells_[role]);
    auto value = table_->number(cells_[role]);
    if (!value) value = to_verdict(cells_[role]);
    if (!value) problems_.add_no_number(*table_, {name(), line_, columns_[role] + 1}, cells_[role]);
    return value;
  }

  /// It is `absent` if the file has no such column.
  double weight(std::size_t role, double absent = 1) {
    const double value = has(role) ? number(role).value_or(1) : absent;
    if (value == 0 || (value >= 1e-30 && value <= 1e30)) return value;
    refuse(role, "expected a weight of 0 or from 1e-30 to 1e30, but found ", Quoted{cells_[role]});
    return 1;
  }

 private:
  enum class Form : std::uint8_t { rows, lists, matrix };

  /// Reads a matrix without names, if the file is one. A dense one must be too wide for `roles`,
  /// and as text it must have a column for each item.
  bool take_matrix(Index roles) {
    const auto array = parse_array(file_);
    const bool market = is_matrix_market(file_);
    if (market || is_zip(file_.bytes) || (array && array->cols > roles && array->rows > 2)) {
      matrix_ = parse_matrix(file_);
    } else if (!array && items_ && items_->rows() > roles && options_.columns.empty()) {
      const Table table(file_, options_);
      if (table.width() != items_->rows() || !std::ranges::all_of(table.top().cells, is_number) ||
          !std::ranges::all_of(table.first_rows(), [&](const Row& row) { return table.fits(row); }))
        return false;
      matrix_ = parse_item_text(file_, {.header = options_.header, .separator = options_.separator},
                                table.width());
    }
    if (!matrix_) return false;
    require(!items_ || items_->parts.empty(), name(),
            ": a matrix cannot join two tables; list one pair a row");
    if (items_ && (matrix_->rows() != items_->rows() || matrix_->cols() != items_->rows())) {
      fail(name(), ": the matrix is ", matrix_->rows(), " by ", matrix_->cols(),
           ", but needs a row and a column for each of the ", items_->rows(), " items");
    }
    counts_from_ = market;
    form_ = Form::matrix;
    if (messages().summary) {
      messages().summary(joined(name(), ": a matrix, whose rows and columns ",
                                items_ ? "are the items" : joined("count from ", counts_from_),
                                '.'));
    }
    return true;
  }

  void refuse_other_kinds(bool two_ids) const {
    require(!is_lfw(file_.bytes), name(),
            ": this is the pairs format of Labeled Faces in the Wild, which is not read; ",
            "write rows of first, second and label, with one id for each image");
    const Row& top = table_->top();
    const bool triplets = same_word(top[0], "anchor") && is_word(top[2]) &&
                          !is_label_name(top[2]) && !Column(*table_, 2).mostly(is_fraction) &&
                          !Column(*table_, 2).is_indicator();
    require(!two_ids || !items_ || !triplets, name(), ": these are triplets; use ",
            advice("reader", "triplets"), ", or take two columns with ",
            advice("columns", "first=1,second=2"));
  }

  void for_each_in(const Row& row, const std::function<void()>& emit) {
    line_ = row.line;
    if (form_ != Form::lists) table_->check_width(row);
    if (form_ == Form::rows) {
      for (std::size_t role = 0; role < cells_.size(); ++role) {
        if (columns_[role] >= 0) cells_[role] = row[columns_[role]];
      }
      return emit();
    }
    for (Index k = 1; k < row.used(); ++k) {
      if (is_matrix() ? is_missing(row[k]) : row[k].empty()) continue;
      std::ranges::copy(std::array{row[0], (is_matrix() ? table_->names() : row)[k], row[k]},
                        cells_.begin());
      std::ranges::copy(std::array{Index{0}, k, k}, columns_.begin());
      emit();
    }
  }

  void for_each_entry(const std::function<void()>& emit) {
    const auto id = [&](Index k) {
      return items_ ? items_->id(k) : std::to_string(k + counts_from_);
    };
    const auto walk = [&]<class Matrix>(const Matrix& values) {
      for (Index row = 0; row < values.rows(); ++row) {
        for (Eigen::InnerIterator<Matrix> entry(values, row); entry; ++entry) {
          const std::string first = id(row), second = id(entry.col());
          const std::string value = number_text(entry.value());
          std::ranges::copy(std::array<std::string_view, 3>{first, second, value}, cells_.begin());
          emit();
        }
      }
    };
    const auto* const dense = std::get_if<RowMatrix<double>>(&matrix_->values);
    dense ? walk(*dense) : walk(std::get<SparseRows<double>>(matrix_->values));
  }

  File file_;
  TableOptions options_;
  const ItemTable* items_;
  Form form_ = Form::rows;
  std::optional<Table> table_;
  std::optional<Roles> roles_;
  std::optional<ItemTable> matrix_;
  Index counts_from_ = 0;  ///< The number of the matrix's first row.
  Problems problems_;

  std::vector<std::string_view> cells_;
  std::vector<Index> columns_;
  Index line_ = 0;
};

}  // namespace sca::io::detail
