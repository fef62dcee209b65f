// From an input's samples to a function of time.
#include <algorithm>
#include <cmath>

#include "integrate/interpreted/interpreted.hpp"
#include "signal/derivatives.hpp"
#include "signal/oscillation.hpp"

namespace pendula::integrate {
namespace {

/// The first and second derivatives of the not-a-knot cubic spline, at four samples or more.
signal::Derivatives spline(const std::vector<double>& time, const std::vector<double>& value) {
  const std::size_t last = time.size() - 1;
  const auto h = [&](std::size_t i) { return time[i + 1] - time[i]; };
  const auto chord = [&](std::size_t i) { return (value[i + 1] - value[i]) / h(i); };
  // The tridiagonal equations of the inner second derivatives. Those at the ends lie on the
  // straight line through their two neighbours.
  std::vector<double> below(last), diagonal(last), above(last), second(last + 1);
  for (std::size_t i = 1; i < last; ++i) {
    below[i] = h(i - 1);
    diagonal[i] = 2 * (h(i - 1) + h(i));
    above[i] = h(i);
    second[i] = 6 * (chord(i) - chord(i - 1));
  }
  const double early = h(0) / h(1);
  const double late = h(last - 1) / h(last - 2);
  diagonal[1] += h(0) * (1 + early);
  above[1] -= h(0) * early;
  diagonal[last - 1] += h(last - 1) * (1 + late);
  below[last - 1] -= h(last - 1) * late;
  for (std::size_t i = 2; i < last; ++i) {
    diagonal[i] -= below[i] / diagonal[i - 1] * above[i - 1];
    second[i] -= below[i] / diagonal[i - 1] * second[i - 1];
  }
  for (std::size_t i = last - 1; i > 0; --i)
    second[i] = (second[i] - above[i] * second[i + 1]) / diagonal[i];
  second[0] = second[1] + early * (second[1] - second[2]);
  second[last] = second[last - 1] + late * (second[last - 1] - second[last - 2]);

  std::vector<double> first(last + 1);
  for (std::size_t i = 0; i < last; ++i)
    first[i] = chord(i) - h(i) * (2 * second[i] + second[i + 1]) / 6;
  first[last] = chord(last - 1) + h(last - 1) * (second[last - 1] + 2 * second[last]) / 6;
  return {value, std::move(first), std::move(second)};
}

/// The samples, smoothed and differentiated as the input asks.
std::vector<double> prepared(const model::Input& input, const std::vector<double>& time,
                             std::vector<double> value) {
  if (input.derivative == 0 && input.smoothing == 0) return value;
  const int degree = input.derivative < 2 ? 3 : 5;  // so that the error is of fourth order
  const double points =
      std::min<double>(input.smoothing / signal::sample_interval(time), time.size());
  signal::Derivatives found =
      input.smoothing == 0
          ? spline(time, value)
          : signal::savitzky_golay(time, value,
                                   std::max(degree + 2, static_cast<int>(std::lround(points)) | 1),
                                   degree);
  return std::move(
      *std::array{&found.value, &found.rate, &found.acceleration}.at(input.derivative));
}

}  // namespace

std::vector<Piece> interpolate(const model::Input& input, const std::vector<double>& time,
                               std::vector<double> value) {
  using enum model::Interpolation;
  value = prepared(input, time, std::move(value));
  const signal::Derivatives smooth =
      input.interpolation == cubic ? spline(time, value) : signal::Derivatives();
  std::vector<Piece> result{{time.front(), {value.front()}}};
  for (std::size_t i = 0; i < time.size(); ++i) {
    std::array<double, 4> piece{value[i]};
    if (i + 1 < time.size() && input.interpolation != hold) {
      const double h = time[i + 1] - time[i];
      piece[1] = (value[i + 1] - value[i]) / h;
      if (input.interpolation == cubic) {
        const std::vector<double>& second = smooth.acceleration;
        piece = {value[i], smooth.rate[i], second[i] / 2, (second[i + 1] - second[i]) / (6 * h)};
      }
    }
    // Where the input stays constant, no step need end.
    if (piece == result.back().cubic && piece == std::array<double, 4>{value[i]}) continue;
    result.push_back({time[i], piece});
  }
  return result;
}

}  // namespace pendula::integrate
