#include "sca/data/items.hpp"

#include <array>

#include "catch.hpp"
#include "random_inputs.hpp"
#include "sca/data/census.hpp"

namespace {

Eigen::MatrixXd read_view(const sca::ItemView& items) {
  Eigen::MatrixXd values = Eigen::MatrixXd::Zero(items.rows(), items.cols());
  sca::detail::for_each_row(items, [&](sca::Index row, const sca::ItemView::Row& cells) {
    for (const auto& cell : cells) values(row, cell.column) = cell.value;
  });
  return values;
}

Eigen::MatrixXd read_working(const sca::Items<float>& items) {
  Eigen::MatrixXd values = Eigen::MatrixXd::Zero(items.rows(), items.cols());
  for (sca::Index row = 0; row < items.rows(); ++row) {
    items.for_each(row, [&](sca::Index column, float value) { values(row, column) = value; });
  }
  return values;
}

sca::Items<float> working_items(const Eigen::MatrixXd& items,
                                sca::Scaling scaling = sca::Scaling::standardize) {
  return {items,
          sca::detail::training_coordinates(items, scaling, std::numeric_limits<float>::max())};
}

double column_variance(const Eigen::MatrixXd& values, sca::Index column) {
  const auto rows = static_cast<double>(values.rows());
  double mean = 0;
  double variance = 0;
  for (sca::Index i = 0; i < values.rows(); ++i) mean += values(i, column) / rows;
  for (sca::Index i = 0; i < values.rows(); ++i) variance += std::pow(values(i, column) - mean, 2);
  return variance / rows;
}

}  // namespace

TEST_CASE("A view reads the same values from every kind of matrix") {
  sca::Random random(4);
  const Eigen::MatrixXd items = inputs::matrix(random, 6, 4, 1, 0.6);
  const sca::RowMatrix<double> by_rows = items;
  const sca::SparseRows<double> sparse_rows = items.sparseView();
  const Eigen::SparseMatrix<double> sparse_columns = sparse_rows;
  const auto same = [](const sca::ItemView& view, const auto& expected) {
    return inputs::largest_gap(read_view(view), expected) == 0;
  };
  CHECK(same(items, items));
  CHECK(same(by_rows, items));
  CHECK(same(sparse_rows, items));
  CHECK(same(sparse_columns, items));
  CHECK(same(Eigen::Map<const sca::RowMatrix<double>>(by_rows.data(), 6, 4), items));
  CHECK(same(items.block(1, 1, 3, 2), items.block(1, 1, 3, 2)));
  CHECK(same(items.row(2), items.row(2)));
  CHECK(same(items.transpose(), items.transpose()));
  CHECK(same(items.cast<float>(), items.cast<float>()));
  CHECK(same(sca::ItemView(items).select({4}), items.row(4)));
}

TEST_CASE("A feature that is not finite is named by its row and column") {
  for (const double bad : {std::nan(""), -HUGE_VAL}) {
    Eigen::MatrixXd items = Eigen::MatrixXd::Zero(4, 3);
    items(2, 1) = bad;
    sca::SparseRows<double> sparse(4, 3);
    sparse.insert(2, 1) = bad;
    CHECK_ERROR(read_view(items), "row 2, column 1");
    CHECK_ERROR(read_view(sparse), "row 2, column 1");
    CHECK_ERROR(read_view(sca::ItemView(items).select({2})), "row 2, column 1");
  }
}

TEST_CASE("Working coordinates do not depend on a column's unit or offset") {
  sca::Random random(5);
  const Eigen::MatrixXd items = inputs::matrix(random, 90, 3);
  Eigen::MatrixXd awkward(90, 4);
  for (sca::Index row = 0; row < 90; ++row) {
    awkward(row, 0) = items(row, 0) * 1e6;
    awkward(row, 1) = 0.1;
    awkward(row, 2) = items(row, 1) * 1e-6;
    awkward(row, 3) = items(row, 2) + 4e6;
  }
  const Eigen::MatrixXd working = read_working(working_items(awkward));
  REQUIRE(inputs::largest_gap(working, read_working(working_items(items))) < 1e-6);
  for (sca::Index j = 0; j < 3; ++j) CHECK(inputs::gap(column_variance(working, j), 1) < 1e-6);
}

