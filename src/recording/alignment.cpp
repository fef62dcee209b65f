#include "recording/alignment.hpp"

#include <fmt/format.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <ranges>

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

  /// The change over each `step`, from the first sample on.
  Eigen::VectorXd changes(double step) const {
    const auto after = [&](Eigen::Index k) { return at(time[0] + static_cast<double>(k) * step); };
    return Eigen::VectorXd::NullaryExpr(static_cast<Eigen::Index>(duration() / step),
                                        [&](Eigen::Index k) { return after(k + 1) - after(k); });
  }
};

/// The lags, on a grid of `step`, at which the rates agree best, with the best first. A swing is so
/// like the next that the grid cannot rank them surely.
std::vector<double> likely_lags(const Trace& first, const Trace& second, double step) {
  const Eigen::VectorXd a = first.changes(step), b = second.changes(step);
  const auto least_overlap = std::max<Eigen::Index>(std::min(a.size(), b.size()) / 2, 1);
  std::vector<std::pair<double, double>> scored;
  for (auto shift = least_overlap - a.size(); shift <= b.size() - least_overlap; ++shift) {
    const Eigen::Index begin = std::max<Eigen::Index>(0, -shift);
    const Eigen::Index size = std::min(a.size(), b.size() - shift) - begin;
    const auto x = a.segment(begin, size), y = b.segment(begin + shift, size);
    const double squares = x.squaredNorm() + y.squaredNorm();
    // Unlike a correlation, this tells a swing from a smaller one that follows it.
    if (squares > 0)
      scored.emplace_back(std::abs(x.dot(y)) / squares,
                          second.time[0] - first.time[0] + step * static_cast<double>(shift));
  }
  std::ranges::sort(scored, std::greater());
  constexpr std::size_t most = 24;  // a few on each of several neighbouring swings
  const auto lags = scored | std::views::take(most) | std::views::values;
  return {lags.begin(), lags.end()};
}

struct Agreement {
  double lag = 0;
  double score = 0;
  double correlation = 0;
};

Agreement agreement(const Trace& first, const Trace& second, double step, double lag) {
  double aa = 0, ab = 0, bb = 0;
  for (const std::size_t i : signal::scattered_indices(first.time.size())) {
    const double when = first.time[i];
    if (!first.covers(when + step) || !second.covers(when + lag) ||
        !second.covers(when + lag + step))
      continue;
    const double a = first.at(when + step) - first.angle[i];
    const double b = second.at(when + lag + step) - second.at(when + lag);
    aa += a * a;
    ab += a * b;
    bb += b * b;
  }
  if (aa == 0 || bb == 0) return {lag};
  return {lag, std::abs(ab) / (aa + bb), ab / std::sqrt(aa * bb)};
}

Agreement refined(const Trace& first, const Trace& second, double step, double lag) {
  Agreement best = agreement(first, second, step, lag);
  for (int halving = 1; halving <= 5; ++halving) {
    const double middle = best.lag;
    for (const double side : {-step, step}) {
      const Agreement other = agreement(first, second, step, middle + std::ldexp(side, -halving));
      if (other.score > best.score) best = other;
    }
  }
  return best;
}

Alignment difference(const Trace& first, const Trace& second, const Agreement& match) {
  Alignment result{.lag = match.lag,
                   .sign = match.correlation < 0 ? -1 : 1,
                   .correlation = std::abs(match.correlation)};
  std::vector<double> differences;
  for (std::size_t i = 0; i < first.time.size(); ++i) {
    const double when = first.time[i] + match.lag;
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
  // The search takes the square of the number of steps, which is therefore bounded.
  constexpr double steps_a_period = 30, most_steps = 30'000;
  constexpr double least_correlation = 0.8;  // which two noisy sensors of one swing still reach
  const double step = std::max(signal::period(a.time, a.angle).value_or(0) / steps_a_period,
                               std::max(a.duration(), b.duration()) / most_steps);
  Agreement best;
  for (const double lag : likely_lags(a, b, step)) {
    const Agreement candidate = refined(a, b, step, lag);
    if (candidate.score > best.score) best = candidate;
  }
  if (std::abs(best.correlation) < least_correlation) {
    throw InputError(fmt::format(
        "{} and {} do not show the same motion: at best their rates correlate by {:.2f}",
        quote(first.name), quote(second.name), std::abs(best.correlation)));
  }
  // The rates pick the swing, and the angles then place it finely. Noise ripples their difference
  // from sample to sample, so the search is a scan.
  Alignment result = difference(a, b, best);
  for (const double spacing : {step / 32, step / 512}) {
    const double middle = result.lag;
    for (int k = -16; k <= 16; ++k) {
      best.lag = middle + k * spacing;
      if (const Alignment other = difference(a, b, best); other.rms < result.rms) result = other;
    }
  }
  return result;
}

}  // namespace pendula::recording
