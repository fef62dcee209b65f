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
                   const StateOf<Model>& error, double relative) {
  const auto squared = [&](const auto& before, const auto& after, const auto& own) {
    const double size = std::max(std::abs(value_of(before)), std::abs(value_of(after)));
    const double ratio = value_of(own) / (relative * (size + 1e-3));
    return ratio * ratio;
  };
  double sum = 0;
  for (int link = 0; link < Model::links; ++link) {
    sum += squared(from.angle[link], to.angle[link], error.angle[link]) +
           squared(from.rate[link], to.rate[link], error.rate[link]);
  }
  return std::sqrt(sum / (2 * Model::links));
}

/// The state at the share `u` of a step.
template <class Model, class End>
StateOf<Model> between(const End& from, const End& to, double step, double u) {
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
template <class Model, class End>
End whole_step(const Tableau& tableau, const Model& model, End from, double length) {
  typename Model::Number left(length);
  for (typename DenseStep<Model>::Changes changes{};;) {
    End to = RungeKuttaStep(tableau, from, left).take(OutOfLine<Model>{model});
    const auto share = DenseStep(model, from, to, left).cut_short(changes);
    if (!(value_of(share) < 1)) return to;
    from = to;
    left = left * (1.0 - share);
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
  const OutOfLine<Model> model{start.model};
  auto from = model.start(start.state);
  double now = 0;
  std::size_t next = 0;
  for (long attempt = 0; next < times.size(); ++attempt) {
    if (attempt == most_steps || !(step > 1e-9 * now)) return false;
    RungeKuttaStep method(tableau, from, typename Model::Number(step));
    auto to = method.take(model);
    double growth = 1;
    if (tableau.error_order > 0) {
      const double ratio =
          error_ratio<Model>(from.state, to.state, method.error(), tolerance(options));
      if (std::isnan(ratio)) return false;
      growth = std::clamp(0.9 * std::pow(ratio, -1.0 / tableau.error_order), 0.2, 10.0);
      if (ratio > 1) {
        step *= growth;
        continue;
      }
    }
    if (start.model.dry) to = whole_step(tableau, start.model, from, step);
    for (; next < times.size() && times[next] <= now + step; ++next) {
      visit(next, between<Model>(from, to, step, (times[next] - now) / step));
    }
    from = to;
    now += step;
    step = std::min(step * growth, std::max(step, times.back()));
  }
  return true;
}

}  // namespace pendula::integrate
