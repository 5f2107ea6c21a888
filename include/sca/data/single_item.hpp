#pragma once

#include <algorithm>

#include "sca/data/tfidf.hpp"

namespace sca {

namespace detail {

/// One of the caller's vectors, checked and transformed as it is read, without a copy.
template <EigenMatrix Source>
class SingleItem {
 public:
  /// `row` is what error messages call this item.
  SingleItem(const Source& source, Index features, const TfIdf& tfidf, Index row)
      : source_(source), tfidf_(tfidf), row_(row) {
    require(std::min(source.rows(), source.cols()) == 1 && source.size() == features, "an item is ",
            source.rows(), " x ", source.cols(), ", but the model takes a vector of ", features,
            " features");
    double squares = 0;
    for (Cursor cell(*this); cell; ++cell) {
      const double value = cell.value();
      ItemView::check_finite(value, row, cell.index());
      squares += value * value;
    }
    if (tfidf) scale_ = TfIdf::unit_scale(squares);
  }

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
      if (!item_.tfidf_) return raw();
      return item_.tfidf_.weigh(raw(), item_.row_, index()) * item_.scale_;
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
  const TfIdf& tfidf_;
  Index row_;
  double scale_ = 1;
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
