#include "problem/parameters/seeds.hpp"

#include <algorithm>

#include "problem/lists.hpp"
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

/// A custom model's outputs and their rates, as functions of its state.
class Observation {
 public:
  Observation(const model::Family& family, std::vector<double> values)
      : coordinates_(Eigen::seqN(0, family.coordinates, 2)), values_(std::move(values)) {
    model::Symbols symbols(family.constants(), family.initial_state.size(), family.inputs.size(),
                           false);
    const model::Expressions outputs = family.equations(symbols).outputs;
    model::Expressions slopes;
    for (const model::Expression& state : symbols.state) {
      std::ranges::copy(symbols.graph.derivatives(outputs, {{state, 1.0}}),
                        std::back_inserter(slopes));
    }
    const std::vector<bool> needed = symbols.graph.needed_by(slopes);
    is_linear = std::ranges::none_of(symbols.state, [&](auto& one) { return needed[one.node]; });
    model::Expressions arguments = symbols.state;
    for (const auto& more : {symbols.constants, symbols.pieces, {symbols.clock, symbols.origin}})
      arguments.insert(arguments.end(), more.begin(), more.end());
    assembly_ = assemble(symbols.graph, arguments, {outputs, slopes});
  }

  /// The least state that gives each output and its rate, by Newton's method from zero. Its steps
  /// in the coordinates shrink, so that a reading beyond the model's range leads to none far off.
  Eigen::VectorXd state_for(const Eigen::VectorXd& readings, Eigen::Index states) {
    constexpr int iterations = 12;
    constexpr double shrinking = 0.8;  // from 1 rad, so that the steps can add up to more than π
    Eigen::VectorXd state = Eigen::VectorXd::Zero(states);
    for (int k = 0; k < (is_linear ? 1 : iterations); ++k) {
      Eigen::VectorXd step = newton_step(readings, state);
      const double longest = is_linear ? HUGE_VAL : std::pow(shrinking, k);
      step(coordinates_) = step(coordinates_).cwiseMin(longest).cwiseMax(-longest);
      state += step;
    }
    return state;
  }

  bool is_linear = true;
  Eigen::VectorXd resolution;  ///< of the last step: 1 for each state that the readings determine

 private:
  Eigen::VectorXd evaluate(std::size_t program, const Eigen::VectorXd& state) const {
    std::vector<double> arguments(state.begin(), state.end());
    arguments.insert(arguments.end(), values_.begin(), values_.end());
    return as_vector(assembly_.evaluate(assembly_.programs[program], arguments))
        .unaryExpr([](double value) { return std::isfinite(value) ? value : 0; });
  }

  Eigen::VectorXd newton_step(Eigen::VectorXd misses, const Eigen::VectorXd& state) {
    const Eigen::VectorXd outputs = evaluate(0, state);
    const auto rates = Eigen::seqN(1, coordinates_.size(), 2);
    Eigen::MatrixXd slopes = Eigen::MatrixXd::Zero(misses.size(), state.size());
    slopes(Eigen::seqN(0, outputs.size(), 2), Eigen::all) =
        evaluate(1, state).reshaped(outputs.size(), state.size());
    for (Eigen::Index row = 0; row < misses.size(); row += 2) {
      // The output's rate shows the coordinates' rates, if it depends on nothing else.
      if (slopes(row, coordinates_).lpNorm<1>() >= (1 - 1e-9) * slopes.row(row).lpNorm<1>())
        slopes(row + 1, rates) = slopes(row, coordinates_);
      misses[row] -= outputs[row / 2];
      misses[row + 1] -= slopes.row(row + 1).dot(state);
    }
    constexpr double ridge = 1e-12;  // picks the least of the steps that serve equally well
    Eigen::MatrixXd normal = slopes.transpose().lazyProduct(slopes);
    normal.diagonal().array() += ridge * normal.trace();
    const Eigen::MatrixXd inverse = solve_semidefinite(normal, slopes.transpose());
    resolution = inverse.lazyProduct(slopes).diagonal();
    return inverse.lazyProduct(misses);
  }

  decltype(Eigen::seqN(0, std::size_t(), 2)) coordinates_;
  std::vector<double> values_;
  model::Assembly assembly_;
};

}  // namespace

Seeds seed_states(const Spec& spec, const std::vector<Segment>& segments,
                  const std::vector<double>& values) {
  const model::Family& family = spec.family();
  Seeds seeds{.unobserved = std::vector<bool>(family.initial_state.size())};
  for (const Segment& segment : segments) {
    std::vector<double>& seed = seeds.states.emplace_back();
    for (int output = 0; output < spec.links; ++output) {
      const signal::Local local = seed_output(spec, segment, output);
      seed.insert(seed.end(), {local.value, local.rate});
    }
  }
  if (family.is_pendulum()) return seeds;

  Observation observation(family, values);
  for (std::vector<double>& seed : seeds.states) {
    const Eigen::VectorXd state =
        observation.state_for(as_vector(seed), std::ssize(family.initial_state));
    seed.assign(state.begin(), state.end());
  }
  // A state of first order is left out, since it soon forgets where it began.
  constexpr double resolved = 0.99;
  for (Eigen::Index i = 0; i < 2 * static_cast<Eigen::Index>(family.coordinates); ++i)
    seeds.unobserved[i] = !observation.is_linear || observation.resolution[i] < resolved;
  return seeds;
}

}  // namespace pendula::problem
