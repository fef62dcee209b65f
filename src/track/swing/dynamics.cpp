#include "track/swing/dynamics.hpp"

#include <set>

#include "signal/derivatives.hpp"
#include "signal/oscillation.hpp"
#include "signal/regression.hpp"

namespace pendula::track {
namespace {

/// A link's acceleration is linear in these: the sine and cosine of its angle; three kinds of
/// damping; and the other link's pull and friction.
using Terms = signal::Regression<9>::Vector;

/// The equation of motion, averaged over a window of time.
struct Equation {
  Terms terms = Terms::Zero();
  double target = 0;  ///< the acceleration, with its sign turned
  double speed = 0;
};

Terms terms_at(std::span<const signal::Derivatives> links, std::size_t link, std::size_t i) {
  const double angle = links[link].value[i];
  const double rate = links[link].rate[i];
  Terms terms = Terms::Zero();
  terms.head<5>() << std::sin(angle), std::cos(angle), rate, rate * std::abs(rate),
      std::copysign(1, rate);
  if (links.size() == 2) {
    const signal::Derivatives& other = links[1 - link];
    const Point pull = Point(other.acceleration[i], square(other.rate[i])) *
                       std::polar(1.0, other.value[i] - angle);
    terms.tail<4>() << pull.real(), pull.imag(), other.rate[i],
        std::copysign(1, other.rate[i] - rate);
  }
  return terms;
}

std::vector<signal::Derivatives> derivatives_of(const Motion& motion) {
  std::vector<signal::Derivatives> links(motion.angle.size());
  std::ranges::transform(motion.angle, links.begin(), [&](auto& angle) {
    return signal::savitzky_golay(motion.time, angle, 5, 4);
  });
  return links;
}

/// Windows of about half a swing remove the derivatives' noise. Frames beside a gap are left out,
/// and so are windows in which the link is slower than `slowest`, a share of its usual speed.
std::vector<Equation> equations_of(const std::vector<double>& time,
                                   std::span<const signal::Derivatives> links, std::size_t link,
                                   double slowest) {
  const double interval = signal::sample_interval(time);
  const double duration =
      3 * std::min(1.0, spread_of(links[link].value)) / spread_of(links[link].rate);
  const auto width = static_cast<std::size_t>(std::fmin(std::fmax(duration / interval, 10), 2000));
  std::vector<Equation> rows;
  std::vector<double> speeds;
  for (std::size_t first = 2; first + width + 2 < time.size(); first += width / 5) {
    const double span = time[first + width] - time[first];
    Equation& row = rows.emplace_back();
    for (std::size_t i = first; i <= first + width; ++i) {
      if (time[i + 2] - time[i - 2] > 7.5 * interval) continue;
      const double weight = std::pow(std::sin(pi * (time[i] - time[first]) / span), 4) *
                            (time[i + 1] - time[i - 1]) / span;
      row.terms += weight * terms_at(links, link, i);
      row.target -= weight * links[link].acceleration[i];
      row.speed += weight * std::abs(links[link].rate[i]);
    }
    speeds.push_back(row.speed);
  }
  const double least = slowest * quantile(speeds, 0.97);
  std::erase_if(rows, [&](const Equation& row) { return row.speed <= least; });
  return rows;
}

constexpr double most_rows = 0.7;  // in the others, a hand may hold the link

/// Rows that fit badly, as when a hand lifts the link, lose their weight.
signal::RobustFit<9> regress(const std::vector<Equation>& rows) {
  constexpr int rounds = 12;
  return signal::fit_robustly<9>(rows, most_rows, rounds, least_ridge);
}

double equilibrium(const std::vector<Equation>& rows) {
  const Terms fit = regress(rows).solution;
  return std::atan2(-fit[1], fit[0]);
}

/// A swing takes several frames to cross, and visits the angles on its way. A track that hops among
/// digits or among the lamps of a room does not.
bool is_continuous(const std::vector<double>& time, const std::vector<double>& angle) {
  constexpr int bins = 16;
  const signal::Range range = signal::robust_range(angle);
  std::vector<double> speeds;
  std::set<double> visited;
  for (std::size_t i = 1; i < angle.size(); ++i) {
    speeds.push_back(std::abs(angle[i] - angle[i - 1]) / (time[i] - time[i - 1]));
    visited.insert(
        std::clamp(std::floor(bins * (angle[i] - range.low) / range.width()), 0.0, bins - 1.0));
  }
  return visited.size() > 0.7 * bins &&
         quantile(speeds, 0.99) * signal::sample_interval(time) < range.width() / 2;
}

}  // namespace

Motion::Motion(const Tracks& tracks) : angle(tracks.links.size()) {
  constexpr std::size_t most = 30000;
  for (std::size_t i = 0; i < tracks.time.size() && time.size() < most; ++i) {
    if (std::isnan(tracks.links.front().value[i] + tracks.links.back().value[i])) continue;
    time.push_back(tracks.time[i]);
    for (std::size_t k = 0; k < angle.size(); ++k) angle[k].push_back(tracks.links[k].value[i]);
  }
}

double misfit(const Motion& motion) {
  constexpr double no_swing = std::numeric_limits<double>::infinity();
  const std::vector<double>& upper = motion.angle.front();
  const double amplitude = spread_of(upper);
  if (amplitude < pi && signal::turning_points(upper, amplitude / 8).size() < 4) return no_swing;
  if (!is_continuous(motion.time, upper)) return no_swing;
  const std::vector<signal::Derivatives> links = derivatives_of(motion);
  double worst = 0;
  for (std::size_t k = 0; k < links.size(); ++k) {
    const std::vector<Equation> rows = equations_of(motion.time, links, k, 0.25);
    if (rows.size() < 10 * links.size()) return no_swing;  // so few would fit anything
    std::vector<double> sizes(rows.size());
    std::ranges::transform(rows, sizes.begin(), [](auto& row) { return std::abs(row.target); });
    worst = std::max(worst, regress(rows).usual_miss / (quantile(sizes, most_rows) + 1e-12));
  }
  return worst;
}

std::vector<AngleEstimate> equilibria(const Motion& motion) {
  constexpr int blocks = 6;  // of the jackknife
  const std::vector<signal::Derivatives> links = derivatives_of(motion);
  // Differences err as the square of the turn in a frame, alike in all the blocks.
  const double step = spread_of(links.back().rate) * signal::sample_interval(motion.time);
  std::vector<AngleEstimate> centres(links.size());
  for (std::size_t k = 0; k < links.size(); ++k) {
    const std::vector<Equation> rows = equations_of(motion.time, links, k, 0.06);
    if (rows.size() < 16 * links.size()) continue;
    const double angle = equilibrium(rows);
    double squares = 0;
    for (int block = 0; block < blocks; ++block) {
      std::vector<Equation> rest = rows;
      rest.erase(rest.begin() + block * std::ssize(rows) / blocks,
                 rest.begin() + (block + 1) * std::ssize(rows) / blocks);
      squares += square(wrapped(equilibrium(rest) - angle));
    }
    centres[k] = {angle, std::sqrt(squares * (blocks - 1) / blocks) + 0.01 * square(step)};
  }
  return centres;
}

}  // namespace pendula::track
