// How well the model follows one run.
#include <algorithm>
#include <cmath>

#include "analysis/motion/dynamics.hpp"
#include "analysis/motion/envelope.hpp"
#include "analysis/summary.hpp"

namespace pendula::analysis {
namespace {

/// 0 if the run has no such parameter of its own.
double own_value(const search::Fit& fit, std::size_t run, std::string_view name) {
  for (const std::size_t index : fit.problem.find(name)) {
    if (fit.problem.parameters()[index].run == run) return fit.point[index];
  }
  return 0;
}

/// The residuals' sizes, over the samples that count: those whose weight is not zero.
void add_misfit(RunReport& report, const problem::Problem& problem, std::size_t run,
                const problem::Motion& motion) {
  const recording::Series& data = problem.spec().runs[run].data;
  double count = 0, squares = 0, variation = 0;  // the last is of the data about each link's mean
  for (std::size_t link = 0; link < data.value.size(); ++link) {
    const auto samples =
        indices_where(problem::weights_of(data, link), [](double weight) { return weight != 0; });
    const Eigen::VectorXd value = as_vector(data.value[link])(samples);
    const double own = (value - as_vector(motion.fitted[link])(samples)).squaredNorm();
    count += static_cast<double>(samples.size());
    squares += own;
    variation += (value.array() - mean_of(value)).square().sum();
    report.rms_by_link[link] = std::sqrt(own / static_cast<double>(samples.size()));
  }
  report.rms = std::sqrt(squares / count);
  report.avg = std::sqrt(squares) / count;

  const auto is_fitted = [&](const problem::Parameter& parameter) {
    return !parameter.fixed && bears_on(problem.spec(), parameter, run);
  };
  const double used = sum_of(problem.parameters(), is_fitted) / count;
  const double fpe = used < 1 ? squares / count * (1 + used) / (1 - used) : missing;
  report.findings.measures.push_back(
      {"fit_percent", 100 * (1 - std::sqrt(squares / variation)), "%"});
  report.findings.measures.push_back({"fpe", fpe, problem::squared_unit(data.unit())});
}

/// Heights above `level`, at times from the first sample.
std::vector<signal::Peak> maxima(const std::vector<double>& time, const std::vector<double>& value,
                                 double level) {
  std::vector<signal::Peak> found;
  for (const signal::Peak& peak : signal::peaks(time, value, level)) {
    if (peak.value > level) found.push_back({peak.time - time.front(), peak.value - level});
  }
  return found;
}

void add_envelope(problem::Findings& findings, const std::string& prefix, const Envelope& envelope,
                  const std::string& unit) {
  findings.measures.push_back({prefix + "_a", envelope.a, unit});
  findings.measures.push_back({prefix + "_beta", envelope.beta, "1/s"});
  findings.measures.push_back({prefix + "_b", envelope.b, unit});
}

void add_envelopes(problem::Findings& findings, const recording::Series& data,
                   const problem::Motion& motion, double offset) {
  std::vector<signal::Peak> seen = maxima(data.time, data.value[0], offset);
  std::vector<signal::Peak> modelled = maxima(data.time, motion.fitted[0], offset);
  if (seen.size() < 2 || modelled.empty()) return;
  // Noise hides the smallest swings of the one, and invents some: both end at the same swing.
  const double period = (seen.back().time - seen.front().time) / (seen.size() - 1.0);
  const double end = std::min(seen.back().time, modelled.back().time);
  const auto late = [&](const signal::Peak& peak) { return peak.time > end + period / 2; };
  std::erase_if(seen, late);
  std::erase_if(modelled, late);
  const std::optional<Envelope> measured = fit_envelope(seen);
  const std::optional<Envelope> model = fit_envelope(modelled);
  if (!measured || !model) return;

  const std::string unit = data.unit();
  add_envelope(findings, "envelope", *measured, unit);
  add_envelope(findings, "model_envelope", *model, unit);
  const double rms = envelope_rms(*measured, *model, end);
  findings.measures.push_back({"envelope_rms", rms, "1"});
  findings.measures.push_back({"envelope_avg", rms / std::sqrt(end), "1"});
  problem::Table table{"envelope", "The maxima and their envelopes"};
  for (const signal::Peak& peak : seen) {
    append(table, "time", "s", data.time.front() + peak.time);
    append(table, "peak", unit, peak.value);
    append(table, "measured", unit, (*measured)(peak.time));
    append(table, "model", unit, (*model)(peak.time));
  }
  add(findings, std::move(table));
}

/// A cycle's measured period is the model's, with the change in the delay over it.
problem::Table cycle_table(const std::vector<Cycle>& cycles) {
  problem::Table table{"cycles", "Each swing of the model, and the measured one"};
  for (std::size_t i = 0; i < cycles.size(); ++i) {
    const Cycle& cycle = cycles[i];
    const Cycle& before = cycles[i > 0 ? i - 1 : i];
    const Cycle& after = cycles[i + 1 < cycles.size() ? i + 1 : i];
    append(table, "time", "s", cycle.time);
    append(table, "amplitude", "rad", cycle.amplitude);
    append(table, "measured_amplitude", "rad", cycle.amplitude * (1 + cycle.amplitude_error));
    append(table, "period", "s", cycle.period);
    append(table, "measured_period", "s",
           cycle.period * (1 + (after.delay - before.delay) / (after.time - before.time)));
    append(table, "delay", "s", cycle.delay);
  }
  return table;
}

RunReport summarise_run(const Examined& examined, std::size_t run) {
  const search::Fit& fit = examined.fit;
  const problem::Spec& spec = fit.problem.spec();
  const recording::Series& data = spec.runs[run].data;
  const std::string unit = data.unit();
  RunReport report{.name = spec.runs[run].name,
                   .rig = spec.rigs[spec.runs[run].rig].build.name,
                   .samples = data.time.size(),
                   .rms = missing,
                   .avg = missing,
                   .noise = examined.patterns.empty() ? missing : examined.patterns[run].noise,
                   .verdict = examined.judgement.runs[run],
                   .rms_by_link = std::vector<double>(spec.links, missing)};
  problem::Findings& findings = report.findings;
  if (!std::isfinite(fit.objective)) {
    findings.measures = {
        {"phi0", missing, "rad"}, {"rate0", missing, "rad/s"}, {"offset", missing, unit}};
    return report;
  }

  problem::Motion motion = fit.problem.motion(fit.point, fit.steps, run);
  const model::Family& family = spec.family();
  for (std::size_t link = 0; family.is_pendulum() && link < family.coordinates; ++link) {
    const std::string suffix = link == 0 ? "" : "_2";
    const double offset =
        own_value(fit, run, model::state_name("offset", family.coordinates, link));
    findings.measures.push_back({"phi0" + suffix, motion.angle[link].front(), "rad"});
    findings.measures.push_back({"rate0" + suffix, motion.rate[link].front(), "rad/s"});
    findings.measures.push_back({"offset" + suffix, offset, unit});
  }
  for (std::size_t i = 0; !family.is_pendulum() && i < family.initial_state.size(); ++i) {
    findings.measures.push_back({family.initial_state[i], motion.state(i).front()});
  }
  if (const double omega0 = own_value(fit, run, "omega0"); family.has_omega0 && omega0 > 0) {
    findings.measures.push_back({"omega0", omega0, "rad/s"});
  }

  add_misfit(report, fit.problem, run, motion);
  if (family.swings_freely()) add_envelopes(findings, data, motion, own_value(fit, run, "offset"));
  add(findings, cycle_table(examined.patterns[run].cycles));

  add_dynamics(findings, fit, run, std::move(motion));
  return report;
}

}  // namespace

std::vector<RunReport> summarise_runs(const Examined& examined) {
  return tabulated(examined.judgement.runs.size(),
                   [&](std::size_t run) { return summarise_run(examined, run); });
}

}  // namespace pendula::analysis
