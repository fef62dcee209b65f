#include "model/double_link.hpp"

#include <gtest/gtest.h>

#include <complex>
#include <random>

namespace pendula::model {
namespace {

using Links = DoubleLink<double>;

constexpr double m1 = 0.3, m2 = 0.1, l1 = 0.17, d1 = 0.08, d2 = 0.07, i1 = 1.4e-3, i2 = 2.8e-4;
constexpr double g = 9.81, b = i2 + m2 * d2 * d2;

Links bench_links() {
  Links links{};
  links.k[Links::a] = (i1 + m1 * d1 * d1 + m2 * l1 * l1) / b;
  links.k[Links::c] = m2 * l1 * d2 / b;
  links.k[Links::g1] = g * (m1 * d1 + m2 * l1) / b;
  links.k[Links::g2] = g * m2 * d2 / b;
  const std::array loads{(m1 + m2) * g, m1 * d1 + m2 * l1, m2 * d2, m2 * g, m2 * l1, m2 * d2};
  std::ranges::copy(loads, &links.k[Links::load(0)]);
  return links;
}

Links with_coulomb(double upper, double lower) {
  Links links = bench_links();
  links.dry = true;
  links.k[Links::damping(0) + index_of(find_term("coulomb", 2))] = upper;
  links.k[Links::damping(1) + index_of(find_term("coulomb", 2))] = lower;
  return links;
}

State<double, 2> random_state(std::mt19937_64& random) {
  std::uniform_real_distribution<double> u(-4, 4);
  return {{u(random), u(random)}, {3 * u(random), 3 * u(random)}};
}

// A second derivation: Newton's and Euler's laws for each link as a free body, in the complex
// plane.
TEST(DoubleLink, AccelerationsAndLoadsObeyNewtonsLaws) {
  using Complex = std::complex<double>;
  const Complex i(0, 1);
  const auto cross = [](Complex arm, Complex force) { return std::imag(std::conj(arm) * force); };
  const Links links = bench_links();
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 100; ++trial) {
    const auto state = random_state(random);
    const auto turning = links(state, {1, 1}).acceleration;
    std::array<Complex, 2> along;
    std::array<Complex, 2> second;
    for (int k = 0; k < 2; ++k) {
      along[k] = -i * std::polar(1.0, state.angle[k]);
      second[k] = (i * turning[k] - state.rate[k] * state.rate[k]) * along[k];
    }
    const Complex elbow = m2 * (l1 * second[0] + d2 * second[1] + i * g);
    const Complex pivot = m1 * (d1 * second[0] + i * g) + elbow;
    EXPECT_NEAR(i2 * turning[1], cross(-d2 * along[1], elbow), 1e-12);
    EXPECT_NEAR(i1 * turning[0], cross(-d1 * along[0], pivot) + cross((l1 - d1) * along[0], -elbow),
                1e-12);
    EXPECT_NEAR(links.loads(state, turning)[0], std::abs(pivot), 1e-11);
    EXPECT_NEAR(links.loads(state, turning)[1], std::abs(elbow), 1e-11);
  }
}

TEST(DoubleLink, AJointThatSticksDoesNotAccelerate) {
  const Links links = with_coulomb(3, 0.5);
  std::mt19937_64 random(3);
  for (const Regime<double, 2> regime : {Regime<double, 2>{0, 1}, {-1, 0}, {0, 0}}) {
    const auto dynamics = links(random_state(random), regime);
    for (int joint = 0; joint < 2; ++joint) {
      EXPECT_EQ(std::abs(at_joint(dynamics.acceleration, joint)) < 1e-10, regime[joint] == 0);
    }
  }
}

TEST(DoubleLink, FromRestEachJointHoldsOrSlipsAsFrictionAllows) {
  std::mt19937_64 random(4);
  std::uniform_real_distribution<double> share(0, 1);
  for (int trial = 0; trial < 500; ++trial) {
    const Links links = with_coulomb(500 * share(random), 100 * share(random));
    State<double, 2> state{random_state(random).angle, {0, 0}};
    const auto regime = initial_regime(links, links.dry, state);
    const auto dynamics = links(state, regime);
    for (int joint = 0; joint < 2; ++joint) {
      const double slip = regime[joint] * at_joint(dynamics.acceleration, joint);
      EXPECT_GE(regime[joint] == 0 ? dynamics.reserve[joint] : slip, -1e-9) << trial;
    }
  }
}

}  // namespace
}  // namespace pendula::model
