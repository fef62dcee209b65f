#include "analysis/examination.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/diagnostics/rounding.hpp"
#include "analysis/uncertainty/sensor_errors.hpp"
#include "methods/estimate.hpp"
#include "problem/elimination.hpp"
#include "problem/segments.hpp"
#include "signal/sampling.hpp"

namespace pendula::analysis {
namespace {

using problem::Quadratic;

/// Where a segment's rows pass from one block of the jackknife to the next. A run of one link is
/// cut into equal shares of its motion. Segments stay whole, and are shared out along all runs in
/// order.
std::vector<Eigen::Index> block_edges(const problem::Problem& problem, std::size_t segment) {
  const auto& [run, first, last] = problem.segments()[segment];
  const std::size_t links = problem.spec().links;
  const std::size_t segments = problem.segments().size();
  const std::size_t shared = problem.spec().family().swings_freely()
                                 ? problem::moving_samples(problem.spec().runs[run].data)
                                 : last - first;
  std::vector<Eigen::Index> edges(jackknife_blocks + 1,
                                  static_cast<Eigen::Index>((last - first) * links));
  for (std::size_t block = 0; block < jackknife_blocks; ++block) {
    if (!problem.spec().is_segmented() || segments < jackknife_blocks) {
      edges[block] = static_cast<Eigen::Index>(shared * block / jackknife_blocks * links);
    } else if (block <= segment * jackknife_blocks / segments) {
      edges[block] = 0;
    }
  }
  return edges;
}

/// A scale that is fitted has its own sigma, in place of the recording's.
Quadratic rescaled_model(const problem::Problem& problem, std::size_t run,
                         const problem::Linearisation& segment, Quadratic sums) {
  const bool fitted = !problem.find("scale").empty();
  const double sigma = fitted ? 0 : problem.spec().runs[run].data.scale_sigma;
  sums.gradient.setZero();
  if (segment.corrections.size() > 0) {
    sums.gradient =
        sigma * segment.jacobian.transpose().lazyProduct(segment.corrections.col(problem::scale));
  }
  return sums;
}

struct ExaminedRun {
  RunModels models;
  Pattern pattern;
  Pattern beyond_rounding;

