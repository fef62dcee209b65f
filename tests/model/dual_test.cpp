#include "model/dual.hpp"

#include <gtest/gtest.h>

#include <random>

namespace pendula::model {
namespace {

template <class T>
T tangle(const T& x, const T& y) {
  return sin(x * y) / (cos(y) + 2.0) - 3.0 * abs(x) * sqrt(y * y + 1.0) + 2.0 / (5.0 - x);
}

TEST(Dual, DerivativesMatchFiniteDifferences) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> uniform(-3, 3);
  for (int trial = 0; trial < 200; ++trial) {
    const double x = uniform(random);
    const double y = uniform(random);
    const auto seeded = [](double value, int direction) {
      return Dual<double, 2>(value, [&](int i) { return i == direction ? 1.0 : 0.0; });
    };
    const auto result = tangle(seeded(x, 0), seeded(y, 1));
    constexpr double h = 1e-6;
    EXPECT_NEAR(result.value, tangle(x, y), 1e-13);
    EXPECT_NEAR(result.slope[0], (tangle(x + h, y) - tangle(x - h, y)) / (2 * h), 1e-7);
    EXPECT_NEAR(result.slope[1], (tangle(x, y + h) - tangle(x, y - h)) / (2 * h), 1e-7);
  }
}

}  // namespace
}  // namespace pendula::model
