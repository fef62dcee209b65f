// What makes a fit poor, other than its residuals.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/diagnostics/verdict.hpp"
#include "problem/parameters/layout.hpp"

namespace pendula::analysis {
namespace {

/// Honest rigs are up to 7% off in a frequency or a ratio. A centre of mass that was only assumed
/// gets little more room than that, and numbers that the user gave get far more.
constexpr double largest_error_of_given = 0.25;
constexpr double largest_error_of_assumed = 0.1;

/// A string that is tied anew moves ω0 by a percent or so. More than this is another pendulum.
constexpr double largest_spread_of_runs = 0.05;

std::string contradiction(const model::Rig& rig, std::string_view name, double error) {
  const bool assumed = model::assumes_com(rig);
  if (std::abs(error) <= (assumed ? largest_error_of_assumed : largest_error_of_given)) return "";
  return fmt::format(
      "the recording puts {} {:.0f}% {} what the numbers of rig '{}' give. {}", name,
      100 * std::abs(error), error > 0 ? "above" : "below", rig.name,
      assumed ? "The centre of mass was taken to be half way along: give `com`, which for a bob "
                "on a string is the whole length"
      : model::linkage(static_cast<int>(rig.links.size())).has_ratios
          ? "Check its lengths, masses and inertias, the order of the links, "
            "the zero of each angle, and the unit of time"
          : "Check its length, mass, com and inertia, and the unit of time");
}

std::string objection_to_one_link(const search::Fit& fit) {
  const problem::Spec& spec = fit.problem.spec();
  std::vector<std::optional<std::size_t>> first_of_rig(spec.rigs.size());
  for (const std::size_t index : fit.problem.find("omega0")) {
    const problem::Parameter& omega0 = fit.problem.parameters()[index];
    if (omega0.fixed) continue;
    const std::size_t rig = rig_of(spec, omega0);
    const model::Rig& build = spec.rigs[rig].build;
    const std::size_t first = *(first_of_rig[rig] = first_of_rig[rig].value_or(index));
    if (const double spread = std::abs(std::log(fit.point[index] / fit.point[first]));
        omega0.run && spread > largest_spread_of_runs) {
      return fmt::format(
          "{} and {} differ by {:.0f}% in their period, and so are not one pendulum. Use --each, "
          "or give each a rig of its own",
          spec.runs[*fit.problem.parameters()[first].run].name, spec.runs[*omega0.run].name,
          100 * spread);
    }
    // Given the inertia about the pivot, an assumed centre of mass enters no result.
    const std::optional<double> own = model::natural_frequency(build);
    const bool used = !(model::assumes_com(build) && build.links[0].inertia);
    if (!own || !used || std::ranges::count(spec.runs, rig, &problem::Run::rig) == 0) continue;
    std::string found = contradiction(build, "omega0", fit.point[index] / *own - 1);
    if (!found.empty()) return found;
  }
  return "";
}

std::string objection_to_two_links(const search::Fit& fit) {
  const model::Rig& build = fit.problem.spec().rigs.front().build;
  for (std::size_t i = 0; i < problem::ratio_names.size(); ++i) {
    const std::size_t index = fit.problem.find(problem::ratio_names[i]).front();
    if (fit.problem.parameters()[index].fixed) continue;
    if (fit.point[index] <= 0) {
      return fmt::format(
          "{} comes out negative, as for a link that hangs upwards. Check the zero and the sense "
          "of each angle",
          problem::ratio_names[i]);
    }
    std::string found = contradiction(build, problem::ratio_names[i], ratio_error(fit, i));
    if (!found.empty()) return found;
  }
  return "";
}

}  // namespace

double ratio_error(const search::Fit& fit, std::size_t ratio) {
  const auto known = model::two_link_constants(fit.problem.spec().rigs.front().build);
  const std::size_t index = fit.problem.find(problem::ratio_names[ratio]).front();
  if (!known || fit.problem.parameters()[index].fixed) return 0;
  const std::array constants{known->a, known->c, known->g1, known->g2};
  return fit.point[index] / (constants[ratio] / known->b) - 1;
}

std::string objection_to(const search::Fit& fit) {
  const model::Family& family = fit.problem.spec().family();
  std::string found = family.has_omega0   ? objection_to_one_link(fit)
                      : family.has_ratios ? objection_to_two_links(fit)
                                          : "";
  if (!found.empty()) return found;
  const auto& warnings = fit.findings.warnings;
  const auto stopped = std::ranges::find(warnings, Code::not_converged, &problem::Warning::code);
  return stopped == warnings.end() ? "" : "the search has not converged: " + stopped->message;
}

}  // namespace pendula::analysis
