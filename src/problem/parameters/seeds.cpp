#include "problem/parameters/seeds.hpp"

#include <algorithm>

#include "problem/normal.hpp"
#include "problem/segments.hpp"
#include "signal/derivatives.hpp"
#include "signal/sampling.hpp"

namespace pendula::problem {
namespace {

signal::Local seed_output(const Spec& spec, const Segment& segment, int output) {
  const recording::Series& data = spec.runs[segment.run].data;
  const double first = data.value[output][segment.first];
  if (data.quantity == recording::Quantity::rate) return {.rate = first};
  const bool from_rest = spec.initial_state == InitialState::first_sample && segment.first == 0;
  if (spec.family().has_omega0 || from_rest) return {.value = first};

  const double start = data.time[segment.first];
  if (data.time[segment.last - 1] - start > least_rest * spec.segment) {
    const auto rest = std::span(data.value[output]).subspan(segment.first);
    return {.value = signal::median(signal::scattered(rest))};
  }
  constexpr double window = 0.05;  // seconds: a lower link can whip round in little more
  const auto points = std::ranges::lower_bound(data.time, start + window) - data.time.begin() -
                      static_cast<std::ptrdiff_t>(segment.first);
  return signal::local_polynomial(data.time, data.value[output], start,
                                  std::max(7, static_cast<int>(points) | 1), 5);
}

}  // namespace

std::vector<std::vector<double>> seed_states(const Spec& spec, const std::vector<Segment>& segments,
                                             const std::vector<double>& values) {
  std::vector<std::vector<double>> seeds;
  for (const Segment& segment : segments) {
    std::vector<double>& seed = seeds.emplace_back();
    for (int output = 0; output < spec.links; ++output) {
      const signal::Local local = seed_output(spec, segment, output);
      seed.insert(seed.end(), {local.value, local.rate});
    }
  }
  const model::Family& family = spec.family();
  if (family.is_pendulum()) return seeds;

  // A custom model's outputs are taken to be linear in the state, as they nearly always are. Its
  // seed is the least state that gives them and their rates.
  const auto states = std::ssize(family.initial_state);
  model::Symbols symbols(family.constants(), states, family.inputs.size(), false);
  const model::Expressions outputs = family.equations(symbols).outputs;
  const auto at_zero = [&](const model::Expression& expression) {
    const double value = symbols.graph.evaluate(expression, [&](std::size_t node) {
      const std::size_t index = node - symbols.constants.front().node;
      return index < values.size() ? values[index] : 0;
    });
    return std::isfinite(value) ? value : 0;
  };
  Eigen::VectorXd origin = Eigen::VectorXd::Zero(2 * std::ssize(outputs));
  Eigen::MatrixXd slopes = Eigen::MatrixXd::Zero(origin.size(), states);
  for (Eigen::Index k = 0; k < std::ssize(outputs); ++k) {
    origin[2 * k] = at_zero(outputs[k]);
    for (Eigen::Index i = 0; i < states; ++i) {
      slopes(2 * k, i) = at_zero(symbols.graph.derivative(outputs[k], {{symbols.state[i], 1.0}}));
    }
    // The output's rate shows the coordinates' rates, if it depends on nothing else.
    const auto angles = Eigen::seqN(0, family.coordinates, 2);
    if (slopes(2 * k, angles).cwiseAbs().sum() < (1 - 1e-9) * slopes.row(2 * k).cwiseAbs().sum())
      continue;
    slopes(2 * k + 1, Eigen::seqN(1, family.coordinates, 2)) = slopes(2 * k, angles);
  }
  const Eigen::MatrixXd inverse =
      solve_semidefinite(slopes.transpose().lazyProduct(slopes), slopes.transpose());
  for (std::vector<double>& seed : seeds) {
    const Eigen::VectorXd state = inverse.lazyProduct(as_vector(seed) - origin);
    seed.assign(state.begin(), state.end());
  }
  return seeds;
}

}  // namespace pendula::problem
