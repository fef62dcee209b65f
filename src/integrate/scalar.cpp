#include "integrate/scalar.hpp"

#include <algorithm>
#include <limits>

#include "integrate/cvode/cvode.hpp"
#include "integrate/steppers/textbook.hpp"
#include "integrate/sums.hpp"

namespace pendula::integrate {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

template <int Links, class T>
bool solve(const ScalarSolver& solver, const InitialValueProblem<model::Linkage<Links, T>>& start,
           int directions, std::span<const double> times,
           const Visit<model::Linkage<Links, T>>& visit) {
  if (solver.options.solver != Solver::cvode) {
    return solve_textbook(start, times, solver.options, solver.step, visit);
  }
  return CvodePendulum<Links, T>(start.model, directions)
      .solve(start.state, times, solver.cvode_tolerance, visit);
}

template <int Links, class T>
void sum_each(const ScalarSolver& solver, const Batch& batch, const Samples& samples, double* out) {
  using Model = model::Linkage<Links, T>;
  const int size = sums_size(batch.directions);
  for (std::size_t n = 0; n < batch.count; ++n, out += size) {
    const auto start = initial_value_problem<Model>(solver.equations, batch, n);
    Sums<T> sums;
    const auto visit = [&](std::size_t i, const StateOf<Model>& state) {
      const auto& read = samples.quantity == recording::Quantity::rate ? state.rate : state.angle;
      for (int link = 0; link < Model::links; ++link) {
        sums.add(samples.weight_of(link, i) *
                 (read[link] + start.offset[link] - samples.value[link][i]));
      }
    };
    const bool solved = solve<Links, T>(solver, start, batch.directions, samples.time, visit);
    sums.report(batch.directions, [&](int i, double sum) { out[i] = solved ? sum : not_a_number; });
  }
}

template <int Links, class T>
void record_each(const ScalarSolver& solver, const Batch& batch, std::span<const double> times,
                 double* out) {
  using Model = model::Linkage<Links, T>;
  const std::size_t size = times.size() * Model::links * 2 * (1 + batch.directions);
  for (std::size_t n = 0; n < batch.count; ++n, out += size) {
    double* next = out;
    const auto write = [&](const T& number) {
      *next++ = model::value_of(number);
      if constexpr (model::directions<T> != 0) {
        next = std::copy_n(number.slope.begin(), batch.directions, next);
      }
    };
    const auto visit = [&](std::size_t /*sample*/, const StateOf<Model>& state) {
      for (int link = 0; link < Model::links; ++link) {
        write(state.angle[link]);
        write(state.rate[link]);
      }
    };
    const auto start = initial_value_problem<Model>(solver.equations, batch, n);
    if (!solve<Links, T>(solver, start, batch.directions, times, visit)) {
      std::fill_n(out, size, not_a_number);
    }
  }
}

}  // namespace

void ScalarSolver::sums(const Batch& batch, const Samples& samples, double* out) const {
  model::for_links(equations.links, [&]<int Links>() {
    if (batch.directions == 0) return sum_each<Links, double>(*this, batch, samples, out);
    sum_each<Links, model::Dual<double, max_directions(Links)>>(*this, batch, samples, out);
  });
}

void ScalarSolver::record(const Batch& batch, std::span<const double> times, double* out) const {
  model::for_links(equations.links, [&]<int Links>() {
    if (batch.directions == 0) return record_each<Links, double>(*this, batch, times, out);
    record_each<Links, model::Dual<double, max_directions(Links)>>(*this, batch, times, out);
  });
}

}  // namespace pendula::integrate
