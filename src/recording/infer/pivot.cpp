#include <cmath>

#include "recording/infer/meaning.hpp"
#include "recording/infer/trial.hpp"
#include "signal/circle.hpp"
#include "signal/outliers.hpp"
#include "signal/sampling.hpp"

namespace pendula::recording {
namespace {

/// A circle says nothing if its radius is less sure than this, or the points miss it by more.
constexpr double worst_radius_error = 0.05, worst_miss = 0.1;

/// An error of the radius below this is no reason to measure the pivot.
constexpr double notable_radius_error = 0.005;

/// A pendulum moves fastest at the bottom, even if it spends most of its time near the top.
bool y_points_down(std::span<const double> x, std::span<const double> y, double pivot_y) {
  constexpr double fastest = 0.8;  // the quantile of the steps
  const auto step = [&](std::size_t i) { return std::hypot(x[i + 1] - x[i], y[i + 1] - y[i]); };
  const double fast = signal::quantile(signal::scattered(x.size() - 1, step), fastest);
  std::vector<double> heights;
  for (const std::size_t i : signal::scattered_indices(x.size() - 1)) {
    if (step(i) >= fast) heights.push_back(y[i]);
  }
  return signal::median(heights) > pivot_y;
}

/// The distance from the origin to the positions, if they swing about a vertical line through it.
std::optional<double> radius_about_origin(std::span<const double> x, std::span<const double> y) {
  const signal::Range xs = signal::robust_range(x), ys = signal::robust_range(y);
  const double radius = std::max(std::abs(ys.low), std::abs(ys.high));
  if (ys.low * ys.high <= 0 || std::abs(xs.middle()) > worst_miss * radius) return {};
  return radius;
}

/// The positions but those to which a tracker jumped. One that happens to lie near the circle, far
/// beyond the arc, would have more weight than the whole swing.
std::array<std::vector<double>, 2> without_jumps(std::span<const double> time,
                                                 std::span<const double> x,
                                                 std::span<const double> y) {
  std::vector<bool> jumped(time.size());
  for (const std::span<const double> value : {x, y}) {
    for (const signal::Spike& spike : signal::spikes(time, value)) jumped[spike.index] = true;
  }
  std::array<std::vector<double>, 2> kept;
  for (std::size_t i = 0; i < time.size(); ++i) {
    if (jumped[i]) continue;
    kept[0].push_back(x[i]);
    kept[1].push_back(y[i]);
  }
  return kept;
}

/// Only the upper link's end keeps to a circle.
void put_upper_first(Samples& samples, Choices& choices) {
  constexpr double clearly = 3;  // times better; in a small swing both ends keep to a circle
  const auto miss = [&](std::size_t link) {
    return signal::fit_circle(samples.value[link], samples.value[2 + link]).rms;
  };
  if (choices.lower_first ? !*choices.lower_first : !(clearly * miss(1) < miss(0))) return;
  swap_links(samples);
  choices.lower_first.decide(true, "the second position keeps to a circle");
}

}  // namespace

Scale find_pivot(Samples& samples, const Model& model, Choices& choices) {
  const std::size_t links = samples.value.size() / 2;
  if (samples.family->has_ratios) put_upper_first(samples, choices);
  const std::vector<double>&x = samples.value[0], &y = samples.value[links];
  const auto about = [&](double pivot_x, double pivot_y) {
    return Scale{std::vector<double>(links, 1), std::array{pivot_x, pivot_y},
                 y_points_down(x, y, pivot_y)};
  };
  if (choices.pivot) return about(choices.pivot->front(), choices.pivot->back());
  const auto steady = without_jumps(samples.time, x, y);
  const signal::Circle circle = signal::fit_circle(steady[0], steady[1]);
  const bool usable = circle.radius_sigma < worst_radius_error * circle.radius &&
                      circle.rms < worst_miss * circle.radius;
  double error = circle.centre_sigma / circle.radius;

  // People often put the origin at the pivot, and a string that stretches bends a short arc.
  const auto radius = samples.family->swings_freely() ? radius_about_origin(x, y) : std::nullopt;
  if (radius && (!usable || std::abs(circle.y) > worst_radius_error * *radius)) {
    const Series swing = longest_swing(samples, about(0, 0), choices);
    const double origin = misfit(swing, model);
    const double centre =
        usable ? misfit(longest_swing(samples, about(circle.x, circle.y), choices), model) : 0;
    if (usable ? clearly_better(origin, centre) : evidence(swing, model) == Evidence::confirms) {
      choices.pivot.decide({0, 0}, "the swing fits clearly best about the origin");
      return about(0, 0);
    }
    if (usable && !clearly_better(centre, origin))
      error = std::max(error, std::abs(*radius / circle.radius - 1));
  }
  if (!usable) {
    choices.refuse(
        "x and y do not outline a circle well enough to find its centre. If they are a bob's "
        "positions, give --pivot X,Y; if one of them is an angle, give --angle-column");
  }
  choices.pivot.decide(
      {circle.x, circle.y},
      fmt::format("the centre of a circle of radius {:.4g}, which the positions miss by "
                  "{:.2g} rms",
                  circle.radius, circle.rms));
  if (choices.raise_scale_sigma(error, "the arc fixes the radius no better") &&
      error > notable_radius_error) {
    choices.note(Code::pivot,
                 "The arc fixes the radius, and so the angles, only to {:.1f}%: "
                 "give --pivot X,Y if you know it.",
                 100 * error);
  }
  return about(circle.x, circle.y);
}

}  // namespace pendula::recording
