#include "recording/alignment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <unsupported/Eigen/FFT>

#include "pendula/error.hpp"
#include "recording/text.hpp"
#include "signal/oscillation.hpp"
#include "signal/sampling.hpp"

namespace pendula::recording {
namespace {

/// The first link's angle over all of a recording.
struct Trace {
  std::vector<double> time;
  std::vector<double> angle;

  explicit Trace(const Recording& recording) {
    const Series &used = recording.used, &rest = recording.left_out;
    if (used.quantity != Quantity::angle) {
      throw InputError(
          fmt::format("{} holds a rate, and only angles can be aligned", quote(recording.name)));
    }
    time = rest.time;
    if (!rest.value.empty()) angle = rest.value[0];
    const std::ptrdiff_t at = signal::index_at(time, used.time[0]);
    time.insert(time.begin() + at, used.time.begin(), used.time.end());
    angle.insert(angle.begin() + at, used.value[0].begin(), used.value[0].end());
  }

  double duration() const { return time.back() - time.front(); }
  bool covers(double when) const { return when >= time.front() && when <= time.back(); }

  double at(double when) const {
    const auto next = static_cast<std::size_t>(
        std::upper_bound(time.begin() + 1, time.end() - 1, when) - time.begin());
    return std::lerp(angle[next - 1], angle[next],
                     (when - time[next - 1]) / (time[next] - time[next - 1]));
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

/// The lag, on a grid of `step`, at which the changes within `reach` agree best.
Alignment by_rates(const Trace& first, const Trace& second, double step, double reach) {
  const std::vector<double> a = first.changes(step, reach), b = second.changes(step, reach);
  if (a.empty() || b.empty()) return {};
  const std::vector<double> products = cross_correlation(a, b);
  const std::vector<double> a_squares = running_squares(a), b_squares = running_squares(b);
  const std::ptrdiff_t least_overlap = std::min(std::ssize(a), std::ssize(b)) / 2;
  Alignment best;
  double best_score = 0;
  for (auto shift = least_overlap - std::ssize(a); shift <= std::ssize(b) - least_overlap;
       ++shift) {
    const std::ptrdiff_t begin = std::max<std::ptrdiff_t>(0, -shift);
    const std::ptrdiff_t end = std::min(std::ssize(a), std::ssize(b) - shift);
    const double aa = a_squares[end] - a_squares[begin];
    const double bb = b_squares[end + shift] - b_squares[begin + shift];
    const double ab = products[shift < 0 ? shift + std::ssize(products) : shift];
    // Unlike a correlation, this tells a swing from a smaller one that follows it.
    const double score = aa > 0 && bb > 0 ? std::abs(ab) / (aa + bb) : 0;
    if (score <= best_score) continue;
    best_score = score;
    best = {.lag = second.time[0] - first.time[0] + step * static_cast<double>(shift),
            .sign = ab < 0 ? -1 : 1,
            .correlation = std::abs(ab) / std::sqrt(aa * bb)};
  }
  return best;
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
  const Trace a(first), b(second);
  // A swing is so like the next that the lags must be tried finely, as far as the memory allows.
  constexpr double steps_a_period = 1000, most_steps = 1e6;
  constexpr double least_correlation = 0.8;  // which two noisy sensors of one swing still reach
  const double step = std::max(signal::period(a.time, a.angle).value_or(0) / steps_a_period,
                               std::max(a.duration(), b.duration()) / most_steps);
  // Noise favours a larger swing than the right one, so each rate is the mean of a quarter period.
  Alignment result = by_rates(a, b, step, step * steps_a_period / 4);
  if (result.correlation < least_correlation) {
    throw InputError(fmt::format(
        "{} and {} do not show the same motion: at best their rates correlate by {:.2f}",
        quote(first.name), quote(second.name), result.correlation));
  }
  // The rates pick the swing, and the angles then place it finely. Noise ripples their difference
  // from sample to sample, so the search is a scan.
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
