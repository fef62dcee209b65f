#include "search/box.hpp"

#include <gtest/gtest.h>

#include <random>

namespace pendula::search {
namespace {

// The Karush–Kuhn–Tucker conditions certify the optimum of a convex problem.
TEST(Nnls, RandomProblemsEndAtTheirOptimalityConditions) {
  std::mt19937_64 random(9);
  std::normal_distribution<double> normal;
  for (int trial = 0; trial < 200; ++trial) {
    Eigen::MatrixXd a(12, 1 + trial % 7);
    Eigen::VectorXd b(12);
    for (double& entry : a.reshaped()) entry = 3 + normal(random);
    for (double& entry : b) entry = 1 + normal(random);
    if (trial % 5 == 0) a.col(0) = a.col(a.cols() - 1);
    if (trial % 11 == 0) a.col(0).setZero();
    const Eigen::VectorXd x = nonnegative_least_squares(a, b);
    const Eigen::VectorXd residual = a.lazyProduct(x) - b;
    for (Eigen::Index i = 0; i < x.size(); ++i) {
      const double slope = a.col(i).dot(residual);
      EXPECT_GE(x[i], 0);
      EXPECT_GE(slope, -1e-9) << trial;
      EXPECT_NEAR(x[i] * slope, 0, 1e-9) << trial;
    }
  }
}

}  // namespace
}  // namespace pendula::search
