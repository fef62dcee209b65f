#include "integrate/lanes/lane.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>

namespace pendula::integrate::lanes {
namespace {

TEST(Lane, HasTheSineAndCosineOfTheStandardLibraryOverManyTurns) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> angles(-100, 100);
  for (int i = 0; i < 20000; ++i) {
    const double angle = angles(random);
    ASSERT_NEAR(sin(Lane(angle)).value, std::sin(angle), 3.5e-13) << angle;
    ASSERT_NEAR(cos(Lane(angle)).value, std::cos(angle), 1.1e-12) << angle;
  }
}

TEST(Lane, HasASineWhoseRelativeErrorStaysSmallAtTheBottomAndNearTheTop) {
  for (int exponent = 1; exponent <= 9; ++exponent) {
    const double distance = std::pow(10, -exponent), high = std::numbers::pi - distance;
    EXPECT_NEAR(sin(Lane(distance)).value / std::sin(distance), 1, 1e-12) << distance;
    EXPECT_NEAR(sin(Lane(high)).value, std::sin(high), 1e-14 + 1e-10 * distance) << distance;
  }
}

}  // namespace
}  // namespace pendula::integrate::lanes
