#include "integrate/tuned.hpp"

#include <utility>

#include "integrate/chain_rule.hpp"
#include "integrate/cuda/card.hpp"
#include "integrate/cuda/source.hpp"
#include "integrate/scalar.hpp"
#include "support/refusal.hpp"

namespace pendula::integrate {

TunedIntegrator::TunedIntegrator(const Equations& equations, Samples samples,
                                 const Options& options, const model::Family* family)
    : Integrator(std::move(samples), options), equations_(equations) {
  if (family != nullptr) {
    terms_ = &*family->torques;
    term_inputs_ = 1 + family->parameters.size();
  }
  constexpr double most_steps = 1e8;
  if (options_.solver == Solver::euler && times().back() / textbook_step() > most_steps) {
    refuse("step = {} s is too short: {} s would take over {:g} steps", textbook_step(),
           times().back(), most_steps);
  }
}

std::vector<double> TunedIntegrator::sums(const Batch& batch, double level) const {
  if (batch.directions > max_directions(equations_.links)) {
    const ChainRule chain(batch, InputLayout{equations_.links}.size());
    return chain.sums(sums(chain.inner(), level));
  }
  const std::size_t size = sums_size(batch.directions);
  std::vector<double> out(batch.count * size);
  if (options_.solver != Solver::simd) {
    ScalarSolver{equations_, options_, step_tolerance(level), textbook_step()}.sums(batch, samples_,
                                                                                    out.data());
    return out;
  }
  const Schedule& plan = schedule(level);
  lanes::current_kernel().sums({equations_, lane_step(level), plan.intervals, terms_, term_inputs_},
                               batch, {plan.rows.data(), plan.first.data()}, out.data());
  for (std::size_t n = 0; n < batch.count; ++n) out[n * size] += plan.unexplained;
  return out;
}

std::vector<double> TunedIntegrator::record_by(Solver solver, const Batch& batch,
                                               std::span<const double> times, double level,
                                               bool with_rates) const {
  if (batch.directions > max_directions(equations_.links)) {
    const ChainRule chain(batch, InputLayout{equations_.links}.size());
    return chain.record(record(chain.inner(), times, level));
  }
  std::vector<double> out(batch.count * times.size() * equations_.links * (with_rates ? 2 : 1) *
                          (1 + batch.directions));
  if (solver != Solver::simd) {
    ScalarSolver{equations_, {solver, options_.tolerance}, step_tolerance(level), textbook_step()}
        .record(batch, times, out.data());
    return out;
  }
  const double step = lane_step(level);
  lanes::current_kernel().record(
      {equations_, step, intervals_to_cover(times.back(), equations_, step), terms_, term_inputs_},
      batch, {times.data(), times.size(), with_rates}, out.data());
  return out;
}

std::vector<double> TunedIntegrator::record(const Batch& batch, std::span<const double> times,
                                            double level) const {
  return record_by(options_.solver, batch, times, level, true);
}

std::vector<double> TunedIntegrator::probe(const Batch& batch, std::span<const double> times,
                                           double level, bool by_cvode) const {
  const Solver solver = by_cvode ? Solver::cvode : options_.solver;
  if (solver == Solver::simd) return record_by(solver, batch, times, level, false);
  std::vector<double> angles = record_by(solver, batch, times, level, true);
  for (std::size_t i = 0; 2 * i < angles.size(); ++i) angles[i] = angles[2 * i];
  angles.resize(angles.size() / 2);
  return angles;
}

std::string TunedIntegrator::gpu_source(int directions) const {
  return cuda::source_of(equations_, directions);
}

cuda::Task TunedIntegrator::gpu_task(cuda::Stream& stream, double level) const {
  const Schedule& plan = schedule(level);
  return {.pendulum = {lane_step(level),
                       plan.intervals,
                       {stream.upload(plan.rows), stream.upload(plan.first)},
                       plan.unexplained}};
}

const Schedule& TunedIntegrator::schedule(double level) const {
  const std::lock_guard lock(mutex_);
  return schedules_.try_emplace(level, samples_, equations_, lane_step(level)).first->second;
}

double TunedIntegrator::textbook_step() const {
  if (options_.solver == Solver::euler && options_.step > 0) return options_.step;
  const std::vector<double>& time = samples_.time;
  return time.size() < 2 ? 1 : time.back() / static_cast<double>(time.size() - 1) / 10;
}

}  // namespace pendula::integrate
