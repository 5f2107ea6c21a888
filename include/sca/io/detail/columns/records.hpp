#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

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
        columns_(shape.roles.size(), Roles::none) {
    const bool two_ids = shape.roles[2].kind != Role::id;
    if (two_ids && (is_zip(file_.bytes) || is_matrix_market(file_))) {
      counts_from_ = !is_zip(file_.bytes);
      matrix_ = parse_matrix(file_);
      const bool square =
          !items || (matrix_->rows() == items->rows() && matrix_->cols() == items->rows());
      require(square, name(), ": the matrix is ", matrix_->rows(), " by ", matrix_->cols(),
              ", but needs a row and a column for each of the ", items ? items->rows() : 0,
              " items");
      form_ = Form::matrix;
      return;
    }
    Table& table = table_.emplace(file_, options);
    if (options.columns.empty()) refuse_lfw();
    require(!two_ids || !items || !options.columns.empty() || table.width() < 3 ||
                !same_word(table.top()[0], "anchor") || !is_word(table.top()[2]) ||
                is_label_name(table.top()[2]),
            name(), ": these are triplets; use ", advice("reader", "triplets"),
            ", or take two columns with ", advice("columns", "first=1,second=2"));
    if (two_ids &&
        (options.columns == "matrix" || (options.columns.empty() && is_named_square()))) {
      form_ = Form::matrix;
      table.set_header(true);
      summarize(table, "a matrix, with ids in its first row and column", {});
    } else if (two_ids &&
               (options.columns == "lists" || (options.columns.empty() && is_ragged(shape)))) {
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
      table_->for_each([&](const Row& row) { for_each_in(row, emit); });
    }
    problems_.raise_any(table_ ? table_->names() : Row());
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

  /// Whether the names along the top are those down the side.
  bool is_named_square() const {
    const Row& top = table_->top();
    const auto rows = table_->head();
    const Index size = table_->width() - 1;
    if (size < 2 || is_number(top[0]) ||
        std::ssize(rows) != std::min(size, std::max(std::ssize(rows), sampled_rows / 2)))
      return false;
    return std::ranges::all_of(rows, [&](const Row& row) {
      return row[0] == top[1 + (&row - rows.data())] && !is_word(row[1]);
    });
  }

  /// Whether rows have many lengths, and each starts with an id of its own.
  bool is_ragged(const Shape& shape) const {
    std::set<Index> lengths;
    std::set<std::string_view> starts;
    Index odd = 0;
    const auto rows = table_->first_rows();
    for (const Row& row : rows) {
      const auto is_id = [&](std::string_view cell) {
        return cell.empty() || shape.could_be_id(cell);
      };
      if (!starts.insert(row[0]).second || !std::ranges::all_of(row.cells, is_id)) return false;
      lengths.insert(row.used());
      odd += row.used() != table_->width();
    }
    return lengths.size() > 2 && 4 * odd > std::ssize(rows);
  }

  /// Its rows of three cells would pass for pairs.
  void refuse_lfw() const {
    const auto pattern = [](std::string_view line) {
      std::string kinds;
      while (!trim(line).empty()) kinds += is_whole(take_word(line)) ? '1' : 'a';
      return kinds;
    };
    const std::string_view text(file_.bytes.data(), file_.bytes.find_last_not_of('\n') + 1);
    Lines lines{text};
    const std::string counts = pattern(lines.take());
    require((counts != "1" && counts != "11") || pattern(lines.take()) != "a11" ||
                pattern(text.substr(text.rfind('\n') + 1)) != "a1a1",
            name(), ": this is the pairs format of Labeled Faces in the Wild, which is not read; ",
            "write rows of first, second and label, with one id for each image");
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
          std::array<char, 32> digits{};
          char* const end = std::to_chars(digits.data(), &digits.back(), entry.value()).ptr;
          std::ranges::copy(std::array<std::string_view, 3>{first, second, {digits.data(), end}},
                            cells_.begin());
          emit();
        }
      }
    };
    std::visit(walk, matrix_->values);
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
