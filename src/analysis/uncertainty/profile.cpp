// Profile likelihoods: the best objective with one parameter held at each of a row of values.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "analysis/evidence.hpp"
#include "methods/coefficients.hpp"
#include "search/budget.hpp"

namespace pendula::analysis {
namespace {

struct Profile {
  std::size_t parameter = 0;
  problem::Point slope;  ///< of every parameter against this one, along the quadratic's valley
  double sigma = 0;
  double unit_rise = 0;  ///< the quadratic's rise at one sigma
  double further_sigma = 0;
};

struct ProfilePoint {
  double value = 0;
  double objective = 0;
  double deviance = 0;

  double sigmas() const { return std::sqrt(std::max(deviance, 0.0)); }

  void serialize(auto& archive) { archive(value, objective, deviance); }
};

/// From the fit outwards.
using Side = std::vector<ProfilePoint>;

constexpr double interval_sigmas = 2;

/// In sigmas. Those beyond the usual reach serve only a profile that is flatter than sigma says, as
/// where another term can come off its bound, and end once it is well past the interval.
constexpr std::array profile_shifts{0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 6.0, 12.0, 24.0, 48.0, 96.0};
constexpr double usual_reach = 3, sufficient_sigmas = 2.5;

/// Where another term meets its bound, a flat profile turns steep. The interval's end cannot be
/// interpolated across a leap of more sigmas than this, so that step is bisected, to a thousandth.
constexpr double largest_leap = 0.75;
constexpr int most_bisections = 10;

/// A valley may lead on into ever heavier damping. Its side is left open where a trajectory needs
/// so many times the fit's steps.
constexpr double most_profile_work = 8;

/// The rise of the objective that is 1 in χ².
double rise_for_white_noise(const search::Fit& fit) {
  const problem::Spec& spec = fit.problem.spec();
  const double free =
      std::ranges::count(fit.problem.parameters(), false, &problem::Parameter::fixed);
  const double rise = fit.objective / std::max(problem::residual_count(spec) - free, 1.0);
  return spec.objective == problem::Objective::sum_of_squares ? rise : rise / 2;
}

/// The column of the inverse Hessian that belongs to one parameter: the valley along it.
problem::Point valley_along(const search::Fit& fit, std::vector<problem::Quadratic> runs,
                            std::size_t index) {
  bool pulled = false;
  for (problem::Quadratic& run : runs) {
    run.gradient.setZero();
    const auto place = std::ranges::find(run.indices, index) - run.indices.begin();
    if (place < run.gradient.size() && !std::exchange(pulled, true)) run.gradient[place] = -1;
  }
  return newton_step(fit, std::move(runs), false);
}

std::vector<Profile> profiles_of(const Evidence& evidence) {
  const search::Fit& fit = evidence.fit;
  std::vector<Profile> profiles;
  // Without the moves to less inertia: a profile shows for itself how lopsided it is.
  Spread spread = spread_of(evidence.examined);
  if (spread.empty()) return profiles;
  const auto itself = [](const problem::Point& point) { return point; };
  const std::vector<double> beyond =
      sigmas(fit.point, {.further = std::exchange(spread.further, {})}, itself);
  const std::vector<double> sigma = sigmas(fit.point, spread, itself);
  const double white_rise = rise_for_white_noise(fit);
  const std::vector<double> white = sigmas(fit.point, {.white = spread.white}, itself);
  for (const std::size_t index : estimated(fit.problem)) {
    const double further = std::hypot(beyond[index], evidence.rig_sigma[index]);
    if (!std::isfinite(sigma[index] + further) || sigma[index] == 0) continue;
    const problem::Point valley = valley_along(fit, spread.runs, index);
    // A pattern in the residuals flattens the profile by as much as it widens sigma.
    const double unit_rise = white_rise * std::pow(sigma[index] / white[index], 2);
    const auto slope = transformed(valley, [&](double move) { return move / valley[index]; });
    profiles.push_back({index, slope, sigma[index], unit_rise, further});
  }
  return profiles;
}

/// A point of a profile, with what the next one starts from.
struct ProfileNode {
  ProfilePoint point;
  problem::Point last;
  problem::Point slope;
};

/// One step of the continuation, which follows a curved valley. The descent starts from the last
/// one's end, moved along the secant if that is the better start.
ProfileNode continue_to(double value, const ProfileNode& from, const search::Fit& fit,
                        const problem::Problem& held, const Profile& profile) {
  const double step = value - from.point.value;
  std::array starts{from.last, from.last};
  for (std::size_t i = 0; i < from.last.size(); ++i)
    starts[1][i] = held.parameters()[i].moved(from.last[i], step * from.slope[i]);
  starts[0][profile.parameter] = starts[1][profile.parameter] = value;

  // The fit's own steps, while they are stable: others would shift the objective by more than a
  // profile rises. A search's budget of steps would stop the descent, and look like a rise.
  const double work = held.least_steps(starts[1]) / held.least_steps(fit.point);
  if (work > most_profile_work) return {{value, NAN, NAN}};
  const problem::Steps steps = work > search::stability_margin ? held.calibrate(starts) : fit.steps;
  const auto tried = held.evaluate(starts, steps);
  const problem::Point& start = starts[tried[0].objective < tried[1].objective ? 0 : 1];
  const search::DescentOptions options{.tolerance = 1e-3 * profile.unit_rise / fit.objective};
  const search::Descent end = search::descend(held, {&start, 1}, steps, options).front();
  const auto secant = [&](std::size_t i) { return (end.last[i] - from.last[i]) / step; };
  return {{value, end.objective, (end.objective - fit.objective) / profile.unit_rise},
          end.last,
          tabulated(end.last.size(), secant)};
}

Side follow_side(const search::Fit& fit, const Profile& profile, double direction) {
  const problem::Problem held = fit.problem.holding({&profile.parameter, 1});
  const problem::Parameter& parameter = held.parameters()[profile.parameter];
  const double centre = fit.point[profile.parameter];
  std::vector<ProfileNode> nodes{{{centre, fit.objective}, fit.point, profile.slope}};
  for (const double shift : profile_shifts) {
    const double value = parameter.moved(centre, direction * shift * profile.sigma);
    const ProfilePoint& last = nodes.back().point;
    if (value == last.value || std::isnan(last.deviance)) break;
    if (shift > usual_reach && last.sigmas() >= sufficient_sigmas) break;
    nodes.push_back(continue_to(value, nodes.back(), fit, held, profile));
  }
  for (int bisection = 0; bisection < most_bisections; ++bisection) {
    const auto outer = std::ranges::find_if(
        nodes, [](const ProfileNode& node) { return node.point.sigmas() >= interval_sigmas; });
    if (outer == nodes.end() || outer->point.sigmas() - outer[-1].point.sigmas() <= largest_leap)
      break;
    const double middle = std::midpoint(outer[-1].point.value, outer->point.value);
    const ProfileNode node = continue_to(middle, outer[-1], fit, held, profile);
    if (std::isnan(node.point.deviance)) break;
    nodes.insert(outer, node);
  }
  if (std::isnan(nodes.back().point.deviance)) nodes.pop_back();
  return transformed(nodes, &ProfileNode::point);
}

/// Adds the parts of sigma that no profile can show.
Side widened(Side side, const problem::Parameter& parameter, double further_sigma) {
  if (further_sigma == 0) return side;
  const double centre = side.front().value;
  for (ProfilePoint& point : std::span(side).subspan(1)) {
    const double shift = point.value - centre;
    const double wider = std::copysign(std::hypot(shift, point.sigmas() * further_sigma), shift);
    point.value = std::clamp(centre + wider, parameter.lower, parameter.upper);
    point.deviance *= std::pow((point.value - centre) / wider, 2);
  }
  return side;
}

/// Where the deviance along one side reaches that of two sigmas: or else the bound, if the points
/// reach that.
double interval_end(const Side& side, double bound) {
  for (std::size_t k = 1; k < side.size(); ++k) {
    const double inner = side[k - 1].sigmas(), outer = side[k].sigmas();
    if (outer < interval_sigmas) continue;
    const double share = (interval_sigmas - inner) / (outer - inner);
    return std::lerp(side[k - 1].value, side[k].value, share);
  }
  return side.back().value == bound ? bound : missing;
}

/// `sides` has each profile's way down, and then its way up.
void add_profile_tables(FitReport& report, const search::Fit& fit,
                        const std::vector<Profile>& profiles, const std::vector<Side>& sides) {
  problem::Table curves{"profiles", "Profile likelihoods", problem::Table::Reach::json};
  problem::Table intervals{"profile_intervals", "95% intervals by profile likelihood",
                           problem::Table::Reach::terminal};
  for (std::size_t k = 0; k < profiles.size(); ++k) {
    const std::size_t index = profiles[k].parameter;
    const problem::Parameter& parameter = fit.problem.parameters()[index];
    const Side down = widened(sides[2 * k], parameter, profiles[k].further_sigma);
    const Side up = widened(sides[2 * k + 1], parameter, profiles[k].further_sigma);
    append(intervals, "parameter", methods::parameter_label(fit.problem, index));
    append(intervals, "value", "", fit.point[index]);
    append(intervals, "minus", "", fit.point[index] - interval_end(down, parameter.lower));
    append(intervals, "plus", "", interval_end(up, parameter.upper) - fit.point[index]);

    Side rising(down.rbegin(), down.rend());
    rising.insert(rising.end(), up.begin() + 1, up.end());
    for (const ProfilePoint& point : rising) {
      append(curves, "parameter", report.parameters[index].name);
      append(curves, "value", "", point.value);
      append(curves, "objective", "", point.objective);
      append(curves, "deviance", "1", point.deviance);
    }
  }
  add(report.findings, std::move(curves));
  add(report.findings, std::move(intervals));
}

}  // namespace

void add_profiles(std::vector<FitReport>& reports, const std::vector<Evidence>& all,
                  tasks::Runner& runner) {
  const auto profiles = transformed(all, profiles_of);
  const auto sides = runner.gather_groups(
      "profiles", all.size(), [&](std::size_t i) { return 2 * profiles[i].size(); },
      [&](std::size_t i, std::size_t k) {
        return follow_side(all[i].fit, profiles[i][k / 2], k % 2 == 0 ? -1 : 1);
      });
  for (std::size_t i = 0; i < all.size(); ++i)
    add_profile_tables(reports[i], all[i].fit, profiles[i], sides[i]);
}

}  // namespace pendula::analysis
