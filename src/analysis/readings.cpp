#include "analysis/readings.hpp"

namespace pendula::analysis {
namespace {

bool is_initial_state(const problem::Parameter& parameter) {
  return parameter.run || parameter.piece;
}

State state_of(const problem::Parameter& parameter, double value) {
  if (parameter.fixed) return State::fixed;
  return at_bound(parameter, value) ? State::at_bound : State::free;
}

}  // namespace

std::vector<Reading> readings(const problem::Problem& problem, const problem::Point& point) {
  std::vector<Reading> all;
  for (std::size_t i = 0; i < point.size(); ++i) {
    const problem::Parameter& parameter = problem.parameters()[i];
    if (is_initial_state(parameter)) break;
    all.push_back(
        {parameter.name, parameter.unit, point[i], state_of(parameter, point[i]), parameter.rig});
  }
  for (const problem::Derived& derived : problem.derived(point)) {
    all.push_back({derived.name, derived.unit, derived.value, State::derived, derived.rig});
  }
  return all;
}

std::vector<double> reading_values(const problem::Problem& problem, const problem::Point& point) {
  std::vector<double> values;
  for (const Reading& reading : readings(problem, point)) values.push_back(reading.value);
  return values;
}

std::vector<std::size_t> estimated(const problem::Problem& problem) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < problem.parameters().size(); ++i) {
    const problem::Parameter& parameter = problem.parameters()[i];
    if (!parameter.fixed && !is_initial_state(parameter)) indices.push_back(i);
  }
  return indices;
}

bool at_bound(const problem::Parameter& parameter, double value) {
  return value == parameter.lower || value == parameter.upper;
}

std::string label(const problem::Problem& problem, std::size_t parameter) {
  const problem::Parameter& found = problem.parameters()[parameter];
  return problem.label(found.name, found.rig);
}

}  // namespace pendula::analysis
