#include "recording/alignment.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unsupported/Eigen/FFT>

#include "recording/infer/trial.hpp"
#include "recording/text.hpp"
#include "signal/derivatives.hpp"
#include "signal/oscillation.hpp"
#include "signal/regression.hpp"
#include "support/refusal.hpp"

namespace pendula::recording {
namespace {

/// The first link's angle over all of a recording.
struct Trace {
  std::vector<double> time;
  std::vector<double> angle;
  signal::Derivatives smooth;

  explicit Trace(const Recording& recording) {
    const Series &used = recording.used, &rest = recording.left_out;
    if (used.quantity != Quantity::angle) {
      refuse("{} holds a rate, and only angles can be aligned", quote(recording.name));
    }
    time = rest.time;
    if (!rest.value.empty()) angle = rest.value[0];
    const std::ptrdiff_t at = signal::index_at(time, used.time[0]);
    time.insert(time.begin() + at, used.time.begin(), used.time.end());
    angle.insert(angle.begin() + at, used.value[0].begin(), used.value[0].end());
  }

  double duration() const { return time.back() - time.front(); }
  bool covers(double when) const { return when >= time.front() && when <= time.back(); }

  double at(double when) const { return signal::interpolate(time, angle, when); }

  /// The smoothed angle, by Hermite's cubic, which unlike a line does not shrink the swing. There
  /// is none outside the recording, or in a gap of over `longest`.
  std::optional<signal::Local> smooth_at(double when, double longest) const {
    const std::size_t next = signal::end_of_interval(time, when);
    const double span = time[next] - time[next - 1], f = (when - time[next - 1]) / span;
    if (!covers(when) || span > longest) return {};
    const double from = smooth.value[next - 1], rise = smooth.value[next] - from;
    const double early = smooth.rate[next - 1], late = smooth.rate[next];
    const double bulge = std::lerp(early * span - rise, rise - late * span, f);
    return signal::Local{from + f * rise + f * (1 - f) * bulge, std::lerp(early, late, f)};
  }

