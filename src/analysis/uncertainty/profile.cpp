// Profile likelihoods: the best objective with one parameter held at each of a row of values.
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "analysis/evidence.hpp"
#include "methods/coefficients.hpp"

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

  void serialize(auto& archive) { archive(value, objective, deviance); }
};

/// From the fit outwards.
using Side = std::vector<ProfilePoint>;

/// In sigmas. Those beyond three serve only a profile that is flatter than sigma says, as where
/// another term can come off its bound, and end at a deviance well past that of two sigmas.
constexpr std::array profile_shifts{0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 6.0, 12.0, 24.0, 48.0, 96.0};
constexpr double sufficient_deviance = 2.5 * 2.5;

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

std::vector<Profile> profiles_of(const search::Fit& fit, Spread spread, const FitReport& report) {
  std::vector<Profile> profiles;
  if (spread.empty()) return profiles;
  spread.further.clear();
  const auto itself = [](const problem::Point& point) { return point; };
  const std::vector<double> sigma = sigmas(fit.point, spread, itself);
  const double white_rise = rise_for_white_noise(fit);
  const std::vector<double> white = sigmas(fit.point, {.white = spread.white}, itself);
  for (const std::size_t index : estimated(fit.problem)) {
    const double total = report.parameters[index].sigma;
    if (!std::isfinite(total) || sigma[index] == 0) continue;
    const problem::Point valley = valley_along(fit, spread.runs, index);
    // A pattern in the residuals flattens the profile by as much as it widens sigma.
    const double unit_rise = white_rise * std::pow(sigma[index] / white[index], 2);
    const double further = std::sqrt(std::max(0.0, std::pow(total, 2) - std::pow(sigma[index], 2)));
    const auto slope = transformed(valley, [&](double move) { return move / valley[index]; });
    profiles.push_back({index, slope, sigma[index], unit_rise, further});
  }
  return profiles;
}

/// One side by continuation, since the valley may be curved: each descent starts from the last
/// one's end, moved along the secant if that is the better start.
Side follow_side(const search::Fit& fit, const Profile& profile, double direction) {
  const std::size_t index = profile.parameter;
  const problem::Problem held = fit.problem.holding({&index, 1});
  const search::DescentOptions options{.tolerance = 1e-3 * profile.unit_rise / fit.objective};
  problem::Point last = fit.point;
  problem::Point slope = profile.slope;
  Side side{{fit.point[index], fit.objective}};
  for (const double shift : profile_shifts) {
    const double value =
        held.parameters()[index].moved(fit.point[index], direction * shift * profile.sigma);
    const double step = value - last[index];
    if (step == 0 || (shift > 3 && !(side.back().deviance < sufficient_deviance))) break;
    std::array starts{last, last};
    for (std::size_t i = 0; i < last.size(); ++i)
      starts[1][i] = held.parameters()[i].moved(last[i], step * slope[i]);
    starts[0][index] = starts[1][index] = value;
    // The fit's own steps: others would shift the objective by more than a profile rises.
    const auto tried = held.evaluate(starts, fit.steps);
    const problem::Point& start = starts[tried[1].objective < tried[0].objective ? 1 : 0];
    const search::Descent end = search::descend(held, {&start, 1}, fit.steps, options).front();
    for (std::size_t i = 0; i < last.size(); ++i) slope[i] = (end.last[i] - last[i]) / step;
    last = end.last;
    side.push_back({value, end.objective, (end.objective - fit.objective) / profile.unit_rise});
  }
  return side;
}

/// Adds the parts of sigma that no profile can show.
Side widened(Side side, const problem::Parameter& parameter, double further_sigma) {
  if (further_sigma == 0) return side;
  const double centre = side.front().value;
  for (ProfilePoint& point : std::span(side).subspan(1)) {
    const double shift = point.value - centre;
    const double wider = std::copysign(
        std::hypot(shift, std::sqrt(std::max(point.deviance, 0.0)) * further_sigma), shift);
    point.value = std::clamp(centre + wider, parameter.lower, parameter.upper);
    point.deviance *= std::pow((point.value - centre) / wider, 2);
  }
  return side;
}

/// Where the deviance along one side reaches that of two sigmas: or else the bound, if the points
/// reach that.
double interval_end(const Side& side, double bound) {
  const auto sigmas_at = [&](std::size_t k) { return std::sqrt(std::max(side[k].deviance, 0.0)); };
  for (std::size_t k = 1; k < side.size(); ++k) {
    if (sigmas_at(k) < 2) continue;
    const double share = (2 - sigmas_at(k - 1)) / (sigmas_at(k) - sigmas_at(k - 1));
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
  const auto profiles = tabulated(all.size(), [&](std::size_t i) {
    return profiles_of(all[i].fit, all[i].spread, reports[i]);
  });
  const auto sides = runner.gather_groups(
      "profiles", all.size(), [&](std::size_t i) { return 2 * profiles[i].size(); },
      [&](std::size_t i, std::size_t k) {
        return follow_side(all[i].fit, profiles[i][k / 2], k % 2 == 0 ? -1 : 1);
      });
  for (std::size_t i = 0; i < all.size(); ++i)
    add_profile_tables(reports[i], all[i].fit, profiles[i], sides[i]);
}

}  // namespace pendula::analysis
