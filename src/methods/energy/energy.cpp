// Myers et al., "Pendulum characterization": the damping whose losses follow the measured energy.
// The losses are linear in the coefficients, so this is a regression.
#include <algorithm>
#include <cmath>
#include <map>

#include "methods/energy/balance.hpp"

namespace pendula::methods {
namespace {

/// The factors on a problem's unit_balances() at `point`.
std::vector<double> factors(const problem::Problem& problem, const problem::Point& point) {
  return values_at(point, all_coefficients(problem));
}

/// The point whose free losses fit these runs best. Each stretch has its own initial energy.
problem::Point fit_profiles(const search::Fit& held, std::span<const RunBalance> runs,
                            Optimiser optimiser) {
  const problem::Problem& problem = held.problem;
  const Indices indices = free_losses(problem);
  problem::Quadratic sums;
  for (const RunBalance& run : runs) {
    for (const Balance& balance : run) {
      problem::Linearisation rows{indices,
                                  balance.excess(factors(problem, without(held.point, indices)))};
      rows.jacobian.resize(rows.residuals.size(), std::ssize(indices));
      for (Eigen::Index k = 0; const problem::Point& unit : unit_points(held.point, indices)) {
        rows.jacobian.col(k++) = balance.excess(factors(problem, unit)) - rows.residuals;
      }
      sums.add(rows.sums(0, rows.residuals.size()));
    }
  }
  return solve_within(sums, problem.parameters(), held.point, optimiser);
}

/// The misfit's root mean square, in % of the initial energy.
double profile_rms(const RunBalance& run, std::span<const double> its_factors) {
  const double squares =
      sum_of(run, [&](const Balance& part) { return part.excess(its_factors).squaredNorm(); });
  const double rows = sum_of(run, [](const Balance& part) { return part.time.size(); });
  return 100 * std::sqrt(squares / rows) / run.front().energy.front();
}

problem::Table trials_table(const search::Fit& held, const std::vector<RunBalance>& runs,
                            Optimiser optimiser) {
  const problem::Problem& problem = held.problem;
  const Indices indices = free_losses(problem);
  problem::Table table{"energy_trials",
                       "Each run's own fit of the energy (rms in % of the initial energy)",
                       problem::Table::Reach::terminal,
                       {{"run"}, {"rms", "%"}, {"closure", "1"}}};
  add_columns(table, problem, indices);
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const std::span<const RunBalance> alone(&runs[run], 1);
    const problem::Point own = fit_profiles(held, alone, optimiser);
    add_row(table, {problem.spec().runs[run].name},
            {profile_rms(runs[run], factors(problem, own)), closure(alone, factors(problem, own))},
            values_at(own, indices));
  }
  return table;
}

problem::Table scatter_table(const search::Fit& fit, const problem::Table& trials) {
  problem::Table table{"energy_scatter",
                       "The runs fitted together, and the mean and scatter of their own fits",
                       problem::Table::Reach::terminal,
                       {{"parameter"}, {"unit"}, {"together"}, {"mean"}, {"scatter"}}};
  const Indices indices = free_losses(fit.problem);
  const auto columns = std::span(trials.columns).last(indices.size());
  for (std::size_t k = 0; k < indices.size(); ++k) {
    const std::vector<double>& values = columns[k].numbers;
    add_row(table, {columns[k].name, columns[k].unit},
            {fit.point[indices[k]], mean_of(values), standard_deviation(values)});
  }
  return table;
}

problem::Table profile_table(const search::Fit& fit, const std::vector<RunBalance>& runs,
                             const std::string& unit) {
  problem::Table table{"energy_profile",
                       "The measured energy, and what the fitted losses leave",
                       problem::Table::Reach::file,
                       {{"run"}, {"time", "s"}, {"measured", unit}, {"predicted", unit}}};
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const Balance& balance : runs[run]) {
      const Eigen::VectorXd excess = balance.excess(factors(fit.problem, fit.point));
      for (Eigen::Index i = 0; i < excess.size(); ++i) {
        add_row(table, {fit.problem.spec().runs[run].name},
                {balance.time[i], balance.energy[i], balance.energy[i] - excess[i]});
      }
    }
  }
  return table;
}

/// Each term at each joint, and then the totals. The added inertia only borrows energy, and is left
/// out.
problem::Table shares_table(const search::Fit& fit, const std::vector<RunBalance>& runs,
                            const std::string& unit) {
  using Place = std::pair<std::string_view, std::string_view>;  // a term and a joint
  const bool two_joints = fit.problem.spec().family().has_ratios;
  std::vector<Place> rows, totals;
  std::map<Place, double> losses;
  const Indices indices = all_coefficients(fit.problem);
  for (Eigen::Index k = 0; k < std::ssize(indices); ++k) {
    const problem::Parameter& parameter = fit.problem.parameters()[indices[k]];
    if (parameter.term->action == model::Action::inertia) continue;
    const std::string_view term = parameter.term->name;
    const std::string_view joint = !two_joints                     ? "pivot"
                                   : parameter.name.ends_with('1') ? "upper"
                                                                   : "lower";
    const double unit_loss = mean_of(runs, [&](const RunBalance& run) {
      return sum_of(run, [&](const Balance& part) { return part.losses(Eigen::last, k); });
    });
    if (!losses.contains({term, joint})) rows.emplace_back(term, joint);  // it may have two sources
    for (const Place& place : {Place{term, joint}, {term, "all"}, {"all", joint}, {"all", "all"}}) {
      losses[place] += fit.point[indices[k]] * unit_loss;
    }
    if (joint == "upper") totals.emplace_back(term, "all");
  }
  rows.insert(rows.end(), totals.begin(), totals.end());
  if (two_joints) rows.insert(rows.end(), {{"all", "upper"}, {"all", "lower"}});
  rows.emplace_back("all", "all");

  problem::Table table{"loss_shares",
                       "Where the energy went, along the measured path (mean of the runs)",
                       problem::Table::Reach::terminal,
                       {{"term"}, {"joint"}, {"loss", unit}, {"share", "%"}}};
  for (const Place& row : rows) {
    add_row(table, {row.first, row.second}, {losses[row], 100 * losses[row] / losses[rows.back()]});
  }
  return table;
}

}  // namespace

void add_energy_tables(search::Fit& fit, const std::vector<RunBalance>& runs) {
  if (std::ranges::all_of(runs, std::ranges::empty)) return;
  const std::string unit = fit.problem.mechanics(fit.point, 0).si ? "J" : "1/s^2";
  fit.findings.tables.push_back(profile_table(fit, runs, unit));
  fit.findings.tables.push_back(shares_table(fit, runs, unit));
}

Fits fit_energy(const Fits& held, const Options& options, tasks::Runner& runner) {
  const auto balances = unit_balances(held, options, runner);
  return tabulated(held.size(), [&](std::size_t k) {
    const std::vector<RunBalance>& runs = balances[k];
    search::Fit fit{held[k].problem, fit_profiles(held[k], runs, options.optimiser)};
    const problem::Table trials = trials_table(held[k], runs, options.optimiser);
    fit.findings.tables.push_back(trials);
    if (runs.size() > 1 && !free_losses(fit.problem).empty()) {
      fit.findings.tables.push_back(scatter_table(fit, trials));
    }
    add_energy_tables(fit, runs);
    return fit;
  });
}

}  // namespace pendula::methods