TEST_CASE("Common scaling keeps the ratios of the columns") {
  sca::Random random(6);
  Eigen::MatrixXd items = inputs::matrix(random, 40, 2);
  for (sca::Index row = 0; row < 40; ++row) items(row, 1) = 3 * items(row, 0);
  const Eigen::MatrixXd working = read_working(working_items(items, sca::Scaling::common));
  CHECK(inputs::gap(column_variance(working, 0), 0.2) < 1e-6);
  CHECK(inputs::gap(column_variance(working, 1), 1.8) < 1e-6);
}

TEST_CASE("Sparse items stay sparse beside a column with an offset") {
  sca::Random random(7);
  Eigen::MatrixXd items = inputs::matrix(random, 100, 20, 1, 0.1);
  for (sca::Index row = 1; row < 100; ++row) items(row, 7) += 50;
  const sca::Items<float> working = working_items(items);
  REQUIRE(working.sparse() != nullptr);
  CHECK(working.cells() < 400);
  const Eigen::MatrixXd values = read_working(working);
  for (sca::Index j = 0; j < 20; ++j) CHECK(inputs::gap(column_variance(values, j), 1) < 1e-6);
}

TEST_CASE("Items that cannot be scaled are refused") {
  Eigen::MatrixXd items = Eigen::MatrixXd::Zero(3, 2);
  CHECK_ERROR(working_items(items), "all 3 items are equal");
  items(0, 1) = 1e30;
  CHECK_ERROR(working_items(items), "column 1 has a standard deviation");
}

TEST_CASE("Tf-idf weighs the roots of counts and gives rows of unit length") {
  Eigen::MatrixXd counts = Eigen::MatrixXd::Zero(3, 2);
  counts(0, 0) = 4;
  counts(0, 1) = 9;
  counts(1, 0) = 5;
  // Each count is taken over the geometric mean of its column.
  const double common = std::sqrt(4 / std::sqrt(20.0)) * (1 + std::log(4.0 / 3));
  const double rare = 1 + std::log(4.0 / 2);
  Eigen::MatrixXd expected = Eigen::MatrixXd::Zero(3, 2);
  expected(0, 0) = common / std::hypot(common, rare);
  expected(0, 1) = rare / std::hypot(common, rare);
  expected(1, 0) = 1;
  const sca::Encoder tfidf = sca::detail::Census(counts).encoder(sca::Scaling::tfidf);
  CHECK(inputs::largest_gap(read_view(tfidf(counts)), expected) < 1e-15);

  counts(2, 1) = -1;
  CHECK_ERROR(read_view(tfidf(counts)), "row 2, column 1");
  counts.setZero(3, 5);
  CHECK_ERROR(tfidf(counts), "5 features");
}

TEST_CASE("A mapped sparse matrix may have unsorted and repeated indices") {
  const std::array starts{0, 3, 4};
  const std::array indices{2, 0, 2, 1};
  const std::array values{1.0, 2.0, 3.0, 4.0};
  const Eigen::MatrixXd expected{{2, 0, 4}, {0, 4, 0}};
  const Eigen::Map<const sca::SparseRows<double>> by_row(2, 3, 4, starts.data(), indices.data(),
                                                         values.data());
  const Eigen::Map<const Eigen::SparseMatrix<double>> by_column(3, 2, 4, starts.data(),
                                                                indices.data(), values.data());
  CHECK(inputs::largest_gap(read_view(by_row), expected) == 0);
  CHECK(inputs::largest_gap(read_view(by_column), expected.transpose()) == 0);
}
