#include "analysis/diagnostics/pattern.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <numbers>
#include <unsupported/Eigen/FFT>

#include "integrate/integrator.hpp"
#include "model/single_link.hpp"
#include "problem/lists.hpp"
#include "problem/segments.hpp"
#include "signal/sampling.hpp"

namespace pendula::analysis {
namespace {

/// Beyond this rms, in rad, a link spins, and more turns make no error smaller.
constexpr double largest_swing = 2;

/// At twelve samples a period, differences of this order pass 1e-5 of a sine's amplitude.
constexpr std::size_t difference_order = 10;

/// Differences beyond this multiple of their ninth decile are no noise: it is five sigma.
constexpr double outlier_ratio = 3;

/// The size of a divided difference, scaled so that white noise keeps its variance.
double difference_size(std::span<const double> time, std::span<const double> value) {
  const double per_span = 1 / (time.back() - time.front());
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < time.size(); ++i) {
    double product = 1;
    for (std::size_t j = 0; j < time.size(); ++j) {
      if (j != i) product *= (time[i] - time[j]) * per_span;
    }
    sum += value[i] / product;
    squares += 1 / (product * product);
  }
  return std::abs(sum) / std::sqrt(squares);
}

/// −ln of the chance that a standard normal number exceeds z.
double normal_surprise(double z) { return -std::log(std::erfc(z / std::numbers::sqrt2) / 2); }

/// The autocorrelation from one sample to the next, tested in a way that holds even if the noise
/// changes in size. Only a positive one counts: a negative one makes no sigma too small.
void test_autocorrelation(Pattern& pattern, const std::vector<double>& residuals) {
  double products = 0, spread = 0, squares = 0;
  for (std::size_t i = 1; i < residuals.size(); ++i) {
    const double product = residuals[i - 1] * residuals[i];
    products += product;
    spread += product * product;
    squares += residuals[i] * residuals[i];
  }
  if (spread == 0) return;
  pattern.autocorrelation = std::max(pattern.autocorrelation, products / squares);
  double& surprise = pattern.surprise[by_autocorrelation];
  surprise = std::max(surprise, normal_surprise(products / std::sqrt(spread)));
}

/// Fisher's test of the periodogram's highest line. Returns that line's sum of squares.
double test_spectrum(Pattern& pattern, std::vector<double> residuals, double interval) {
  const auto count = static_cast<double>(residuals.size());
  const double squares = as_vector(residuals).squaredNorm();
  residuals.resize(std::bit_ceil(std::max<std::size_t>(residuals.size(), 4)));
  std::vector<std::complex<double>> lines;
  Eigen::FFT<double>({}, Eigen::FFT<double>::HalfSpectrum).fwd(lines, residuals);
  const auto power = [](const std::complex<double>& line) { return std::norm(line); };
  const auto peak = std::ranges::max_element(lines, {}, power);
  if (!(squares > 0)) return 0;
  const double expected_above =
      static_cast<double>(lines.size()) * std::exp(-power(*peak) / squares);
  const double surprise = -std::log(-std::expm1(-expected_above));
  if (surprise < pattern.surprise[by_spectrum]) return 0;
  pattern.surprise[by_spectrum] = surprise;
  pattern.peak_frequency =
      static_cast<double>(peak - lines.begin()) / static_cast<double>(residuals.size()) / interval;
  return 2 * power(*peak) / count;
}

/// Rao's score tests: would a further parameter gain more than one does by chance? They concern
/// each correction, a transient at the start, and a zero that the sensor has only at rest.
void test_scores(Pattern& pattern, const problem::Linearisation& run,
                 const recording::Series& data) {
  const problem::Quadratic sums = run.sums(0, run.residuals.size());
  const auto surprise_of = [&](double gain) {
    return normal_surprise(std::sqrt(gain / pattern.variance)) - std::numbers::ln2;
  };
  for (Eigen::Index c = 0; c < run.corrections.cols(); ++c)
    pattern.surprise[by_correction + c] =
        surprise_of(run.explained_by(run.corrections.col(c), sums));
  constexpr double independent_durations = 5;  // about so many, of those that a transient may have
  pattern.transient = transient_of(run, sums, data);
  pattern.surprise[by_transient] =
      std::max(0.0, surprise_of(pattern.transient.gain) - std::log(independent_durations));
  if (pattern.stop.then != Stop::rest) return;
  Eigen::VectorXd weights = problem::weights_of(data, 0);
  weights.head(pattern.stop.end).setZero();
  pattern.surprise[by_rest] = surprise_of(run.explained_by(weights, sums));
}

/// The sum of squares of the motion that the coefficients must explain: the weighted values about
/// their mean, or about a straight line, which a segment's own state explains whatever the model.
double swing_of(const problem::Problem& problem, std::size_t run, std::size_t link) {
  const recording::Series& data = problem.spec().runs[run].data;
  const bool about_line = problem.spec().is_segmented();
  double sum = 0;
  for (const auto& [owner, first, last] : problem.segments()) {
    if (owner != run) continue;
    Eigen::Matrix3d sums = Eigen::Matrix3d::Zero();
    for (std::size_t i = first; i < last; ++i) {
      Eigen::Vector3d row(1, about_line ? data.time[i] - data.time[first] : 0,
                          data.value[link][i] - data.value[link][first]);
      if (!data.weight.empty()) row *= data.weight[link][i];
      sums += row * row.transpose();
    }
    sum += sums(2, 2) -
           problem::Quadratic{{}, sums.topLeftCorner(2, 2), sums.col(2).head(2)}.explained();
  }
  return sum;
}

/// Sums of squares over the weighted samples of one link or output.
struct OutputSquares {
  double weights = 0, residuals = 0, white = 0, swing = 0;
  double scale = 1;  ///< what the solver's level is a share of
};

/// An output's own misfit. It is 0 if the output is constant, or errs by little more than its
/// noise, its rounding and the solver do: one that hardly moves would otherwise be all misfit.
double misfit_of(const OutputSquares& output, double rounding_step) {
  const double unavoidable = std::max(
      output.white,
      output.weights * std::pow(std::max(rounding_step / 2, solver_level * output.scale), 2));
  if (output.swing <= 0 || output.residuals <= std::pow(largest_over_noise, 2) * unavoidable)
    return 0;
  return std::sqrt((output.residuals - output.white) / output.swing);
}

/// An output in a small unit counts for nothing in the sums over all. So the misfit is at least
/// what it would be if each had the same range.
void add_outputs(Pattern& pattern, const recording::Series& data,
                 const std::vector<OutputSquares>& outputs) {
  const std::vector<double> misfits = tabulated(
      outputs.size(), [&](std::size_t k) { return misfit_of(outputs[k], data.rounding_step(k)); });
  pattern.misfit = std::max(pattern.misfit, as_vector(misfits).norm() / std::sqrt(misfits.size()));
  const auto worst = std::ranges::max_element(misfits);
  pattern.worst_output = worst - misfits.begin();
  pattern.worst_misfit = *worst;
}

}  // namespace

