#pragma once

#include <algorithm>
#include <utility>

#include "sca/data/encoder.hpp"

namespace sca {

namespace detail {

/// One of the caller's vectors, checked and transformed as it is read, without a copy.
template <EigenMatrix Source>
class SingleItem {
 public:
  /// `row` is what error messages call this item.
  SingleItem(const Source& source, Index features, const Encoder& encoder, Index row)
      : source_(source), encoder_(encoder), row_(row) {
    require(!encoder.schema(),
            "the model was fitted on a table, so score listed pairs of its rows");
    require(std::min(source.rows(), source.cols()) == 1 && source.size() == features, "an item is ",
            source.rows(), " x ", source.cols(), ", but the model takes a vector of ", features,
            " features");
    double squares = 0;
    Index cells = 0;
    Index previous = -1;
    for (Cursor cell(*this); cell; ++cell) {
      require(cell.index() > std::exchange(previous, cell.index()),
              "a sparse item's indices must be sorted and distinct: sort them, or score listed "
              "pairs of the whole matrix");
      const double value = cell.value();
      ItemView::check_finite(value, row, cell.index());
      squares += value * value;
      cells += value != 0;
    }
    if (encoder) scale_ = Encoder::unit_scale(squares);
    presence_ = sca::presence(cells, encoder.whole_row());
  }

  double presence() const { return presence_; }

  /// Walks the stored cells in order.
  class Cursor {
    static constexpr bool is_sparse = std::derived_from<Source, Eigen::SparseMatrixBase<Source>>;

   public:
    explicit Cursor(const SingleItem& item) : item_(item), at_(start(item.source_)) {}

    explicit operator bool() const {
      if constexpr (is_sparse) {
        return at_;
      } else {
        return at_ < item_.source_.size();
      }
    }
    void operator++() { ++at_; }
    Index index() const {
      if constexpr (is_sparse) {
        return at_.index();
      } else {
        return at_;
      }
    }
    double value() const {
      if (!item_.encoder_) return raw();
      return item_.encoder_.weigh(raw(), item_.row_, index()) * item_.scale_;
    }

   private:
    static auto start(const Source& source) {
      if constexpr (is_sparse) {
        static_assert(Source::IsVectorAtCompileTime, "pass a row of a sparse matrix: items.row(i)");
        return Eigen::InnerIterator<Source>(source, 0);
      } else {
        return Index{0};
      }
    }
    double raw() const {
      if constexpr (is_sparse) {
        return static_cast<double>(at_.value());
      } else {
        const Source& source = item_.source_;
        return static_cast<double>(source.rows() == 1 ? source(0, at_) : source(at_, 0));
      }
    }

    const SingleItem& item_;
    decltype(start(std::declval<const Source&>())) at_;
  };

  double dot(const Eigen::VectorXd& weights) const {
    double sum = 0;
    for (Cursor cell(*this); cell; ++cell) sum += weights[cell.index()] * cell.value();
    return sum;
  }

 private:
  const Source& source_;
  const Encoder& encoder_;
  Index row_;
  double scale_ = 1;
  double presence_ = 1;
};

/// u - v, subtracted in double so that a large offset cancels before anything is narrowed.
template <class U, class V>
struct Difference {
  const SingleItem<U>& u;
  const SingleItem<V>& v;

  /// Calls visit(feature, u - v) wherever either item stores a cell.
  template <class Visit>
  void for_each(const Visit& visit) const {
    typename SingleItem<U>::Cursor a(u);
    typename SingleItem<V>::Cursor b(v);
    while (a || b) {
      const bool in_a = a && (!b || a.index() <= b.index());
      const bool in_b = b && (!a || b.index() <= a.index());
      visit(in_a ? a.index() : b.index(), (in_a ? a.value() : 0) - (in_b ? b.value() : 0));
      if (in_a) ++a;
      if (in_b) ++b;
    }
  }
};

}  // namespace detail
}  // namespace sca
