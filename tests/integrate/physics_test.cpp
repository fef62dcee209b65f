// Both solvers against what is known exactly.
#include <cmath>
#include <numbers>

#include "integrate/trial.hpp"

namespace pendula::integrate {
namespace {

INSTANTIATE_TEST_SUITE_P(On, EachSolver, testing::ValuesIn(solvers_to_test()),
                         [](const auto& solver) { return solver.param; });

/// The energy at the start, less that at the end and all that the terms took, by the trapezoid
/// rule.
double unaccounted_share(Trial& trial, const Options& options, double duration) {
  constexpr int intervals = 8000;
  std::vector<model::Kinematics> states = trial.run(options, evenly(duration, intervals));
  double taken = 0;
  for (int i = 0; i <= intervals; ++i) {
    model::Kinematics& state = states[i];
    state.acceleration = trial.mechanics.accelerate(state.angle, state.rate);
    for (const model::Resistance& term : trial.mechanics.resistances(state)) {
      taken += (i % intervals == 0 ? 0.5 : 1) * term.power * duration / intervals;
    }
  }
  const double drop = trial.mechanics.energy(states.front().angle, states.front().rate) -
                      trial.mechanics.energy(states.back().angle, states.back().rate);
  EXPECT_GT(drop, 0);
  return taken / drop - 1;
}

TEST_P(EachSolver, TheUndampedPeriodAt179DegreesIsTheEllipticIntegral) {
  const double release = 179 * std::numbers::pi / 180;
  const double period = 4 * std::comp_ellint_1(std::sin(release / 2)) / 10;
  const auto states = Trial::one_link(10, release).run(solver(), evenly(3 * period, 12));
  for (int quarter = 0; quarter <= 12; ++quarter) {
    EXPECT_NEAR(states[quarter].angle[0], release * std::cos(quarter * std::numbers::pi / 2), 1e-5);
  }
}

TEST_P(EachSolver, OneLinkLosesWhatItsTermsTake) {
  Trial trial = Trial::one_link(8, 2.5);
  trial.with("viscous", {0.1}).with("quadratic", {0.01}).with("coulomb", {0.5});
  EXPECT_NEAR(unaccounted_share(trial, solver(), 6), 0, 1e-5);
}

// Between turns the energy balance is cos φ′ − cos φ = αc (φ + φ′), which gives each amplitude from
// the last with no integration at all.
TEST_P(EachSolver, ACoulombSwingComesToRestWhereItsEnergyRunsOut) {
  for (const double friction : {0.013, 0.05, 0.21}) {
    double rest = 2.0;
    while (std::abs(std::sin(rest)) > friction) {
      const double from = std::abs(rest);
      double low = -from;
      double high = std::asin(friction);
      for (int i = 0; i < 60; ++i) {
        const double to = (low + high) / 2;
        (std::cos(to) - std::cos(from) > friction * (from - to) ? high : low) = to;
      }
      rest = std::copysign(1.0, rest) * low;
    }
    const auto states =
        Trial::one_link(8, 2.0).with("coulomb", {64 * friction}).run(solver(), {0, 39, 40});
    EXPECT_NEAR(states[2].angle[0], rest, 1e-5);
    EXPECT_EQ(states[2].angle[0], states[1].angle[0]);
    EXPECT_EQ(states[2].rate[0], 0);
  }
}

TEST_P(EachSolver, ALinkThatFrictionHoldsNeverMoves) {
  EXPECT_EQ(Trial::one_link(8, 0.04).with("coulomb", {3.2}).run(solver(), {0, 5})[1].angle[0],
            0.04);
}

TEST_P(EachSolver, HeavyViscousDampingFollowsTheLinearSolution) {
  constexpr double release = 1e-3;
  const std::vector<double> times = evenly(1, 10);
  const auto states = Trial::one_link(10, release).with("viscous", {20}).run(solver(1e-8), times);
  for (std::size_t i = 0; i < times.size(); ++i) {
    EXPECT_NEAR(states[i].angle[0], release * (1 + 10 * times[i]) * std::exp(-10 * times[i]), 1e-8);
  }
}

TEST_P(EachSolver, TwoUndampedLinksKeepTheirEnergyThroughFlips) {
  Trial trial = Trial::two_links(2.9, 3.3);
  const auto states = trial.run(solver(), evenly(2, 200));
  const double energy = trial.mechanics.energy(states[0].angle, states[0].rate);
  double widest = 0;
  for (const model::Kinematics& state : states) {
    EXPECT_NEAR(trial.mechanics.energy(state.angle, state.rate) / energy, 1, 1e-5);
    widest = std::max(widest, std::abs(state.angle[1] - state.angle[0]));
  }
  EXPECT_GT(widest, 2 * std::numbers::pi);
}

TEST_P(EachSolver, TwoLinksLoseWhatTheirTermsTake) {
  Trial trial = Trial::two_links(2.5, 2.0);
  trial.with("viscous", {0.05, 0.01}).with("quadratic", {0.01, 0.001}).with("coulomb", {2, 0.2});
  trial.with("bearing", {0.5, 0.1}).with("air", {0.03, 0.02});
  EXPECT_NEAR(unaccounted_share(trial, solver(), 1.5), 0, 1e-4);
}

TEST_P(EachSolver, TwoLinksStickAndSlipUntilBothRest) {
  Trial trial = Trial::two_links(0.5, -0.4);
  trial.with("coulomb", {25, 1});
  EXPECT_NEAR(unaccounted_share(trial, solver(), 12), 0, 1e-4);
  const model::Kinematics end = trial.run(solver(), {0, 12})[1];
  EXPECT_NEAR(end.rate[0], 0, 1e-9);
  EXPECT_NEAR(end.rate[1], 0, 1e-9);
  EXPECT_LE(std::abs(90.5 * std::sin(end.angle[1])), 1);
  EXPECT_LE(std::abs(486 * std::sin(end.angle[0]) + 90.5 * std::sin(end.angle[1])), 25);
}

}  // namespace
}  // namespace pendula::integrate
