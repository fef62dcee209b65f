#include "integrate/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "integrate/steppers/hermite.hpp"

namespace pendula::integrate {
namespace {

/// Replaces the rows by the R of their QR decomposition, by Householder's reflections, and returns
/// the targets' remaining sum of squares.
template <std::size_t Size>
double triangulate(std::vector<std::array<double, Size>>& rows) {
  constexpr std::size_t target = Size - 1;
  for (std::size_t k = 0; k < target && k + 1 < rows.size(); ++k) {
    std::array<double, Size> products{};
    for (std::size_t i = k; i < rows.size(); ++i) {
      for (std::size_t j = 0; j < Size; ++j) products[j] += rows[i][k] * rows[i][j];
    }
    if (!std::isnormal(products[k])) continue;
    const double norm = std::copysign(std::sqrt(products[k]), rows[k][k]);
    const double scale = 1 / (norm * (norm + rows[k][k]));
    for (std::size_t j = 0; j < Size; ++j) products[j] = scale * (products[j] + norm * rows[k][j]);
    for (std::size_t i = k; i < rows.size(); ++i) {
      const double reflector = rows[i][k] + (i == k ? norm : 0);
      for (std::size_t j = 0; j < Size; ++j) rows[i][j] -= reflector * products[j];
    }
  }
  double remainder = 0;
  for (; rows.size() > target; rows.pop_back())
    remainder += rows.back()[target] * rows.back()[target];
  return remainder;
}

/// For jets of N numbers.
template <std::size_t N>
void lay_out(const Samples& samples, int links, double step, Schedule& plan) {
  constexpr std::size_t offset = 2 * N, target = offset + 1;  // the columns after the two jets
  using Augmented = std::array<double, target + 1>;
  constexpr double steps = lanes::steps_between_knots(N);
  const bool rates = samples.quantity == recording::Quantity::rate;
  const auto place = [&](std::size_t sample) { return samples.time[sample] / (steps * step); };

  std::vector<std::vector<Augmented>> blocks(links);
  for (std::size_t n = 0, end = 0; n < plan.intervals; ++n) {
    const std::size_t begin = end;
    while (end < samples.time.size() && static_cast<std::size_t>(place(end)) <= n) ++end;
    for (int link = 0; link < links; ++link) {
      plan.first.push_back(static_cast<std::uint32_t>(plan.rows.size()));
      std::vector<Augmented>& block = blocks[link];
      for (std::size_t i = begin; i < end; ++i) {
        const double weight = samples.weight_of(link, i);
        if (weight == 0) continue;
        const auto basis = hermite_basis<N>(place(i) - static_cast<double>(n), rates, steps);
        Augmented& row = block.emplace_back();
        for (std::size_t j = 0; j < offset; ++j)
          row[j] = (rates ? weight / step : weight) * basis[j];
        row[offset] = weight;
        row[target] = weight * samples.value[link][i];
      }
      plan.unexplained += triangulate(block);
      // The later rows no longer hold the earlier knot, and pass on to the next interval.
      const auto passed =
          n + 1 < plan.intervals && block.size() > N ? block.begin() + N : block.end();
      for (auto row = block.begin(); row != passed; ++row) {
        plan.rows.push_back({.target = (*row)[target]});
        std::copy_n(row->begin(), target, plan.rows.back().weights);
      }
      block.erase(block.begin(), passed);
      for (Augmented& row : block) {
        for (std::size_t j = 0; j < N; ++j) row[j] = std::exchange(row[N + j], 0);
      }
    }
  }
  plan.first.push_back(static_cast<std::uint32_t>(plan.rows.size()));
}

}  // namespace

std::size_t intervals_to_cover(double duration, const Equations& equations, double step) {
  const double steps = lanes::steps_between_knots(lanes::has_quintics(equations) ? 3 : 2);
  return static_cast<std::size_t>(duration / (steps * step)) + 1;
}

Schedule::Schedule(const Samples& samples, const Equations& equations, double step)
    : intervals(intervals_to_cover(samples.time.back(), equations, step)) {
  (lanes::has_quintics(equations) ? lay_out<3> : lay_out<2>)(samples, equations.links, step, *this);
}

}  // namespace pendula::integrate
