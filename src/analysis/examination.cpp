#include "analysis/examination.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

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

/// The first of the last samples, of which nine in ten are within a `count` of one reading.
std::size_t start_of_last_reading(std::span<const double> values, double count) {
  constexpr std::size_t latest = 9;  // samples, whose median is that reading
  constexpr int penalty = 9;
  const auto last = values.last(std::min(latest, values.size()));
  const double reading = signal::median({last.begin(), last.end()});
  std::size_t start = values.size();
  int score = 0, best = 0;
  for (std::size_t i = values.size(); i-- > 0;) {
    score += std::abs(values[i] - reading) < 1.5 * count ? 1 : -penalty;
    if (score > best) std::tie(best, start) = std::pair(score, i);
  }
  return start;
}

/// The share of a rounding error that is left in the mean of many readings, whose `noise` in counts
/// includes the rounding's own. It is the characteristic function of the rest at one cycle a count.
double undithered_share(double noise) {
  constexpr double margin = 1.2;  // for the error of the noise's estimate
  const double dither = std::max(0.0, std::pow(noise / margin, 2) - 1.0 / 12);
  return std::exp(-2 * std::pow(std::numbers::pi, 2) * dither);
}

/// An encoder at rest repeats one rounding error, which does not average out.
Quadratic rounded_model(const problem::Problem& problem, std::size_t run,
                        const problem::Linearisation& segment, Quadratic sums) {
  const recording::Series& data = problem.spec().runs[run].data;
  const std::size_t links = data.value.size();
  sums.gradient.setZero();
  // A segment at rest has a state of its own, which takes that error up.
  for (std::size_t link = 0; link < links && !problem.spec().is_segmented(); ++link) {
    const double count = signal::rounding_step(data.value[link]);
    if (count == 0) continue;
    const std::size_t rest = start_of_last_reading(data.value[link], count);
    const Eigen::ArrayXd weights = problem::weights_of(data, link);
    const auto residual = [&](std::size_t i) {
      return weights[i] > 0 ? segment.residuals[i * links + link] / weights[i] : 0;
    };
    const double noise = white_noise(std::span(data.time).first(rest), tabulated(rest, residual));
    const Eigen::ArrayXd errors = undithered_share(noise / count) * count / std::sqrt(12) * weights;
    for (std::size_t i = rest; i < data.time.size(); ++i)
      sums.gradient += errors[i] * segment.jacobian.row(i * links + link);
  }
  return sums;
}

/// An encoder with less noise than a count rounds like readings alike, which looks like a pattern.
/// But a residual within half a count is no evidence against the model, so it is drawn afresh, as
/// in Dunn and Smyth's randomised residuals. False if the rounding is lost in the `variance`.
bool randomise_rounding(const recording::Series& data, double variance,
                        std::vector<problem::Linearisation>& segments) {
  constexpr double least_share = 0.25;  // of the variance; noise of half a count whitens rounding
  const std::size_t links = data.value.size();
  std::mt19937_64 random(data.time.size());
  bool drawn = false;
  for (std::size_t link = 0; link < links; ++link) {
    const Eigen::ArrayXd counts =
        signal::rounding_step(data.value[link]) * problem::weights_of(data, link);
    if (counts.square().mean() / 12 < least_share * variance) continue;
    drawn = true;
    const double* count = counts.data();
    for (problem::Linearisation& segment : segments) {
      for (auto row = static_cast<Eigen::Index>(link); row < segment.residuals.size();
           row += static_cast<Eigen::Index>(links)) {
        double& residual = segment.residuals[row];
        if (std::abs(residual) <= *count / 2)
          residual = *count * (std::generate_canonical<double, 53>(random) - 0.5);
        ++count;
      }
    }
  }
  return drawn;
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
    rounded.push_back(rounded_model(problem, run, rows, whole.back()));
  }

  // The segments' models as one, with the run's initial states and offsets eliminated.
  const auto of_run = [&](const std::vector<Quadratic>& parts) {
    return problem::Elimination(problem.parameters()).eliminate(parts, problem::Scope::run).front();
  };
  Pattern pattern = pattern_of(problem, fit.point, run, segments, of_run(whole));
  const double weight = problem::run_weight(problem.spec().objective, models.distance);
  const auto weighted = [&](const std::vector<Quadratic>& parts) {
    const Quadratic model = of_run(parts);
    return Quadratic{model.indices, weight * model.hessian, weight * model.gradient, run,
                     problem.spec().runs[run].rig};
  };
  models.whole = weighted(whole);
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
  return {std::move(models), std::move(pattern),
          pattern_of(problem, fit.point, run, segments, of_run(transformed(segments, sums)))};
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
          "the model could not be integrated from any start. Check the bounds and "
          "values under [parameters], and what `pendula inspect` says",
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
