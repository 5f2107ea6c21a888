#include "sca/tasks/pca.hpp"

#include "catch.hpp"
#include "random_inputs.hpp"

TEST_CASE("PCA finds planted axes, from the most variance down") {
  // Three square waves that are uncorrelated, along three perpendicular axes.
  const Eigen::MatrixXd axes{{0.6, 0.8, 0}, {0, 0, 1}, {-0.8, 0.6, 0}};
  Eigen::MatrixXd waves(200, 3);
  for (int i = 0; i < 200; ++i) {
    for (int j = 0; j < 3; ++j) waves(i, j) = (3 - j) * (i / (1 << j) % 2 == 0 ? 1 : -1);
  }
  const Eigen::MatrixXd items = waves.lazyProduct(axes).array() + 1e6;
  const sca::Pca pca(items, 2);
  const Eigen::MatrixXd found = pca.transform(items);
  for (int j = 0; j < 2; ++j) {
    const double sign = std::copysign(1, found(0, j));
    CHECK(inputs::largest_gap(sign * pca.axes().col(j), axes.row(j).transpose()) < 1e-8);
    CHECK(inputs::largest_gap(sign * found.col(j), waves.col(j)) < 1e-8);
  }
  // New items are centred on the old mean.
  CHECK(inputs::largest_gap(pca.transform(items.topRows(1)), found.topRows(1)) < 1e-12);
}

TEST_CASE("PCA refuses sizes that it cannot serve") {
  const Eigen::MatrixXd items = sca::Random(1).normal(5, 3);
  CHECK_ERROR(sca::Pca(items, 0), "dimensions is 0");
  CHECK_ERROR(sca::Pca(items, 4), "from 1 to 3");
  CHECK_ERROR(sca::Pca(items.topRows(0), 1), "at least one item");
  CHECK_ERROR(sca::Pca(Eigen::MatrixXd(0, 5000), 1), "at most 4096 features");
  CHECK_ERROR(sca::Pca(items, 2).transform(items.leftCols(2)), "have 2 features");
}
