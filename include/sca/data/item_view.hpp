#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <functional>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "sca/data/columns.hpp"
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
    view.table_ = table_;
    view.records_ = records_.select(*chosen);
    return view;
  }

  /// The same rows, read in another way.
  ItemView with_reader(Reader reader) const {
    ItemView view = *this;
    view.reader_ = std::move(reader);
    view.table_ = nullptr;
    return view;
  }

  /// The table whose rows these are, if they are a table's and have not been encoded.
  const Columns* table() const { return table_; }

  ItemView of_table(const Columns& table) && {
    table_ = &table;
    return std::move(*this);
  }

  /// Those of a table that has been encoded.
  const RecordList& records() const { return records_; }

  /// The same rows of a table, as `columns` features and as records.
  ItemView encoded(Index columns, Reader reader, RecordList records) const {
    ItemView view = with_reader(std::move(reader));
    view.columns_ = columns;
    view.records_ = std::move(records);
    return view;
  }

  /// A row's number before any selection, which is what an error must name.
  Index source_row(Index row) const { return source_row_(row); }

  static void check_finite(double value, Index row, Index column) {
    detail::require(std::isfinite(value), "row ", row, ", column ", column, " of the items is ",
                    value, ", but features must be finite, not NaN or infinite");
  }

 private:
  template <class Items>
  static Reader reader_of(const Items& items) {
    using Scalar = typename Items::Scalar;
    if constexpr (std::derived_from<Items, Eigen::SparseMatrixBase<Items>>) {
      if constexpr (std::same_as<Items, SparseRows<Scalar>>) {
        return [&items](Index row, Row& cells) { read_sparse(items, row, cells); };
      } else if constexpr (std::same_as<Items, Eigen::Map<SparseRows<Scalar>>> ||
                           std::same_as<Items, Eigen::Map<const SparseRows<Scalar>>>) {
        return [map = items](Index row, Row& cells) { read_sparse(map, row, cells); };
      } else {
        return [copy = copy_rows(items)](Index row, Row& cells) { read_sparse(*copy, row, cells); };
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

  /// Assignment would assert on indices that are unsorted, which SciPy allows.
  template <class Sparse>
  static auto copy_rows(const Sparse& items) {
    using Scalar = typename Sparse::Scalar;
    std::vector<Eigen::Triplet<Scalar>> cells;
    const auto& stored = [&]() -> decltype(auto) {
      if constexpr (std::derived_from<Sparse, Eigen::SparseCompressedBase<Sparse>>) {
        return (items);
      } else {
        return SparseRows<Scalar>(items);
      }
    }();
    for (Index outer = 0; outer < stored.outerSize(); ++outer) {
      for (typename std::remove_cvref_t<decltype(stored)>::InnerIterator cell(stored, outer); cell;
           ++cell) {
        cells.emplace_back(cell.row(), cell.col(), cell.value());
      }
    }
    auto copy = std::make_shared<SparseRows<Scalar>>(items.rows(), items.cols());
    copy->setFromTriplets(cells.begin(), cells.end());
    return copy;
  }

  template <class Sparse>
  static void read_sparse(const Sparse& items, Index row, Row& cells) {
    cells.clear();
    bool sorted = true;
    for (typename Sparse::InnerIterator cell(items, row); cell; ++cell) {
      const auto value = static_cast<double>(cell.value());
      check_finite(value, row, cell.index());
      sorted = sorted && (cells.empty() || cells.back().column < cell.index());
      if (value != 0) cells.push_back({cell.index(), value});
    }
    if (!sorted) sort(cells);
  }

  /// Cells of one column are summed, as SciPy does.
  static void sort(Row& cells) {
    std::sort(cells.begin(), cells.end(), [](Cell a, Cell b) { return a.column < b.column; });
    for (std::size_t i = 1; i < cells.size(); ++i) {
      if (cells[i].column != cells[i - 1].column) continue;
      cells[i].value += std::exchange(cells[i - 1].value, 0);
    }
    std::erase_if(cells, [](Cell cell) { return cell.value == 0; });
  }

  Index rows_;
  Index columns_;
  Reader reader_;
  std::function<Index(Index)> source_row_ = std::identity();
  const Columns* table_ = nullptr;
  RecordList records_;
};

/// Whether the items are a table that is more than a matrix with names.
inline bool has_fields(const ItemView& items) {
  return items.table() && !items.table()->is_plain();
}

/// `count` items that have no features, so that a model learns a position for each.
inline ItemView featureless(Index count) {
  return {count, count, [](Index row, ItemView::Row& cells) { cells.assign(1, {row, 1}); }};
}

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
