#include <gtest/gtest.h>

#include <random>

#include "analysis/quadratic.hpp"

namespace pendula::analysis {
namespace {

Quadratic random_quadratic(std::mt19937& random, int size) {
  std::normal_distribution<double> normal;
  Quadratic model{Eigen::MatrixXd::Zero(size, size), Eigen::VectorXd::Zero(size)};
  for (int row = 0; row < size + 2; ++row) {
    std::vector<double> slopes(size);
    for (double& slope : slopes) slope = normal(random);
    const double residual = normal(random);
    for (int i = 0; i < size; ++i) {
      model.gradient[i] += slopes[i] * residual;
      for (int j = 0; j < size; ++j) model.hessian(i, j) += slopes[i] * slopes[j];
    }
  }
  return model;
}

TEST(Quadratic, TheBoundedMinimumMeetsTheOptimalityConditions) {
  std::mt19937 random(1);
  constexpr int size = 6;
  Eigen::VectorXd lower(size);
  Eigen::VectorXd upper(size);
  for (int i = 0; i < size; ++i) {
    lower[i] = i % 2 == 0 ? 0 : -0.2;
    upper[i] = i % 3 == 0 ? 0.3 : INFINITY;
  }
  for (int trial = 0; trial < 200; ++trial) {
    const Quadratic model = random_quadratic(random, size);
    const Eigen::VectorXd at = bounded_minimum(model, lower, upper);
    for (int i = 0; i < size; ++i) {
      double slope = model.gradient[i];
      for (int j = 0; j < size; ++j) slope += model.hessian(i, j) * at[j];
      ASSERT_TRUE(at[i] >= lower[i] && at[i] <= upper[i]);
      ASSERT_TRUE(slope < 1e-8 || at[i] == lower[i]);
      ASSERT_TRUE(slope > -1e-8 || at[i] == upper[i]);
    }
  }
}

TEST(Quadratic, TheInverseCopesWithWildScalesAndEmptyRows) {
  const Eigen::MatrixXd result = inverse(square({2e20, 1, 0, 1, 2e-20, 0, 0, 0, 0}, 3));
  EXPECT_NEAR(result(0, 0) * 1e20, 2.0 / 3, 1e-10);
  EXPECT_NEAR(result(0, 1), -1.0 / 3, 1e-10);
  EXPECT_EQ(result(2, 2), 0);
}

}  // namespace
}  // namespace pendula::analysis
