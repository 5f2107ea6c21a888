// Items are views of the caller's arrays, which they keep alive.

#include <algorithm>
#include <bit>
#include <span>

#include "module.hpp"
#include "sca/data/item_view.hpp"
#include "sca/support/random.hpp"

namespace sca::python {
namespace {

template <class Scalar>
using MatrixIn = nb::ndarray<const Scalar, nb::ndim<2>, nb::device::cpu>;

template <class Scalar>
ItemView dense_items(const MatrixIn<Scalar>& values) {
  using Stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  return Eigen::Map<const Matrix<Scalar>, 0, Stride>(
      values.data(), values.shape(0), values.shape(1), Stride(values.stride(1), values.stride(0)));
}

template <class Scalar>
ItemView sparse_items(const VectorIn<Scalar>& values, const VectorIn<int>& columns,
                      const VectorIn<int>& starts, Index width) {
  // SciPy leaves these unchecked.
  const std::span ends(starts.data(), starts.size());
  const auto inside = [&](int column) { return column >= 0 && column < width; };
  detail::require(!ends.empty() && ends.front() == 0 && std::ranges::is_sorted(ends) &&
                      std::size_t(ends.back()) <= std::min(values.size(), columns.size()) &&
                      std::all_of(columns.data(), columns.data() + ends.back(), inside),
                  "the sparse matrix is damaged: its indices point outside it");
  return Eigen::Map<const SparseRows<Scalar>>(std::ssize(ends) - 1, width, ends.back(), ends.data(),
                                              columns.data(), values.data());
}

ItemView stacked(const ItemView& first, const ItemView& second) {
  detail::require(first.cols() == second.cols(), "X has ", first.cols(),
                  " features, but other has ", second.cols());
  return {first.rows() + second.rows(), first.cols(), [&](Index row, ItemView::Row& cells) {
            row < first.rows() ? first.read(row, cells) : second.read(row - first.rows(), cells);
          }};
}

/// It tells whether the caller has since changed the items, by some evenly spaced rows.
std::uint64_t fingerprint(const ItemView& items) {
  constexpr Index enough_rows = 256;
  std::uint64_t sum = 0;
  ItemView::Row cells;
  // A table is our own copy.
  for (Index row = 0; !items.table() && row < items.rows(); row += 1 + items.rows() / enough_rows) {
    items.read(row, cells);
    for (const auto& [column, value] : cells)
      sum = detail::scramble(sum + column) ^ std::bit_cast<std::uint64_t>(value);
  }
  return sum;
}

template <class Scalar>
void bind_arrays_of(nb::module_& module) {
  module.def("dense_items", dense_items<Scalar>, nb::arg("values").noconvert(),
             nb::keep_alive<0, 1>());
  module.def("sparse_items", sparse_items<Scalar>, nb::arg("values").noconvert(),
             nb::arg("columns").noconvert(), nb::arg("starts").noconvert(), nb::arg("width"),
             nb::keep_alive<0, 1>(), nb::keep_alive<0, 2>(), nb::keep_alive<0, 3>());
}

}  // namespace

void bind_items(nb::module_& module) {
  nb::class_<ItemView>(module, "ItemView")
      .def_prop_ro("rows", &ItemView::rows)
      .def_prop_ro("columns", &ItemView::cols)
      .def("fingerprint", fingerprint);
  bind_arrays_of<double>(module);
  bind_arrays_of<float>(module);
  module.def("stacked", stacked, nb::keep_alive<0, 1>(), nb::keep_alive<0, 2>());
  module.def("featureless", featureless);
}

}  // namespace sca::python
