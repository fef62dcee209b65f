#include "analysis/motion/damping_curve.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pendula::analysis {
namespace {

using std::numbers::pi;

/// The least and the greatest amplitude that the energies of the rig's runs stand for.
std::pair<double, double> amplitude_range(const FitReport& report, const search::Fit& fit,
                                          std::size_t rig) {
  const double top = fit.problem.mechanics(fit.point, rig).energy({pi}, {});
  double low = pi;
  double high = 0;
  for (std::size_t run = 0; run < fit.problem.spec().runs.size(); ++run) {
    if (fit.problem.spec().runs[run].rig != rig) continue;
    const std::vector<double>& energy = numbers_of(report.runs[run], "motion", "energy");
    for (const double end : {energy.front(), energy.back()}) {
      const double amplitude = 2 * std::asin(std::sqrt(std::clamp(end / top, 0.0, 1.0)));
      low = std::min(low, amplitude);
      high = std::max(high, amplitude);
    }
  }
  // Towards rest dry friction's part grows without limit, and at the top the period does.
  high = std::min(high, 3.1);
  return {std::clamp(low, high / 50, high), high};
}

void append_curve(problem::Table& table, const search::Fit& fit, const Spread& spread,
                  std::size_t rig, const std::vector<double>& amplitudes) {
  const std::vector<double> sigma = sigmas(fit.point, spread, [&](const problem::Point& point) {
    const model::Mechanics moved = fit.problem.mechanics(point, rig);
    return transformed(
        amplitudes, [&](double amplitude) { return sum_of(cycle_loss(moved, amplitude).alphas); });
  });
  const model::Mechanics mechanics = fit.problem.mechanics(fit.point, rig);
  for (std::size_t i = 0; i < amplitudes.size(); ++i) {
    const CycleLoss loss = cycle_loss(mechanics, amplitudes[i]);
    append(table, "rig", fit.problem.spec().rigs[rig].build.name);
    append(table, "amplitude", "rad", amplitudes[i]);
    append(table, "alpha_eq", "1", sum_of(loss.alphas));
    append(table, "sigma", "1", sigma[i] > 0 ? sigma[i] : missing);
    append(table, "Q", "1", loss.quality);
    if (table.reach == problem::Table::Reach::terminal) continue;
    for (std::size_t k = 0; k < mechanics.terms.size(); ++k) {
      if (mechanics.terms[k]->action == model::Action::inertia) continue;
      append(table, mechanics.terms[k]->name, "1", loss.alphas[k]);
    }
  }
}

}  // namespace

CycleLoss cycle_loss(const model::Mechanics& mechanics, double amplitude) {
  // With sin(φ/2) = k sin u, the undamped swing has φ′ = 2kω cos u and du/dt = ω cos(φ/2).
  constexpr int nodes = 32;
  const double omega0 = std::sqrt(mechanics.energy({pi / 2}, {}) / mechanics.inertia);
  const double omega = omega0 / std::sqrt(1 + mechanics.added_inertia);
  const double k = std::sin(amplitude / 2);
  CycleLoss loss{std::vector<double>(mechanics.terms.size(), 0.0)};
  double rate_squared = 0;
  for (int node = 0; node < nodes; ++node) {
    const double u = pi / 2 * (node + 0.5) / nodes;
    const double angle = 2 * std::asin(k * std::sin(u));
    const double rate = 2 * k * omega * std::cos(u);
    const double span = 2 * pi / nodes / (omega * std::cos(angle / 2));  // in all four quarters
    rate_squared += rate * rate * span;
    // No acceleration: the added inertia gives back in a cycle all that it takes.
    const auto resistances = mechanics.resistances({{angle}, {rate}, {}});
    // A user's term may differ between the two ways.
    const auto back =
        mechanics.written ? mechanics.resistances({{angle}, {-rate}, {}}) : resistances;
    for (std::size_t term = 0; term < resistances.size(); ++term) {
      loss.alphas[term] += (resistances[term].power + back[term].power) / 2 * span;
    }
  }
  loss.quality = 2 * pi * mechanics.energy({amplitude}, {}) / sum_of(loss.alphas);
  for (double& alpha : loss.alphas) alpha /= mechanics.inertia * omega0 * rate_squared;
  return loss;
}

void add_damping_curves(FitReport& report, const search::Fit& fit, const Spread& spread) {
  constexpr int points = 25;
  problem::Table curve{"damping_curve", "Equivalent viscous damping against amplitude",
                       problem::Table::Reach::json};
  problem::Table brief{"equivalent_damping", "Equivalent viscous damping",
                       problem::Table::Reach::terminal};
  for (std::size_t rig = 0; rig < fit.problem.spec().rigs.size(); ++rig) {
    const auto [low, high] = amplitude_range(report, fit, rig);
    if (!(low > 0)) continue;
    std::vector<double> fine(points);
    for (int i = 0; i < points; ++i) fine[i] = low * std::pow(high / low, i / (points - 1.0));
    append_curve(curve, fit, spread, rig, fine);

    std::vector<double> round;
    for (const double amplitude : {0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 1.5, 2.0, 3.0}) {
      if (amplitude >= low && amplitude <= high) round.push_back(amplitude);
    }
    append_curve(brief, fit, spread, rig, round.size() < 2 ? std::vector{low, high} : round);
  }
  add(report.findings, std::move(brief));
  add(report.findings, std::move(curve));
}

}  // namespace pendula::analysis
