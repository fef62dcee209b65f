// The solvers euler, rk23 and rk45, which run as they are told. They are there to show what a
// careless integration does to an estimate.
#pragma once

#include <algorithm>
#include <cmath>

#include "integrate/scalar.hpp"
#include "integrate/steppers/dense_step.hpp"

namespace pendula::integrate {

/// The root mean square of the step's error over what is allowed: `relative` times the state, and a
/// thousandth of `relative` near zero.
template <class Model>
double error_ratio(const StateOf<Model>& from, const StateOf<Model>& to,
                   const StateOf<Model>& error_rate, double step, double relative) {
  const auto squared = [&](const auto& before, const auto& after, const auto& error) {
    const double size = std::max(std::abs(value_of(before)), std::abs(value_of(after)));
    const double ratio = step * value_of(error) / (relative * (size + 1e-3));
    return ratio * ratio;
  };
  double sum = 0;
  for (int link = 0; link < Model::links; ++link) {
    sum += squared(from.angle[link], to.angle[link], error_rate.angle[link]) +
           squared(from.rate[link], to.rate[link], error_rate.rate[link]);
  }
  return std::sqrt(sum / (2 * Model::links));
}

/// The state at the share `u` of a step.
template <class Model, class Knot>
StateOf<Model> between(const Knot& from, const Knot& to, double step, double u) {
  using Curve = Cubic<typename Model::Number>;
  StateOf<Model> state;
  for (int i = 0; i < Model::links; ++i) {
    state.angle[i] = Curve::through(from.state.angle[i], step * from.state.rate[i],
                                    to.state.angle[i], step * to.state.rate[i])
                         .at(u);
    state.rate[i] = Curve::through(from.state.rate[i], step * from.dynamics.acceleration[i],
                                   to.state.rate[i], step * to.dynamics.acceleration[i])
                        .at(u);
  }
  return state;
}

/// One step through any changes of regime.
template <class Model, class Knot>
Knot whole_step(RungeKutta<Model>& method, Knot from, double length) {
  typename Model::Number left(length);
  for (int changes = 0;; ++changes) {
    const DenseStep<Model> dense(method, from, left, changes < DenseStep<Model>::most_changes);
    if (!(value_of(dense.share) < 1)) return dense.end;
    from = dense.end;
    left = left * (1.0 - dense.share);
  }
}

/// `step` is Euler's step, or the adaptive methods' first. Returns false if the solution is lost.
template <class Model>
bool solve_textbook(const InitialValueProblem<Model>& start, std::span<const double> times,
                    const Options& options, double step, const Visit<Model>& visit) {
  constexpr long most_steps = 100'000'000;
  const Tableau& tableau = options.solver == Solver::euler  ? forward_euler
                           : options.solver == Solver::rk23 ? bogacki_shampine
                                                            : dormand_prince;
  RungeKutta<Model> method(tableau, start.model);
  auto knot = method.start(start.state);
  double now = 0;
  std::size_t next = 0;
  for (long attempt = 0; next < times.size(); ++attempt) {
    if (attempt == most_steps || !(step > 1e-9 * now)) return false;
    auto to = knot;
    double growth = 1;
    if (tableau.error_order > 0) {
      to = method.smooth_step(knot, typename Model::Number(step));
      const double ratio =
          error_ratio<Model>(knot.state, to.state, method.error_rate(typename Model::Number(step)),
                             step, tolerance(options));
      if (std::isnan(ratio)) return false;
      growth = std::clamp(0.9 * std::pow(ratio, -1.0 / tableau.error_order), 0.2, 10.0);
      if (ratio > 1) {
        step *= growth;
        continue;
      }
    }
    if (start.model.dry) {
      to = whole_step(method, knot, step);
    } else if (tableau.error_order == 0) {
      to = method.smooth_step(knot, typename Model::Number(step));
    }
    for (; next < times.size() && times[next] <= now + step; ++next) {
      visit(next, between<Model>(knot, to, step, (times[next] - now) / step));
    }
    knot = to;
    now += step;
    step = std::min(step * growth, std::max(step, times.back()));
  }
  return true;
}

}  // namespace pendula::integrate
