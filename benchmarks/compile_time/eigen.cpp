// The unit of compile time: a file that only uses Eigen/Core.

#include <Eigen/Core>
#include <iostream>

int main() {
  const Eigen::MatrixXd items = Eigen::MatrixXd::Random(300, 6);
  std::cout << (items.row(0) - items.row(7)).norm() << '\n';
}
