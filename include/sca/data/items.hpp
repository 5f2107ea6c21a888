#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include "sca/data/coordinates.hpp"
#include "sca/data/encoder.hpp"
#include "sca/support/lanes.hpp"

namespace sca {

/// Items as kernels see them: centred, scaled and narrowed to Scalar. Copies share their storage.
/// They are held sparse when under a third of the cells are non-zero, whatever type they came in,
/// so dense and sparse copies of the same data give the same bits.
template <class Scalar>
class Items {
 public:
  Items() = default;

  Items(const ItemView& items, const detail::Coordinates& coordinates)
      : rows_(items.rows()), columns_(coordinates.size()), records_(items.records()) {
    std::vector<Index> position(items.cols(), -1);
    std::vector<Index> shifted;
    for (Index at = 0; at < columns_; ++at) {
      position[coordinates.columns[at]] = at;
      if (coordinates.origin[coordinates.columns[at]] != 0)
        shifted.push_back(coordinates.columns[at]);
    }
    std::vector<Scalar> presences;
    const auto lower = [&](Index row, double share) {
      if (share == 1) return;
      presences.resize(rows_, 1);
      presences[row] = static_cast<Scalar>(share);
    };
    for (Index row = 0; records_ && row < rows_; ++row)
      lower(row, presence(!records_.is_blank(row), 1));
    const auto convert = [&](Index row, const ItemView::Row& cells, const auto& store) {
      lower(row, presence(std::ssize(cells), coordinates.whole_row));
      const auto put = [&](Index column, double value) {
        if (position[column] < 0) return;
        const double scaled = (value - coordinates.origin[column]) / coordinates.unit[column];
        if (!(std::abs(scaled) < 1e15)) {
          detail::fail("row ", items.source_row(row), ", column ", column, " of the items is ",
                       value, ", over 1e15 times further out than the model's scale");
        }
        store(position[column], static_cast<Scalar>(scaled));
      };
      auto next = shifted.begin();
      for (const auto& [column, value] : cells) {
        for (; next != shifted.end() && *next <= column; ++next) {
          if (*next < column) put(*next, 0);
        }
        put(column, value);
      }
      for (; next != shifted.end(); ++next) put(*next, 0);
    };

    const Index filled = count_cells(items, position, coordinates, std::ssize(shifted));
    if (records_ && columns_ == 0) {
      dense_ = std::make_shared<RowMatrix<Scalar>>(rows_, 0);
    } else if (3 * filled >= rows_ * columns_) {
      auto dense = std::make_shared<RowMatrix<Scalar>>(RowMatrix<Scalar>::Zero(rows_, columns_));
      detail::for_each_row(items, [&](Index row, const ItemView::Row& cells) {
        convert(row, cells, [&](Index at, Scalar value) { (*dense)(row, at) = value; });
      });
      dense_ = std::move(dense);
    } else {
      detail::require(filled <= std::numeric_limits<int>::max(), "the items have ", filled,
                      " non-zero cells, past the limit of 2^31");
      auto sparse = std::make_shared<SparseRows<Scalar>>(rows_, columns_);
      sparse->reserve(filled);
      detail::for_each_row(items, [&](Index row, const ItemView::Row& cells) {
        sparse->startVec(row);
        convert(row, cells, [&](Index at, Scalar value) { sparse->insertBack(row, at) = value; });
      });
      sparse->finalize();
      sparse_ = std::move(sparse);
    }
    if (!presences.empty())
      presences_ = std::make_shared<std::vector<Scalar>>(std::move(presences));
  }

  Index rows() const { return rows_; }
  Index cols() const { return columns_; }

  /// Exactly one of these is not null.
  const RowMatrix<Scalar>* dense() const { return dense_.get(); }
  const SparseRows<Scalar>* sparse() const { return sparse_.get(); }

  const RecordList& records() const { return records_; }

  /// Whether any row is too short to count in full, and how far one counts: see presence().
  bool has_short_rows() const { return presences_ != nullptr; }
  Scalar presence_of(Index row) const { return presences_ ? (*presences_)[row] : 1; }

  /// The number of stored cells, which is what a pass over the items costs.
  Index cells() const { return dense_ ? dense_->size() : sparse_->nonZeros(); }

  /// Calls visit(column, value) for the stored cells of a row.
  template <class Visit>
  void for_each(Index row, const Visit& visit) const {
    if (dense_) {
      for (Index column = 0; column < columns_; ++column) visit(column, (*dense_)(row, column));
    } else {
      for (typename SparseRows<Scalar>::InnerIterator cell(*sparse_, row); cell; ++cell) {
        visit(cell.index(), cell.value());
      }
    }
  }

  /// by_item = by_feature X'.
  void project(const detail::Strips<Scalar>& by_feature, detail::Strips<Scalar>& by_item,
               int threads) const {
    by_item.resize(by_feature.strips(), rows_);
    detail::parallel_ranges(rows_, 128, threads, [&](Index begin, Index count) {
      for (Index strip = 0; strip < by_feature.strips(); ++strip) {
        project_rows(by_feature[strip], begin, count, by_item[strip] + begin);
      }
    });
  }

  /// by_feature += by_item X, for one strip.
  SCA_KERNEL void add_back(const Lanes<Scalar>* by_item, Lanes<Scalar>* by_feature) const {
    constexpr Index block = 128;
    for (Index row = 0; dense_ && row < rows_; row += block) {
      detail::add_product(dense_->data() + row * columns_, 1, columns_, columns_,
                          std::min(block, rows_ - row), by_item + row, by_feature);
    }
    for (Index row = 0; sparse_ && row < rows_; ++row) {
      const Lanes<Scalar> weight = by_item[row];
      for_each(row, [&](Index column, Scalar value) { by_feature[column] += weight * value; });
    }
  }

  /// by_item X.
  detail::Strips<Scalar> back(const detail::Strips<Scalar>& by_item, int threads) const {
    detail::Strips<Scalar> by_feature(by_item.strips(), columns_);
    detail::parallel_for(by_item.strips(), threads,
                         [&](Index strip) { add_back(by_item[strip], by_feature[strip]); });
    return by_feature;
  }

 private:
  static Index count_cells(const ItemView& items, const std::vector<Index>& position,
                           const detail::Coordinates& coordinates, Index shifted) {
    Index count = shifted * items.rows();
    if (shifted == coordinates.size()) return count;
    detail::for_each_row(items, [&](Index, const ItemView::Row& cells) {
      for (const auto& cell : cells) {
        count += position[cell.column] >= 0 && coordinates.origin[cell.column] == 0;
      }
    });
    return count;
  }

  SCA_KERNEL void project_rows(const Lanes<Scalar>* by_feature, Index begin, Index count,
                               Lanes<Scalar>* out) const {
    if (dense_) {
      std::fill_n(out, count, Lanes<Scalar>::Zero());
      detail::add_product(dense_->data() + begin * columns_, columns_, 1, count, columns_,
                          by_feature, out);
      return;
    }
    for (Index i = 0; i < count; ++i) {
      Lanes<Scalar> sum = Lanes<Scalar>::Zero();
      for_each(begin + i, [&](Index column, Scalar value) { sum += by_feature[column] * value; });
      out[i] = sum;
    }
  }

  Index rows_ = 0;
  Index columns_ = 0;
  RecordList records_;
  std::shared_ptr<const RowMatrix<Scalar>> dense_;
  std::shared_ptr<const SparseRows<Scalar>> sparse_;
  std::shared_ptr<const std::vector<Scalar>> presences_;
};

}  // namespace sca
