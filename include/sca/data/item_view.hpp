#pragma once

#include <cmath>
#include <concepts>
#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "sca/support/eigen.hpp"
#include "sca/support/error.hpp"

namespace sca {

/// Any dense or sparse Eigen matrix or expression.
template <class Type>
concept EigenMatrix = requires(const Type& matrix) {
  typename Type::Scalar;
  matrix.derived().eval();
};

/// The caller's items, one a row, in any Eigen type. Like std::string_view it does not own them.
/// Everything past this class sees rows of doubles, so it is compiled once for all input types.
class ItemView {
 public:
  struct Cell {
    Index column;
    double value;
  };
  /// The non-zero cells of a row, in order.
  using Row = std::vector<Cell>;
  using Reader = std::function<void(Index, Row&)>;

  ItemView(Index rows, Index columns, Reader reader)
      : rows_(rows), columns_(columns), reader_(std::move(reader)) {
    constexpr Index limit = std::numeric_limits<int>::max();
    detail::require(rows <= limit && columns <= limit, "the items are ", rows, " x ", columns,
                    ", past the limit of ", limit, " rows or columns");
  }

  template <EigenMatrix Items>
  ItemView(const Items& items) : ItemView(items.rows(), items.cols(), reader_of(items.derived())) {}

  Index rows() const { return rows_; }
  Index cols() const { return columns_; }
  void read(Index row, Row& cells) const { reader_(row, cells); }

  /// A view of the given rows, in that order.
  ItemView select(std::vector<Index> rows) const {
    for (const Index row : rows) {
      detail::require(row >= 0 && row < rows_, "there is no row ", row, " among ", rows_, " items");
    }
    const auto chosen = std::make_shared<const std::vector<Index>>(std::move(rows));
    ItemView view(std::ssize(*chosen), columns_, [reader = reader_, chosen](Index row, Row& cells) {
      reader((*chosen)[row], cells);
    });
    view.source_row_ = [source_row = source_row_, chosen](Index row) {
      return source_row((*chosen)[row]);
    };
    return view;
  }

  /// The same rows, read in another way.
  ItemView with_reader(Reader reader) const {
    ItemView view = *this;
    view.reader_ = std::move(reader);
    return view;
  }

  /// A row's number before any selection, which is what an error must name.
  Index source_row(Index row) const { return source_row_(row); }

  static void check_finite(double value, Index row, Index column) {
    detail::require(std::isfinite(value), "row ", row, ", column ", column, " of the items is ",
                    value, ", but features must be finite");
  }

 private:
  template <class Items>
  static Reader reader_of(const Items& items) {
    using Scalar = typename Items::Scalar;
    if constexpr (std::derived_from<Items, Eigen::SparseMatrixBase<Items>>) {
      if constexpr (std::same_as<Items, SparseRows<Scalar>>) {
        return [&items](Index row, Row& cells) { read_sparse(items, row, cells); };
      } else {
        return [copy = std::make_shared<SparseRows<Scalar>>(items)](Index row, Row& cells) {
          read_sparse(*copy, row, cells);
        };
      }
    } else if constexpr (std::derived_from<Items, Eigen::PlainObjectBase<Items>>) {
      return [&items](Index row, Row& cells) { read_dense(items, row, cells); };
    } else if constexpr ((Items::Flags & Eigen::DirectAccessBit) != 0) {
      // A Map or a block is itself a small view, and often a temporary.
      using Stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
      const Eigen::Map<const Matrix<Scalar>, 0, Stride> map(
          items.data(), items.rows(), items.cols(), Stride(items.colStride(), items.rowStride()));
      return [map](Index row, Row& cells) { read_dense(map, row, cells); };
    } else {
      return [copy = std::make_shared<Matrix<Scalar>>(items)](Index row, Row& cells) {
        read_dense(*copy, row, cells);
      };
    }
  }

  template <class Dense>
  static void read_dense(const Dense& items, Index row, Row& cells) {
    cells.resize(items.cols());
    Index count = 0;
    for (Index column = 0; column < items.cols(); ++column) {
      const auto value = static_cast<double>(items(row, column));
      check_finite(value, row, column);
      cells[count] = {column, value};
      count += value != 0;
    }
    cells.resize(count);
  }

  template <class Scalar>
  static void read_sparse(const SparseRows<Scalar>& items, Index row, Row& cells) {
    cells.clear();
    for (typename SparseRows<Scalar>::InnerIterator cell(items, row); cell; ++cell) {
      const auto value = static_cast<double>(cell.value());
      check_finite(value, row, cell.index());
      if (value != 0) cells.push_back({cell.index(), value});
    }
  }

  Index rows_;
  Index columns_;
  Reader reader_;
  std::function<Index(Index)> source_row_ = std::identity();
};

namespace detail {

inline void check_width(const ItemView& items, Index features, const char* taker = "the model") {
  require(items.cols() == features, "the items have ", items.cols(), " features, but ", taker,
          " takes ", features);
}

/// Calls visit(row, cells) for each row in order.
template <class Visit>
void for_each_row(const ItemView& items, const Visit& visit) {
  ItemView::Row cells;
  for (Index row = 0; row < items.rows(); ++row) {
    items.read(row, cells);
    visit(row, cells);
  }
}

}  // namespace detail
}  // namespace sca
