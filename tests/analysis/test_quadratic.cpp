#include <gtest/gtest.h>

#include "analysis/uncertainty/quadratic.hpp"

namespace pendula::analysis {
namespace {

TEST(Quadratic, TheInverseCopesWithWildScalesAndEmptyRows) {
  const Eigen::MatrixXd result = inverse(Eigen::MatrixXd{{2e20, 1, 0}, {1, 2e-20, 0}, {0, 0, 0}});
  EXPECT_NEAR(result(0, 0) * 1e20, 2.0 / 3, 1e-10);
  EXPECT_NEAR(result(0, 1), -1.0 / 3, 1e-10);
  EXPECT_EQ(result(2, 2), 0);
}

}  // namespace
}  // namespace pendula::analysis
