// The sums that a search sees, against recorded trajectories and finite differences.
#include <cmath>
#include <numeric>
#include <random>

#include "integrate/trial.hpp"

namespace pendula::integrate {
namespace {

/// Noise at irregular times, from dense bursts to long gaps, with weights.
recording::Series ragged(int links, double duration, recording::Quantity quantity) {
  std::mt19937_64 random(5);
  std::uniform_real_distribution<double> u(0, 1);
  recording::Series series{quantity, {0}};
  while (series.time.back() < duration) {
    series.time.push_back(series.time.back() + (u(random) < 0.02 ? 0.1 : 1e-3 * u(random) + 1e-7));
  }
  series.value = series.weight = std::vector(links, std::vector<double>(series.time.size()));
  for (int link = 0; link < links; ++link) {
    for (double& value : series.value[link]) value = u(random);
    for (double& weight : series.weight[link]) weight = u(random) < 0.1 ? 0 : 0.5 + u(random);
  }
  return series;
}

std::vector<double> residuals_of(const TunedIntegrator& integrator, const recording::Series& series,
                                 const std::vector<double>& inputs, double level) {
  const int links = static_cast<int>(series.value.size());
  const std::vector<double> record = integrator.record({1, inputs.data()}, series.time, level);
  const int sensed = series.quantity == recording::Quantity::rate ? 1 : 0;
  std::vector<double> residuals;
  for (std::size_t i = 0; i < series.time.size(); ++i) {
    for (int link = 0; link < links; ++link) {
      const double model = record[(i * links + link) * 2 + sensed];
      residuals.push_back(
          series.weight[link][i] *
          (model + inputs[InputLayout{links}.offset(link)] - series.value[link][i]));
    }
  }
  return residuals;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void expect_sums_match(const Trial& trial, const Options& options, const recording::Series& series,
                       const std::vector<int>& varied) {
  const TunedIntegrator integrator(trial.equations, {series, 0, series.time.size()}, options);
  const double level = options.solver == Solver::cvode ? 50 : 44;
  const std::size_t n = varied.size();
  std::vector<double> seeds(trial.inputs.size() * n);
  std::vector<std::vector<double>> columns;
  for (std::size_t d = 0; d < n; ++d) {
    const double h = 1e-5 * std::max(1.0, std::abs(trial.inputs[varied[d]]));
    seeds[varied[d] * n + d] = 1;
    std::vector<double> inputs = trial.inputs;
    inputs[varied[d]] += h;
    columns.push_back(residuals_of(integrator, series, inputs, level));
    inputs[varied[d]] -= 2 * h;
    const std::vector<double> below = residuals_of(integrator, series, inputs, level);
    for (std::size_t i = 0; i < below.size(); ++i)
      columns[d][i] = (columns[d][i] - below[i]) / (2 * h);
  }
  const std::vector<double> r = residuals_of(integrator, series, trial.inputs, level);
  const std::vector<double> sums =
      integrator.sums({1, trial.inputs.data(), static_cast<int>(n), seeds.data()}, level);
  EXPECT_NEAR(integrator.sums(trial.batch(), level)[0] / dot(r, r), 1, 1e-11);
  EXPECT_NEAR(sums[0] / dot(r, r), 1, 1e-8);
  for (std::size_t d = 0; d < n; ++d) {
    const double norm = std::sqrt(dot(columns[d], columns[d]));
    EXPECT_NEAR(sums[1 + d], dot(columns[d], r), 1e-4 * norm * std::sqrt(dot(r, r))) << d;
    for (std::size_t e = 0; e < n; ++e) {
      EXPECT_NEAR(sums[1 + n * (1 + d) + e], dot(columns[d], columns[e]),
                  1e-4 * norm * std::sqrt(dot(columns[e], columns[e])))
          << d << ' ' << e;
    }
  }
}

TEST_P(EachSolver, OneLinksDerivativesMatchFiniteDifferencesThroughTurnsAndRest) {
  Trial trial = Trial::one_link(8, 0.7, 1);
  trial.with("viscous", {0.1}).with("quadratic", {0.02}).with("coulomb", {4});
  constexpr InputLayout at{1};
  trial.inputs[at.offset(0)] = 0.1;
  for (const auto quantity : {recording::Quantity::angle, recording::Quantity::rate}) {
    const recording::Series series =
        ragged(1, quantity == recording::Quantity::angle ? 3 : 1.5, quantity);
    expect_sums_match(trial, solver(), series,
                      {0, trial.place_of("viscous", 0), trial.place_of("quadratic", 0),
                       trial.place_of("coulomb", 0), at.angle(0), at.rate(0), at.offset(0)});
    expect_sums_match(trial, solver(), series, {0, trial.place_of("coulomb", 0)});
  }
}

TEST_P(EachSolver, TwoLinksDerivativesMatchFiniteDifferencesThroughSticking) {
  constexpr InputLayout at{2};
  for (const double release : {0.15, 1.5}) {
    Trial trial = Trial::two_links(release, -release);
    trial.inputs[at.rate(0)] = 0.3;
    trial.inputs[at.rate(1)] = -0.2;
    trial.with("quadratic", {0.01, 0.001}).with("coulomb", {12, 0.5}).with("bearing", {0.5, 0.1});
    expect_sums_match(trial, solver(), ragged(2, 1, recording::Quantity::angle),
                      {0, 1, 2, 3, trial.place_of("coulomb", 0), trial.place_of("coulomb", 1),
                       trial.place_of("bearing", 0), trial.place_of("quadratic", 1), at.angle(0),
                       at.rate(1), at.offset(1)});
  }
}

TEST_P(EachSolver, TwoLinksDerivativesMatchFiniteDifferencesInEveryCountOfDirections) {
  constexpr InputLayout at{2};
  Trial trial = Trial::two_links(1.5, -1.5);
  trial.inputs[at.rate(0)] = 0.3;
  trial.inputs[at.rate(1)] = -0.2;
  std::vector<int> varied{0, 1, 2, 3};
  for (int link = 0; link < 2; ++link) {
    varied.insert(varied.end(), {at.angle(link), at.rate(link), at.offset(link)});
    for (const char* term : {"viscous", "quadratic", "coulomb", "bearing", "air"}) {
      trial.with(term, {0.01, 0.01});
      varied.push_back(trial.place_of(term, link));
    }
  }
  ASSERT_EQ(varied.size(), max_directions(2));
  const recording::Series series = ragged(2, 0.3, recording::Quantity::angle);
  for (; !varied.empty(); varied.pop_back()) expect_sums_match(trial, solver(), series, varied);
}

TEST_P(EachSolver, ALaneIsUnmovedByItsNeighboursEvenIfTheyFail) {
  std::mt19937_64 random(6);
  std::uniform_real_distribution<double> u(0, 1);
  for (const int links : {1, 2}) {
    std::vector<Trial> trials;
    std::vector<double> inputs;
    for (int n = 0; n < 37; ++n) {
      Trial trial =
          links == 1 ? Trial::one_link(8, 3 * u(random)) : Trial::two_links(u(random), u(random));
      trial.with("coulomb", {30 * u(random), 3 * u(random)});
      if (n == 5) trial.inputs[0] = std::nan("");
      if (n == 20) trial.inputs[InputLayout{links}.rate(links - 1)] = 60;  // over the top
      inputs.insert(inputs.end(), trial.inputs.begin(), trial.inputs.end());
      trials.push_back(trial);
    }
    const recording::Series series = ragged(links, 1, recording::Quantity::angle);
    const TunedIntegrator integrator(trials[0].equations, {series, 0, series.time.size()},
                                     solver());
    const std::vector<double> together = integrator.sums({trials.size(), inputs.data()}, 32);
    EXPECT_TRUE(std::isnan(together[5]));
    for (std::size_t n = 0; n < trials.size(); ++n) {
      if (n == 5) continue;
      EXPECT_EQ(together[n], integrator.sums(trials[n].batch(), 32)[0]) << links << ' ' << n;
    }
  }
}

}  // namespace
}  // namespace pendula::integrate