  void serialize(auto& archive) { archive(models, pattern, beyond_rounding); }
};

ExaminedRun examine_run(const search::Fit& fit, std::size_t run) {
  const problem::Problem& problem = fit.problem;
  std::vector<problem::Linearisation> segments;
  std::vector<Quadratic> whole, rescaled, rounded;
  std::vector<std::vector<Quadratic>> without(jackknife_blocks);
  RunModels models;
  for (std::size_t segment = 0; segment < problem.segments().size(); ++segment) {
    if (problem.segments()[segment].run != run) continue;
    const auto& rows = segments.emplace_back(problem.residuals(fit.point, fit.steps, segment));
    models.distance = std::hypot(models.distance, rows.residuals.norm());
    const std::vector<Eigen::Index> edges = block_edges(problem, segment);
    whole.emplace_back();
    for (auto& parts : without) parts.emplace_back();
    for (std::size_t block = 0; block < jackknife_blocks; ++block) {
      const Quadratic part = rows.sums(edges[block], edges[block + 1]);
      whole.back().add(part);
      for (std::size_t other = 0; other < jackknife_blocks; ++other) {
        if (other != block) without[other].back().add(part);
      }
    }
    rescaled.push_back(rescaled_model(problem, run, rows, whole.back()));
    ErrorAtRest at_rest = error_at_rest(problem, run, rows, whole.back());
    rounded.push_back(std::move(at_rest.model));
    models.range_at_rest = at_rest.range;
  }

  // The segments' models as one, with the run's initial states and offsets eliminated.
  const auto of_run = [&](const std::vector<Quadratic>& parts) {
    return problem::Elimination(problem.parameters()).eliminate(parts, problem::Scope::run).front();
  };
  Pattern pattern = pattern_of(problem, fit.point, run, segments, of_run(whole));
  const double weight = problem::run_weight(problem.spec(), run, models.distance);
  const auto with_weight = [&](const Quadratic& model) {
    return Quadratic{model.indices, weight * model.hessian, weight * model.gradient, run,
                     problem.spec().runs[run].rig};
  };
  const auto weighted = [&](const auto& parts) { return with_weight(of_run(parts)); };
  models.whole = weighted(whole);
  const bool has_corrections = problem.spec().family().swings_freely();
  if (!has_corrections) {
    const SensorErrors errors = sensor_errors_of(fit, run, segments, pattern.variance);
    models.calibrated = with_weight(errors.eliminated);
    pattern.surprise[by_sensor_errors] = errors.surprise;
  }
  // A run's own parameters come last.
  models.diagonal.setZero(models.whole.gradient.size());
  for (const Quadratic& part : whole)
    models.diagonal += weight * part.hessian.diagonal().head(models.diagonal.size());
  models.rescaled = weighted(rescaled);
  models.rounded = weighted(rounded);
  models.without_block = transformed(without, weighted);
  if (!randomise_rounding(problem.spec().runs[run].data, pattern.variance, segments))
    return {std::move(models), pattern, pattern};
  const auto sums = [](const auto& rows) { return rows.sums(0, rows.residuals.size()); };
  Pattern rest = pattern_of(problem, fit.point, run, segments, of_run(transformed(segments, sums)));
  if (!has_corrections)
    rest.surprise[by_sensor_errors] = sensor_errors_of(fit, run, segments, rest.variance).surprise;
  return {std::move(models), std::move(pattern), std::move(rest)};
}

std::vector<double> median_amplitudes(const problem::Spec& spec,
                                      const std::vector<Pattern>& patterns) {
  constexpr double least = 1e-6;  // rad: at rest and at the top, Q has no value
  constexpr double most = 3.1;
  std::vector<std::vector<double>> by_rig(spec.rigs.size());
  for (std::size_t run = 0; run < spec.runs.size(); ++run) {
    by_rig[spec.runs[run].rig].push_back(patterns[run].median_amplitude);
  }
  return transformed(by_rig, [&](const std::vector<double>& own) {
    return own.empty() ? missing : std::clamp(signal::median(own), least, most);
  });
}

}  // namespace

std::vector<Examined> examine(std::vector<search::Fit> fits, tasks::Runner& runner) {
  const auto runs = [&](std::size_t i) {
    return std::isfinite(fits[i].objective) ? fits[i].problem.spec().runs.size() : 0;
  };
  auto results = runner.gather_groups(
      "residuals", fits.size(), runs,
      [&](std::size_t i, std::size_t run) { return examine_run(fits[i], run); });
  std::vector<Examined> all;
  for (std::size_t i = 0; i < fits.size(); ++i) {
    Examined& examined = all.emplace_back(Examined{std::move(fits[i])});
    const problem::Spec& spec = examined.fit.problem.spec();
    if (results[i].empty()) {
      examined.judgement = {
          Verdict::poor, false,
          "the model could not be integrated from any start, or needs more steps than the search "
          "allows, as damping far beyond critical does. Check the bounds and values under "
          "[parameters], and what `pendula inspect` says",
          std::vector(spec.runs.size(), Verdict::poor)};
      continue;
    }
    std::vector<Pattern> beyond_rounding;
    for (auto& [models, pattern, beyond] : results[i]) {
      beyond_rounding.push_back(std::move(beyond));
      examined.models.push_back(std::move(models));
      examined.patterns.push_back(std::move(pattern));
    }
    if (spec.family().swings_freely())
      examined.amplitudes = median_amplitudes(spec, examined.patterns);
    examined.judgement = judge(spec, examined.patterns, beyond_rounding);
    if (examined.judgement.verdict == Verdict::poor) continue;
    if (std::string objection = objection_to(examined.fit); !objection.empty()) {
      examined.judgement.verdict = Verdict::poor;
      examined.judgement.reason = std::move(objection);
    }
  }
  return all;
}

Variants fit_variants(const std::vector<Examined>& fits, const Variant& variant,
                      const methods::Options& options, tasks::Runner& runner) {
  std::vector<problem::Spec> specs;
  std::vector<std::size_t> owners;
  for (std::size_t i = 0; i < fits.size(); ++i) {
    std::optional<problem::Spec> spec = variant(fits[i]);
    if (!spec) continue;
    specs.push_back(std::move(*spec));
    owners.push_back(i);
  }
  std::vector<Examined> fitted = examine(methods::estimate(specs, options, runner), runner);
  Variants variants;
  for (std::size_t k = 0; k < owners.size(); ++k) variants.emplace(owners[k], std::move(fitted[k]));
  return variants;
}

}  // namespace pendula::analysis