  /// The change within `reach`, after each `step` from the first sample on.
  std::vector<double> changes(double step, double reach) const {
    std::vector<double> result;
    for (double when = time[0]; covers(when + reach); when += step)
      result.push_back(at(when + reach) - at(when));
    return result;
  }
};

/// The sum of a[i] b[i + shift] for each shift, by the FFT. Negative shifts count from the end.
std::vector<double> cross_correlation(std::vector<double> a, std::vector<double> b) {
  a.resize(std::bit_ceil(a.size() + b.size()));
  b.resize(a.size());
  Eigen::FFT<double> fft({}, Eigen::FFT<double>::HalfSpectrum);
  std::vector<std::complex<double>> of_a, of_b;
  fft.fwd(of_a, a);
  fft.fwd(of_b, b);
  for (std::size_t k = 0; k < of_b.size(); ++k) of_b[k] *= std::conj(of_a[k]);
  fft.inv(a, of_b);
  return a;
}

std::vector<double> running_squares(const std::vector<double>& values) {
  std::vector<double> sums{0};
  for (const double value : values) sums.push_back(sums.back() + value * value);
  return sums;
}

/// A lag at which the swings meet.
struct Candidate {
  Alignment alignment;
  double score = 0, correlation = 0;  ///< of the rates
  double rms = HUGE_VAL;              ///< left with a free scale and clock, in rad
  double share = HUGE_VAL;            ///< the same, as a share of the swing
  double surprise = 0;                ///< that two sensors should need that scale and clock
};

/// For each half swing, the lag on a grid of `step` at which the changes within `reach` agree best.
std::vector<Candidate> by_rates(const Trace& first, const Trace& second, double step,
                                double reach) {
  const std::vector<double> a = first.changes(step, reach), b = second.changes(step, reach);
  if (a.empty() || b.empty()) return {{}};
  const std::vector<double> products = cross_correlation(a, b);
  const std::vector<double> a_squares = running_squares(a), b_squares = running_squares(b);
  const std::ptrdiff_t least_overlap = std::min(std::ssize(a), std::ssize(b)) / 2;
  std::vector<Candidate> found(1);
  for (auto shift = least_overlap - std::ssize(a); shift <= std::ssize(b) - least_overlap;
       ++shift) {
    const std::ptrdiff_t begin = std::max<std::ptrdiff_t>(0, -shift);
    const std::ptrdiff_t end = std::min(std::ssize(a), std::ssize(b) - shift);
    const double aa = a_squares[end] - a_squares[begin];
    const double bb = b_squares[end + shift] - b_squares[begin + shift];
    const double ab = products[shift < 0 ? shift + std::ssize(products) : shift];
    const Alignment here{second.time[0] - first.time[0] + step * static_cast<double>(shift),
                         ab < 0 ? -1 : 1};
    if (here.sign != found.back().alignment.sign) found.push_back({here});
    // Unlike a correlation, this tells a swing from a much smaller one.
    const double score = aa > 0 && bb > 0 ? std::abs(ab) / (aa + bb) : 0;
    if (score > found.back().score) found.back() = {here, score, std::abs(ab) / std::sqrt(aa * bb)};
  }
  return found;
}

/// -2 log of the probability density of a difference between two sensors, measured with this
/// variance. It is usually about `sigma`, but some sensors are far worse and some all but exact.
double surprise(double difference, double variance, double sigma) {
  constexpr double odds_of_exact = 0.2, all_but_exact = 0.01;
  const auto student = [&](double width) {
    const double spread = width * width + variance;
    return 1 / std::sqrt(spread) / std::pow(1 + difference * difference / spread, 2);
  };
  return -2 * std::log(student(sigma) + odds_of_exact * student(all_but_exact * sigma));
}

/// Regresses the difference of the angles on an offset, a scale and a lag that is quadratic in the
/// time. Clocks explain its linear term, but only a wrong swing's period its quadratic one.
void compare(const Trace& first, const Trace& second, double period, double scale_sigma,
             Candidate& candidate) {
  constexpr double points_a_period = 12, most_points = 4000;
  constexpr double clock_sigma = 2e-5;  // of two quartz crystals
  constexpr double least_share = 1e-3;  // which interpolation may leave
  const double lag = candidate.alignment.lag, sign = candidate.alignment.sign;
  const double begin = std::max(first.time.front(), second.time.front() - lag);
  const double end = std::min(first.time.back(), second.time.back() - lag);
  const double step = std::max(period / points_a_period, (end - begin) / most_points);
  signal::Regression<5> fit;
  signal::Regression<1> level;
  for (double when = begin; when < end; when += step) {
    const auto a = first.smooth_at(when, period / 4), b = second.smooth_at(when + lag, period / 4);
    if (!a || !b) continue;
    const double angle = (a->value + sign * b->value) / 2, rate = (a->rate + sign * b->rate) / 2;
    const double since = when - (begin + end) / 2;
    fit.add({1, angle, rate, since * rate, since * since * rate}, a->value - sign * b->value);
    level.add(signal::Regression<1>::Vector(1.0), angle);
  }
  if (!std::isfinite(fit.variance(1))) return;  // too few samples overlap
  const double swing = std::sqrt(level.residual_variance());
  candidate.rms = std::hypot(std::sqrt(fit.residual_variance()), least_share * swing);
  candidate.share = candidate.rms / swing;
  for (const auto& [term, sigma] : {std::pair{1, scale_sigma}, {3, clock_sigma}, {4, 0}})
    candidate.surprise += surprise(fit.solution()[term], fit.variance(term), sigma);
}

/// Of candidates in the order of their scores, keeps those that fit as well as any once the scale
/// and the clock are free. The one that needs these changed least comes first.
void keep_likely(std::vector<Candidate>& candidates, Trace& a, Trace& b, double period,
                 double scale_sigma) {
  constexpr double near_best = 0.95, fewest_points = 5, most_points = 101;
  constexpr std::size_t most = 400;
  const double least_score = near_best * candidates[0].score;
  std::erase_if(candidates, [&](const Candidate& c) { return c.score < least_score; });
  candidates.resize(std::min(candidates.size(), most));
  for (Trace* trace : {&a, &b}) {
    const double points =
        std::clamp(period / 4 / signal::sample_interval(trace->time), fewest_points, most_points);
    trace->smooth =
        signal::savitzky_golay(trace->time, trace->angle, static_cast<int>(points) | 1, 4);
  }
  for (Candidate& candidate : candidates) compare(a, b, period, scale_sigma, candidate);
  // Overlaps differ. Noise is then the same in radians, and distortion as a share of the swing.
  const double least_rms = std::ranges::min(candidates, {}, &Candidate::rms).rms;
  const double least_share = std::ranges::min(candidates, {}, &Candidate::share).share;
  std::erase_if(candidates, [&](const Candidate& c) {
    return clearly_better(least_rms, c.rms) && clearly_better(least_share, c.share);
  });
  std::ranges::sort(candidates, {}, &Candidate::surprise);
}

/// The alignment at another lag, with the difference of the angles there.
Alignment at_lag(const Trace& first, const Trace& second, Alignment result, double lag) {
  result.lag = lag;
  std::vector<double> differences;
  for (std::size_t i = 0; i < first.time.size(); ++i) {
    const double when = first.time[i] + lag;
    if (second.covers(when)) differences.push_back(first.angle[i] - result.sign * second.at(when));
  }
  result.samples = differences.size();
  result.offset = signal::mean(differences);
  for (double& value : differences) value = std::pow(value - result.offset, 2);
  result.rms = std::sqrt(signal::mean(differences));
  return result;
}

}  // namespace

Alignment align(const Recording& first, const Recording& second) {
  Trace a(first), b(second);
  constexpr double steps_a_period = 1000, most_steps = 1e6;  // as fine as the memory allows
  constexpr double least_correlation = 0.8;  // which two noisy sensors of one swing still reach
  const double period = signal::period(a.time, a.angle).value_or(a.duration() / 4);
  const double step =
      std::max(period / steps_a_period, std::max(a.duration(), b.duration()) / most_steps);
  // Noise favours a larger swing than the right one, so each rate is the mean of a quarter period.
  std::vector<Candidate> candidates = by_rates(a, b, step, period / 4);
  std::ranges::sort(candidates, std::greater(), &Candidate::score);
  if (candidates[0].correlation < least_correlation) {
    refuse("{} and {} do not show the same motion: at best their rates correlate by {:.2f}",
           quote(first.name), quote(second.name), candidates[0].correlation);
  }
  constexpr double usual_scale_sigma = 0.002, least_scale_sigma = 1e-4;
  const double scale_sigma =
      std::hypot(first.plan.scale_sigma.value_or(usual_scale_sigma),
                 second.plan.scale_sigma.value_or(usual_scale_sigma), least_scale_sigma);
  keep_likely(candidates, a, b, period, scale_sigma);
  constexpr double clear = 8;  // odds of 55 to 1
  if (candidates.size() > 1 && candidates[1].surprise < candidates[0].surprise + clear) {
    refuse(
        "{} and {} fit alike at lags of {:.3f} and {:.3f} s, since each swing is so like the next: "
        "let both record the release or a knock, or give --scale-sigma 0 if their scales are exact",
        quote(first.name), quote(second.name), candidates[0].alignment.lag,
        candidates[1].alignment.lag);
  }
  Alignment result = candidates[0].alignment;
  result.by_shape = candidates.size() == 1;
  // The angles place the lag finely. Noise ripples their difference from sample to sample, so the
  // search is a scan.
  result.rms = HUGE_VAL;
  for (const double spacing : {step, step / 16}) {
    const double middle = result.lag;
    for (int k = -16; k <= 16; ++k) {
      const Alignment other = at_lag(a, b, result, middle + k * spacing);
      if (other.rms < result.rms) result = other;
    }
  }
  return result;
}

}  // namespace pendula::recording