double white_noise(std::span<const double> time, std::span<const double> value) {
  const std::size_t order = std::min(difference_order, time.size() / 3);
  if (order == 0) return 0;
  const auto sizes = transformed(signal::scattered_indices(time.size() - order), [&](auto i) {
    return difference_size(time.subspan(i, order + 1), value.subspan(i, order + 1));
  });
  // A median would serve, but for an encoder that rests on one count for half the record.
  const double largest = outlier_ratio * signal::quantile(sizes, 0.9);
  return std::sqrt(
      mean_of(sizes, [&](double size) { return std::pow(std::min(size, largest), 2); }));
}

double chi_square_surprise(double value, double freedom) {
  if (freedom <= 0 || value <= 0) return 0;
  const double variance = 2 / (9 * freedom);  // of the cube root: Wilson and Hilferty
  return normal_surprise((std::cbrt(value / freedom) - 1 + variance) / std::sqrt(variance));
}

Pattern pattern_of(const problem::Problem& problem, const problem::Point& point, std::size_t run,
                   std::span<const problem::Linearisation> segments,
                   const problem::Quadratic& own_fit) {
  const recording::Series& data = problem.spec().runs[run].data;
  const std::size_t links = data.value.size();
  const std::size_t moving = problem::moving_samples(data);
  Pattern pattern;
  double count = 0, peak_squares = 0, moving_count = 0, moving_squares = 0;
  std::vector<OutputSquares> outputs;
  for (std::size_t link = 0; link < links; ++link) {
    OutputSquares& own = outputs.emplace_back(OutputSquares{.swing = swing_of(problem, run, link)});
    own.scale = integrate::error_scale(problem.spec().family(), data.value[link]);
    pattern.scale = std::max(pattern.scale, own.scale);
    std::vector<double> time, value, residuals;  // of the samples that have weight
    std::size_t sample = 0;
    for (const problem::Linearisation& segment : segments) {
      for (auto row = static_cast<Eigen::Index>(link); row < segment.residuals.size();
           row += static_cast<Eigen::Index>(links), ++sample) {
        const double weight = data.weight.empty() ? 1 : data.weight[link][sample];
        if (weight == 0) continue;
        time.push_back(data.time[sample]);
        value.push_back(data.value[link][sample]);
        residuals.push_back(segment.residuals[row]);
        own.weights += weight * weight;
        own.residuals += residuals.back() * residuals.back();
        if (sample >= moving) continue;
        moving_count += 1;
        moving_squares += residuals.back() * residuals.back();
      }
    }
    count += static_cast<double>(time.size());
    own.white = static_cast<double>(time.size()) * std::pow(white_noise(time, residuals), 2);
    pattern.noise = std::hypot(pattern.noise, white_noise(time, value) / std::sqrt(links));
    test_autocorrelation(pattern, residuals);
    peak_squares = std::max(
        peak_squares, test_spectrum(pattern, std::move(residuals), signal::sample_interval(time)));
  }

  const double weights = sum_of(outputs, &OutputSquares::weights);
  const double squares = sum_of(outputs, &OutputSquares::residuals);
  const double white_squares = sum_of(outputs, &OutputSquares::white);

  // An encoder at rest has no noise at all, which must not flatter the part that moves.
  double free = static_cast<double>(own_fit.indices.size());
  for (const problem::Linearisation& segment : segments) {
    free += static_cast<double>(segment.indices.size() - own_fit.indices.size());
  }
  constexpr double least_sigma = 1e-15;  // so that exact samples divide by no zero
  const double least_variance = std::pow(least_sigma * pattern.scale, 2);
  pattern.variance = std::max({squares / std::max(count - free, 1.0), least_variance,
                               moving_squares / std::max(moving_count - free, moving_count / 2)});

  double swing = sum_of(outputs, &OutputSquares::swing);
  if (data.quantity == recording::Quantity::angle) {
    swing = std::min(swing, weights * largest_swing * largest_swing);
  }
  const double excess = std::max(0.0, squares - white_squares);
  pattern.excess = std::sqrt(excess / weights);
  pattern.misfit = std::sqrt(excess / std::max(swing - white_squares, least_variance));
  if (data.quantity == recording::Quantity::other) add_outputs(pattern, data, outputs);
  constexpr double three_sigma = 4;  // of the white part's relative error, times √count
  pattern.over_noise = std::sqrt(squares / std::max(white_squares, least_variance)) /
                       (1 + three_sigma / std::sqrt(count));
  pattern.peak_share = excess > 0 ? peak_squares / excess : 0;
  pattern.explained = std::max(0.0, swing - squares) / pattern.variance;
  pattern.signal_to_noise = std::sqrt(pattern.explained / moving_count);
  pattern.surprise[by_own_fit] = chi_square_surprise(own_fit.explained() / pattern.variance,
                                                     static_cast<double>(own_fit.indices.size()));
  if (!problem.spec().family().swings_freely()) return pattern;

  const model::Mechanics mechanics = problem.mechanics(point, problem.spec().runs[run].rig, run);
  add_cycles(pattern, segments.front(), data.time, moving, std::min(white_squares, squares) / count,
             2 * mechanics.coefficients[model::SingleLayout::gravity]);
  pattern.hold = hold_of(segments.front(), data);
  // The log of a likelihood ratio, which exceeds x with a chance of at most exp(−x).
  pattern.surprise[by_hold] = std::max(0.0, pattern.hold.gain / pattern.variance / 2);
  pattern.stop = stop_of(segments.front(), data, moving);
  test_scores(pattern, segments.front(), data);
  return pattern;
}

}  // namespace pendula::analysis
