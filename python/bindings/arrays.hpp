#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "sca/support/eigen.hpp"

// NumPy arrays, in and out.
namespace sca::python {

namespace nb = nanobind;

template <class Scalar>
using VectorIn = nb::ndarray<const Scalar, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// Positions of items: one row a pair or a comparison.
using RowsIn = nb::ndarray<const std::int64_t, nb::ndim<2>, nb::device::cpu>;

template <class Scalar>
using Array = nb::ndarray<nb::numpy, Scalar>;

namespace detail {

using namespace sca::detail;

/// Moves `values` to where Python frees them, and gives their owner and their address there.
template <class Values>
auto hand_over(Values values) {
  auto held = std::make_unique<Values>(std::move(values));
  const nb::capsule owner(held.get(), [](void* own) noexcept { delete static_cast<Values*>(own); });
  return std::pair(owner, held.release()->data());
}

}  // namespace detail

/// These copy nothing.
template <class Scalar>
Array<Scalar> to_array(std::vector<Scalar> values) {
  const std::size_t size = values.size();
  const auto [owner, data] = detail::hand_over(std::move(values));
  return {data, {size}, owner};
}

template <class Scalar, int Columns, int Order>
Array<Scalar> to_array(Eigen::Matrix<Scalar, Eigen::Dynamic, Columns, Order> values) {
  const std::size_t shape[] = {std::size_t(values.rows()), std::size_t(values.cols())};
  const std::int64_t strides[] = {values.rowStride(), values.colStride()};
  const auto [owner, data] = detail::hand_over(std::move(values));
  return {data, Columns == 1 ? 1U : 2U, shape, owner, strides};
}

/// The bytes of plain structs, for Python to view as a structured array.
template <class Record>
Array<std::uint8_t> to_records(std::vector<Record> records) {
  const std::size_t size = records.size() * sizeof(Record);
  const auto [owner, data] = detail::hand_over(std::move(records));
  return {data, {size}, owner};
}

}  // namespace sca::python
