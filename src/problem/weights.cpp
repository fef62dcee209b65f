#include "problem/weights.hpp"

#include <algorithm>
#include <cmath>

#include "integrate/integrator.hpp"
#include "problem/lists.hpp"
#include "problem/normal.hpp"
#include "signal/sampling.hpp"

namespace pendula::problem {
namespace {

/// The factor on a residual of so many standard deviations. Both constants keep 95% of least
/// squares' efficiency on Gaussian noise.
double robust_weight(Loss loss, double size) {
  if (loss == Loss::huber) return size <= 1.345 ? 1 : std::sqrt(1.345 / size);
  return loss == Loss::cauchy ? 1 / std::hypot(1.0, size / 2.385) : 1;
}

void reweight(Loss loss, const std::vector<double>& fitted, const std::vector<double>& value,
              std::vector<double>& weight) {
  const auto size_of = [&](std::size_t i) { return weight[i] * std::abs(fitted[i] - value[i]); };
  std::vector<double> sizes;
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (size_of(i) > 0) sizes.push_back(size_of(i));
  }
  if (sizes.empty()) return;
  const double deviation = 1.4826 * signal::median(std::move(sizes));
  for (std::size_t i = 0; i < value.size(); ++i) {
    weight[i] *= robust_weight(loss, size_of(i) / deviation);
  }
}

/// One output's weighted residuals over all runs, as sums of squares.
struct OutputErrors {
  double count = 0;
  double squares = 0;
  double white = 0;
  double least = 0;  ///< that rounding and the solver leave, however well a reading at rest fits

  void add(const recording::Series& data, std::size_t output, const std::vector<double>& fitted,
           double tolerance) {
    const Eigen::ArrayXd weights = weights_of(data, output);
    const auto residuals = transformed(indices_where(weights, std::identity()), [&](auto i) {
      return weights[i] * (fitted[i] - data.value[output][i]);
    });
    const auto own = static_cast<double>(residuals.size());
    count += own;
    squares += as_vector(residuals).squaredNorm();
    white += own * std::pow(signal::noise_level(residuals), 2);
    least += weights.square().sum() *
             (std::pow(data.rounding_step(output), 2) / 12 + tolerance * tolerance);
  }

  double rms() const { return std::sqrt(std::max(squares, least) / count); }
};

}  // namespace

Spec reweighted(const Problem& problem, const Point& point, const Steps& steps) {
  Spec spec = problem.spec();
  for (std::size_t run = 0; run < spec.runs.size(); ++run) {
    recording::Series& data = spec.runs[run].data;
    const Motion motion = problem.motion(point, steps, run);
    data.fill_weights();
    for (int link = 0; link < spec.links; ++link) {
      reweight(spec.loss, motion.fitted[link], data.value[link], data.weight[link]);
    }
  }
  spec.loss = Loss::squared;
  return spec;
}

std::vector<double> output_weights(const Problem& problem, const Point& point, const Steps& steps) {
  constexpr double least_ratio = 1.5;        // of two rms: below it, equal weights cost under 10%
  constexpr double least_white_share = 0.5;  // of a sum of squares that is mostly noise
  const Spec& spec = problem.spec();
  std::vector<OutputErrors> outputs(spec.links);
  for (std::size_t run = 0; run < spec.runs.size(); ++run) {
    const Motion motion = problem.motion(point, steps, run);
    const recording::Series& data = spec.runs[run].data;
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      outputs[k].add(
          data, k, motion.fitted[k],
          integrate::tolerance({}) * integrate::error_scale(spec.family(), data.value[k]));
    }
  }
  const auto [best, worst] = std::ranges::minmax(outputs, {}, &OutputErrors::rms);
  const bool by_noise = worst.white > least_white_share * worst.squares;
  if (!by_noise || worst.rms() <= least_ratio * best.rms()) return {};
  const double mean = std::exp(mean_of(outputs, [](auto& one) { return std::log(one.rms()); }));
  return transformed(outputs, [&](const OutputErrors& one) { return mean / one.rms(); });
}

Spec with_output_weights(Spec spec, const std::vector<double>& weights) {
  for (Run& run : spec.runs) {
    run.data.fill_weights();
    for (std::size_t k = 0; k < weights.size(); ++k)
      for (double& weight : run.data.weight[k]) weight *= weights[k];
  }
  return spec;
}

}  // namespace pendula::problem
