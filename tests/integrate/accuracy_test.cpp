#include <cmath>
#include <numbers>
#include <random>

#include "integrate/steppers/runge_kutta.hpp"
#include "integrate/trial.hpp"

namespace pendula::integrate {
namespace {

double largest_gap(const std::vector<model::Kinematics>& a,
                   const std::vector<model::Kinematics>& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (int link = 0; link < 2; ++link) {
      const double gap = std::abs(a[i].angle[link] - b[i].angle[link]);
      if (std::isnan(gap)) return gap;  // which fails every comparison
      largest = std::max(largest, gap);
    }
  }
  return largest;
}

/// The largest difference of an angle from CVODE's. A tolerance of 0 is the default one.
double error_of_lanes(Trial& trial, const std::vector<double>& times, double tolerance = 0) {
  return largest_gap(trial.run({Solver::simd, tolerance}, times),
                     trial.run({Solver::cvode, 1e-9}, times));
}

TEST(Accuracy, RandomSwingsOnTheLanesMeetTheToleranceAtEverySample) {
  std::mt19937_64 random(7);
  std::uniform_real_distribution<double> u(0, 1);
  const auto spread = [&](double low, double high) {
    return low * std::pow(high / low, u(random));
  };
  for (int n = 0; n < 60; ++n) {
    const double omega0 = spread(1, 40);
    Trial trial = Trial::one_link(omega0, 3.1 * u(random), omega0 * (u(random) - 0.5));
    trial.with("viscous", {omega0 * spread(1e-4, 0.5)}).with("quadratic", {spread(1e-4, 0.3)});
    if (n % 2 == 0) trial.with("coulomb", {omega0 * omega0 * spread(1e-4, 0.1)});
    const std::vector<double> times = evenly(100 / omega0, 2000);
    const double tolerance = n % 3 == 0 ? 1e-7 : 1e-5;
    EXPECT_LT(error_of_lanes(trial, times, tolerance), tolerance) << n;
  }
}

// Each is among the worst of thousands of random swings for a search that lacks one precaution.
TEST(Accuracy, ErrorsThatProbesSeldomMeetKeepToTheTolerance) {
  struct Case {
    const char* name;
    double gravity, viscous, quadratic, coulomb, angle, rate, duration, tolerance;
  };
  for (const Case& c :
       std::vector<Case>{{"the kink of drag at the first turn", 233.2602, 0.005335755, 0.164713, 0,
                          0.2751143, -6.805808, 18.42803, 1e-7},
                         {"the same in a slow swing", 1.244403, 0.05160151, 0.3494379, 0, 0.3985951,
                          -0.2430213, 236.2956, 1e-7},
                         {"a brief swing in a long run", 1.7153, 0.1670007, 0.0007283933, 0,
                          2.489575, 0.3946744, 605.4232, 1e-7},
                         {"a turn near the top, where it nearly sticks", 21.0807415, 0.291311807,
                          0.387941011, 3.75877668, 2.95733347, 0.267899295, 22.6032059, 1e-5}}) {
    Trial trial = Trial::one_link(std::sqrt(c.gravity), c.angle, c.rate);
    trial.with("viscous", {c.viscous}).with("quadratic", {c.quadratic});
    if (c.coulomb > 0) trial.with("coulomb", {c.coulomb});
    const std::vector<double> times = evenly(c.duration, 40'000);
    EXPECT_LT(error_of_lanes(trial, times, c.tolerance), c.tolerance) << c.name;
  }
}

TEST(Accuracy, AViscousLinksTurnsUnderDryFrictionErrByTheCubeOfTheStep) {
  const auto largest_error = [](double level) {
    double largest = 0;
    for (int k = 0; k < 20; ++k) {  // the error depends on where in its step a turn falls
      Trial trial =
          Trial::one_link(1, 1, 0.5 + 0.01 * k).with("viscous", {0.5}).with("coulomb", {0.2});
      const std::vector<double> times{0, 2};
      const recording::Series series = trial.blank(times);
      const TunedIntegrator integrator(trial.equations, {series, 0, times.size()}, {});
      const double exact = trial.run({Solver::cvode, 1e-9}, times).back().angle[0];
      largest =
          std::max(largest, std::abs(integrator.record(trial.batch(), times, level)[2] - exact));
    }
    return largest;
  };
  EXPECT_GT(largest_error(20) / largest_error(28), 40);  // 64 for the cube, and 16 for the square
}

TEST(Accuracy, ALinkThatGoesOverTheTopMeetsTheToleranceOrSaysSo) {
  std::mt19937_64 random(9);
  std::uniform_real_distribution<double> u(0, 1);
  int met = 0;
  for (int n = 0; n < 30; ++n) {
    Trial trial =
        Trial::one_link(5, 6 * u(random) - 3, (n % 2 == 0 ? 1 : -1) * (10 + 20 * u(random)));
    trial.with("viscous", {0.2 * u(random)}).with("quadratic", {0.05 * u(random)});
    const std::vector<double> times = evenly(10, 2000);
    const recording::Series series = trial.blank(times);
    const TunedIntegrator integrator(trial.equations, {series, 0, times.size()}, {});
    if (calibrate(integrator, trial.batch(), 1e-5).error > 1e-5) continue;
    ++met;
    EXPECT_LT(error_of_lanes(trial, times), 1e-5) << n;
  }
  EXPECT_GT(met, 25);
}

TEST(Accuracy, RandomSegmentsOfTwoLinksMeetTheTolerance) {
  std::mt19937_64 random(8);
  std::uniform_real_distribution<double> u(-1, 1);
  for (int n = 0; n < 60; ++n) {
    const double size = n % 2 == 0 ? 3 : 0.1;
    Trial trial = Trial::two_links(size * u(random), size * u(random));
    trial.with("viscous", {0.05, 0.01}).with("coulomb", {3, 0.1}).with("bearing", {0.3, 0.1});
    const std::vector<double> times = evenly(1, 500);
    EXPECT_LT(error_of_lanes(trial, times), 1e-5) << n;
  }
}

// The first passes a single trial by chance, and the second errs most in a late, brief whip.
TEST(Accuracy, LivelySegmentsOfTwoLinksWithDragMeetTheTolerance) {
  for (const auto& [upper, lower, drag, duration, tolerance] :
       {std::array{1.66283519, 0.167935196, 0.0265712515, 1.62320001, 1e-5},
        {-2.02323704, 0.373588178, 0.00033998386, 1.20848339, 1e-7}}) {
    Trial trial = Trial::two_links(upper, lower);
    trial.with("viscous", {0.05, 0.01}).with("quadratic", {7 * drag, drag});
    const std::vector<double> times = evenly(duration, 2000);
    EXPECT_LT(error_of_lanes(trial, times, tolerance), tolerance) << upper;
  }
}

TEST(Accuracy, TheTurnsOfAShortUpperLinkMeetTheTolerance) {
  std::mt19937_64 random(10);
  std::uniform_real_distribution<double> u(-1, 1);
  for (int n = 0; n < 100; ++n) {
    Trial trial = Trial::two_links(0.2 * u(random), 0.2 * u(random));
    std::ranges::copy(std::array{0.1, 0.15, 6.0, 20.0}, trial.inputs.begin());
    trial.with("coulomb", {0.1 + 0.1 * u(random), 0});
    const std::vector<double> times = evenly(2, 2000);
    EXPECT_LT(error_of_lanes(trial, times), 1e-5) << n;
  }
}

// From these angles and rates, a single trial of the steps meets the tolerance by chance.
TEST(Accuracy, TheStepsOfALoadedBearingHoldForItsNeighbours) {
  const std::vector<double> times = evenly(1, 500);
  for (const auto& start : {std::array{2.13, -2.77, 6.13, 6.67},
                            {-2.65, -1.19, 3.7, -7.32},
                            {-2.72, 2.05, -5.11, -10.91},
                            {2.78, 0.48, -6.2, -12.57}}) {
    Trial trial = Trial::two_links(0, 0).with("bearing", {1, 0.3});
    std::ranges::copy(start, &trial.inputs[InputLayout{2}.angle(0)]);
    const recording::Series series = trial.blank(times);
    const TunedIntegrator integrator(trial.equations, {series, 0, times.size()}, {});
    const double level = calibrate(integrator, trial.batch(), 1e-5).level;
    for (int k = 0; k < 16; ++k) {
      trial.with("bearing", {1 + 0.002 * k, 0.3});
      EXPECT_LT(difference_from_cvode(integrator, trial.batch(), level, 1e-5), 1e-5)
          << start[0] << ", neighbour " << k;
    }
  }
}

TEST(Accuracy, AnErrorThatCannotBeMetIsReported) {
  const Trial trial = Trial::one_link(10, std::numbers::pi - 1e-7);
  const recording::Series series = trial.blank({0, 30});
  const TunedIntegrator integrator(trial.equations, {series, 0, 2}, {});
  const Calibration found = calibrate(integrator, trial.batch(), 1e-5);
  EXPECT_GT(found.error, 1e-5);
  EXPECT_GT(difference_from_cvode(integrator, trial.batch(), found.level, 1e-5), 1e-5);
}

TEST(Accuracy, TheStridesOfTwoLinksAreOfFifthOrder) {
  using Model = model::DoubleLink<double>;
  Trial trial = Trial::two_links(1, -1);
  const double exact = trial.run({Solver::cvode, 1e-10}, {0, 0.25}).back().angle[1];
  const InitialValueProblem<Model> start(trial.equations, [&](int i) { return trial.inputs[i]; });
  const auto error = [&](int steps) {
    auto end = OutOfLine<Model>{start.model}.start(start.state);
    for (int n = 0; n < steps; ++n)
      end = RungeKuttaStep(bogacki_shampine_5, end, 0.25 / steps).take(start.model);
    return std::abs(end.state.angle[1] - exact);
  };
  EXPECT_GT(error(20) / error(80), 0.5 * std::pow(4, 5));
}

TEST(Textbook, EulerIsOfFirstOrder) {
  Trial trial = Trial::one_link(3, 1);
  const auto exact = trial.run({Solver::cvode, 1e-8}, evenly(2, 20));
  const double coarse = largest_gap(trial.run({Solver::euler, 0, 2e-3}, evenly(2, 20)), exact);
  const double fine = largest_gap(trial.run({Solver::euler, 0, 1e-3}, evenly(2, 20)), exact);
  EXPECT_NEAR(coarse / fine, 2, 0.05);
}

TEST(Textbook, TheAdaptiveMethodsConvergeAsTheirToleranceFalls) {
  Trial trial = Trial::one_link(3, 1);
  trial.with("viscous", {0.1}).with("coulomb", {0.05});
  const auto exact = trial.run({Solver::cvode, 1e-8}, evenly(10, 100));
  for (const Solver solver : {Solver::rk23, Solver::rk45}) {
    EXPECT_GT(largest_gap(trial.run({solver, 1e-3}, evenly(10, 100)), exact), 1e-3);
    EXPECT_LT(largest_gap(trial.run({solver, 1e-8}, evenly(10, 100)), exact), 1e-5);
  }
}

}  // namespace
}  // namespace pendula::integrate
