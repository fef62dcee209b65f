#include "integrate/schedule.hpp"

#include <cmath>

namespace pendula::integrate {
namespace {

constexpr std::size_t cubic_freedom = 4;

/// A row's five weights, and its target.
using Augmented = std::array<double, 6>;

/// The Hermite basis at the share `u` of the step, or its time derivative.
Augmented sample_row(const Samples& samples, int link, std::size_t sample, double u, double step) {
  const double v = 1 - u;
  Augmented row{v * v * (1 + 2 * u), u * v * v, u * u * (1 + 2 * v), -u * u * v};
  if (samples.quantity == recording::Quantity::rate) {
    row = {-6 * u * v / step, v * (1 - 3 * u) / step, 6 * u * v / step, u * (1 - 3 * v) / step};
  }
  row[4] = 1;
  row[5] = samples.value[link][sample];
  for (double& entry : row) entry *= samples.weight_of(link, sample);
  return row;
}

/// Replaces the rows by the R of their QR decomposition, by modified Gram–Schmidt, and returns the
/// targets' remaining sum of squares. The offset's column is a sum of the others and leaves none.
double project(std::vector<Augmented>& rows) {
  std::array<Augmented, cubic_freedom> triangle{};
  std::size_t rank = 0;
  double scale = 0;
  for (const Augmented& row : rows) scale += row[0] * row[0] + row[2] * row[2] + row[4] * row[4];
  for (std::size_t column = 0; column < cubic_freedom; ++column) {
    Augmented products{};
    for (const Augmented& row : rows) {
      for (std::size_t j = 0; j < products.size(); ++j) products[j] += row[column] * row[j];
    }
    const double square = products[column];
    if (square <= 1e-24 * scale) continue;  // it depends on the earlier columns
    for (Augmented& row : rows) {
      const double share = row[column] / square;
      for (std::size_t j = 0; j < products.size(); ++j) row[j] -= share * products[j];
    }
    const double inverse_norm = 1 / std::sqrt(square);
    for (std::size_t j = column; j < products.size(); ++j) {
      triangle[rank][j] = products[j] * inverse_norm;
    }
    ++rank;
  }
  double remainder = 0;
  for (const Augmented& row : rows) remainder += row[5] * row[5];
  rows.assign(triangle.begin(), triangle.end());
  rows.resize(rank);
  return remainder;
}

}  // namespace

std::size_t steps_to_cover(double duration, double step) {
  return static_cast<std::size_t>(duration / step) + 1;
}

Schedule::Schedule(const Samples& samples, int links, double step) {
  const std::vector<double>& time = samples.time;
  const std::size_t steps = steps_to_cover(time.back(), step);
  first.reserve(steps + 1);
  rows.reserve(std::min(time.size(), steps * cubic_freedom) * links);
  std::vector<Augmented> block;
  std::size_t begin = 0;
  for (std::size_t n = 0; n < steps; ++n) {
    first.push_back(static_cast<std::uint32_t>(rows.size()));
    std::size_t end = begin;
    while (end < time.size() && static_cast<std::size_t>(time[end] / step) <= n) ++end;
    for (int link = 0; link < links; ++link) {
      block.clear();
      for (std::size_t i = begin; i < end; ++i) {
        if (samples.weight_of(link, i) == 0) continue;
        block.push_back(
            sample_row(samples, link, i, time[i] / step - static_cast<double>(n), step));
      }
      if (block.size() > cubic_freedom) unexplained += project(block);
      for (const Augmented& r : block) rows.push_back({{r[0], r[1], r[2], r[3], r[4]}, r[5], link});
    }
    begin = end;
  }
  first.push_back(static_cast<std::uint32_t>(rows.size()));
}

}  // namespace pendula::integrate
