#include "analysis/readings.hpp"

#include <cmath>
#include <numbers>

#include "analysis/motion/damping_curve.hpp"
#include "model/single_link.hpp"

namespace pendula::analysis {
namespace {

State state_of(const problem::Parameter& parameter, double value) {
  if (parameter.fixed) return State::fixed;
  return at_bound(parameter, value) ? State::at_bound : State::free;
}

/// The time in which the amplitude would fall to 1/e, at its present rate. Beyond critical damping
/// it is that of the slow creep.
double decay_time(double omega, double amplitude, double quality) {
  if (quality > 0 && quality < 0.5) {
    const double ratio = 0.5 / quality;
    return (ratio + std::sqrt(ratio * ratio - 1)) / omega;
  }
  const double period = 4 * std::comp_ellint_1(std::sin(amplitude / 2)) / omega;
  return quality * period / (2 * std::numbers::pi) * amplitude / std::tan(amplitude / 2);
}

std::vector<problem::Derived> lab_readings(const problem::Problem& problem,
                                           const problem::Point& point, std::size_t rig,
                                           double amplitude) {
  const model::Mechanics mechanics = problem.mechanics(point, rig);
  const double omega = std::sqrt(mechanics.coefficients[model::SingleLayout::gravity]);
  const double quality = cycle_loss(mechanics, amplitude).quality;
  return {
      {"period", "s", 2 * std::numbers::pi / omega},
      {"equivalent_length", "m", problem.spec().rigs[rig].build.gravity.value / (omega * omega)},
      {"q", "1", quality},
      {"decay_time", "s", decay_time(omega, amplitude, quality)},
      {"median_amplitude", "rad", amplitude}};
}

}  // namespace

std::vector<Estimate> readings(const problem::Problem& problem, const problem::Point& point,
                               std::span<const double> amplitudes) {
  std::vector<Estimate> all;
  const auto add = [&](const problem::Derived& number, State state = State::derived) {
    all.push_back({problem.label(number.name, number.rig), number.value, missing, missing,
                   number.unit, state, number.name, number.rig});
  };
  for (std::size_t i = 0; i < point.size(); ++i) {
    const problem::Parameter& parameter = problem.parameters()[i];
    if (parameter.run) break;
    add({parameter.name, parameter.unit, point[i], parameter.rig}, state_of(parameter, point[i]));
  }
  for (const problem::Derived& derived : problem.derived(point)) add(derived);
  for (std::size_t rig = 0; rig < amplitudes.size(); ++rig) {
    if (std::isnan(amplitudes[rig])) continue;
    for (problem::Derived& number : lab_readings(problem, point, rig, amplitudes[rig])) {
      if (problem.spec().rigs.size() > 1) number.rig = rig;
      if (problem.find(number.name).empty()) add(number);  // a user's term may have the name
    }
  }
  return all;
}

Quantities reading_values(const problem::Problem& problem, std::span<const double> amplitudes) {
  return [&problem, amplitudes](const problem::Point& point) {
    return transformed(readings(problem, point, amplitudes), &Estimate::value);
  };
}

}  // namespace pendula::analysis
