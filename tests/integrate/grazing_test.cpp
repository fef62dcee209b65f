// A joint that all but turns, or turns twice in a moment, as the upper one does while the lower
// link whips past it.
#include <algorithm>
#include <cmath>

#include "integrate/cvode/dip_watch.hpp"
#include "integrate/trial.hpp"

namespace pendula::integrate {
namespace {

Trial whip(double upper_rate) {
  Trial trial = Trial::two_links(0, -0.6);
  trial.inputs[InputLayout{2}.rate(0)] = upper_rate;
  trial.inputs[InputLayout{2}.rate(1)] = 40;
  trial.with("coulomb", {20, 1}).with("bearing", {5, 0.5});
  return trial;
}

/// The upper link's angle after the whip, by the midpoint rule in steps so short that the sign of
/// the rate can stand for the friction's: a joint that sticks then chatters about rest.
struct Chattering {
  double angle = 0;
  double least_rate = 1;

  Chattering(const Trial& trial, double duration, int steps) {
    const InitialValueProblem<model::DoubleLink<double>> start(
        trial.equations, [&](int i) { return trial.inputs[i]; });
    const auto moved = [&](auto state, const auto& slope_at, double by) {
      const model::Regime<double, 2> regime{model::sign(slope_at.rate[0]), 1};
      const auto acceleration = start.model(slope_at, regime).acceleration;
      for (int link = 0; link < 2; ++link) {
        state.angle[link] += by * slope_at.rate[link];
        state.rate[link] += by * acceleration[link];
      }
      return state;
    };
    const double step = duration / steps;
    auto state = start.state;
    for (int n = 0; n < steps; ++n) {
      state = moved(state, moved(state, state, step / 2), step);
      least_rate = std::min(least_rate, state.rate[0]);
    }
    angle = state.angle[0];
  }
};

TEST_P(EachSolver, AJointThatDipsThroughRestWithinAStepIsNotMissed) {
  constexpr double duration = 0.04;
  double stops = 0.5, passes = 10;
  for (int i = 0; i < 24; ++i) {
    const double middle = (stops + passes) / 2;
    (Chattering(whip(middle), duration, 4000).least_rate > 0 ? passes : stops) = middle;
  }
  ASSERT_GT(stops, 0.5);
  ASSERT_LT(passes, 10);

  // The steps are those that a swing clear of the turn would get, as in a sweep.
  const std::vector<double> times{0, duration};
  const recording::Series series = whip(0).blank(times);
  const TunedIntegrator integrator(whip(0).equations, {series, 0, 2}, solver());
  const double level = calibrate(integrator, whip(passes + 0.5).batch(), 1e-5).level;
  for (const double depth : {0.2, 0.1, 0.03, 0.01, 0.003, 0.001}) {
    const Trial trial = whip(stops - depth);
    EXPECT_NEAR(integrator.record(trial.batch(), times, level)[4],
                Chattering(trial, duration, 60'000).angle, 5e-6)
        << depth;
  }
}

TEST_P(EachSolver, ALinkThatBarelyBreaksLooseAtATurnSlidesAllTheWay) {
  const std::vector<double> times{0, 8};
  for (const double held : {0.01, 0.03, 0.1}) {
    // The release whose energy takes the link so far beyond the angle that friction holds.
    const auto passing = [&](double excess) {
      const double turn = std::asin(held) + excess;
      double release = 1;
      for (int i = 0; i < 200; ++i) release = std::acos(std::cos(turn) - held * (release + turn));
      return Trial::one_link(1, release).with("coulomb", {held});
    };
    const recording::Series series = passing(0).blank(times);
    const TunedIntegrator integrator(passing(0).equations, {series, 0, 2}, solver());
    const double level = calibrate(integrator, passing(held / 2).batch(), 1e-5).level;
    for (const double excess : {-1e-5, 5e-6, 1e-5, 2e-5, 4e-5, 8e-5}) {
      // It stays there, or else slides as far to the other side of that angle.
      EXPECT_NEAR(integrator.record(passing(excess).batch(), times, level)[2],
                  std::abs(excess) - std::asin(held), 1e-5)
          << held << ", " << excess;
    }
  }
}

TEST(Cvode, ALoadedJointOnTheBrinkOfSlippingDoesNotStallIt) {
  Trial trial = Trial::two_links(-0.0235, 0.377);
  std::ranges::copy(std::array{2.03, 1.32, 565.0, 848.0}, trial.inputs.begin());
  trial.with("viscous", {0.027, 2.48}).with("quadratic", {0.00706, 0.0691});
  trial.with("coulomb", {89.5, 0.913}).with("bearing", {0.852, 0.0424});
  const std::vector<double> times{0, 0.33};
  const recording::Series series = trial.blank(times);
  const TunedIntegrator integrator(trial.equations, {series, 0, 2}, {});
  EXPECT_NEAR(integrator.probe(trial.batch(), times, 52, true)[3],
              integrator.record(trial.batch(), times, 48)[6], 1e-6);
}

TEST(DipWatch, FindsTheFirstZeroBetweenTwoPositiveEndsAndNoOther) {
  for (const double depth : {1e-3, 1e-6, -1e-6}) {
    const auto margin = [&](double time) { return 1 - depth + std::cos(time); };
    DipWatch watch(0, margin(0));
    std::vector<double> found;
    for (int n = 1; n < 25; ++n) {
      if (const auto dip = watch.pass(0.25 * n, margin(0.25 * n), margin)) found.push_back(*dip);
    }
    ASSERT_EQ(found.size(), depth > 0 ? 1U : 0U) << depth;
    for (const double time : found) EXPECT_NEAR(time, std::acos(depth - 1), 1e-9);
  }
}

}  // namespace
}  // namespace pendula::integrate
