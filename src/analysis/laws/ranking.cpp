#include "analysis/laws/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>
#include <utility>

#include "analysis/readings.hpp"
#include "analysis/uncertainty/spread.hpp"
#include "methods/coefficients.hpp"
#include "problem/parameters/laws.hpp"
#include "problem/variations.hpp"

namespace pendula::analysis {
namespace {

/// Four sigma. A true law falls so far behind one with more sources about once in a thousand.
constexpr double decisive_chi_square = 16;

/// Of the rigs' χ² at a point, with a block for each rig.
problem::NormalEquations misfits(const problem::Problem& problem, const problem::Point& point,
                                 const std::vector<RigAlone>& rigs) {
  std::vector<std::size_t> shared = estimated(problem);
  std::erase_if(shared, [&](std::size_t i) { return problem.parameters()[i].rig.has_value(); });
  const Moves along_shared = methods::unit_points(problem::Point(point.size()), shared);
  problem::NormalEquations normal;
  for (const RigAlone& alone : rigs) {
    const Quantities coefficients = [&](const problem::Point& at) {
      return problem.mechanics(at, alone.rig).coefficients;
    };
    const Eigen::VectorXd residual = as_vector(coefficients(point)) - alone.value;
    const Eigen::MatrixXd slopes = changes(point, along_shared, coefficients);
    const Eigen::MatrixXd weighted = slopes.transpose().lazyProduct(alone.information);
    normal.blocks.push_back({{shared, weighted.lazyProduct(slopes), weighted.lazyProduct(residual)},
                             residual.dot(alone.information.lazyProduct(residual))});
    normal.evaluation.objective += normal.blocks.back().squares;
  }
  return normal;
}

}  // namespace

std::vector<std::vector<std::string>> law_sets(const problem::Spec& spec) {
  std::set<double> lengths, masses;
  for (const problem::Rig& rig : spec.rigs) {
    const double length = rig.build.links[0].length.value_or(model::Uncertain{}).value;
    lengths.insert(length);
    masses.insert(std::fmax(0, model::body_of(rig.build, length).mass));
  }
  const std::vector<std::string> named = problem::named_laws(spec);
  const std::string_view own = problem::is_bob(spec.rigs.front().build) ? "bob" : "rod";
  const auto can_show = [&](std::string_view law) {
    const bool acts = std::ranges::any_of(model::sources, [&](const model::Source& source) {
      return source.law == law && std::ranges::count(spec.damping, source.term) > 0;
    });
    if (!acts || law == "pivot") return acts;
    if (law == "load") return masses.size() > 1 && !masses.contains(0);
    return !lengths.contains(0) && lengths.size() >= (law == own ? 1U : law == "power" ? 3U : 2U);
  };
  std::vector<std::vector<std::string>> sets{{}};
  for (const std::string_view law : model::law_names) {
    const bool required = std::ranges::count(named, law) > 0;
    for (std::size_t i = 0, count = sets.size(); i < count && (required || can_show(law)); ++i) {
      // A free power stands in for the rod's and the bob's.
      const bool has_drag = !sets[i].empty() && (sets[i][0] == "rod" || sets[i][0] == "bob");
      if (!required && law == "power" && has_drag) continue;
      if (!required) sets.push_back(sets[i]);
      sets[i].emplace_back(law);
    }
  }
  std::erase(sets, std::vector<std::string>());
  return sets;
}

LawFit fit_laws(problem::Spec spec, const std::vector<RigAlone>& rigs, const search::Fit& near) {
  const problem::Problem problem(std::move(spec));
  const auto at = [&](const problem::Point& point) { return misfits(problem, point, rigs); };
  const problem::Point start = problem::transfer(near.problem, near.point, problem);
  LawFit fit{problem,
             search::minimise(problem.parameters(), start, at(start), at, {.tolerance = 1e-6})};

  problem::NormalEquations normal = at(fit.point);
  fit.chi_square = normal.evaluation.objective;
  for (problem::NormalEquations::Block& left_out : normal.blocks) {
    const double weight = std::exchange(left_out.weight, 0);
    const double gain =
        search::propose(problem.parameters(), fit.point, normal, 0).predicted_reduction;
    left_out.weight = weight;
    fit.forecast += std::min(fit.chi_square, left_out.squares + std::fmax(gain, 0));
  }
  return fit;
}

Ranking rank_laws(const problem::Spec& spec, const std::vector<RigAlone>& rigs,
                  const search::Fit& near) {
  Ranking ranking{.least = HUGE_VAL};
  for (std::vector<std::string>& laws : law_sets(spec)) {
    problem::Spec candidate = spec;
    candidate.sharing = problem::Sharing::overall;
    candidate.laws = std::move(laws);
    ranking.fits.push_back(fit_laws(std::move(candidate), rigs, near));
    ranking.least = std::fmin(ranking.least, ranking.fits.back().forecast);
  }
  for (const RigAlone& alone : rigs) {
    ranking.freedom += static_cast<double>((alone.information.diagonal().array() > 0).count());
  }
  // Real rigs differ by more than their sigmas, each mostly in one way: its whole loss, or its
  // period. What even the best laws leave is such scatter, and widens the margin.
  const double by_chance = ranking.freedom + 2 * std::sqrt(2 * ranking.freedom);
  const double scatter =
      std::max(0.0, ranking.least - by_chance) / static_cast<double>(rigs.size());
  ranking.margin = decisive_chi_square * (1 + scatter);

  // A free power names no source, and so comes after any laws that will do.
  std::ranges::stable_sort(ranking.fits, {}, [&](const LawFit& fit) {
    const std::vector<std::string>& laws = fit.problem.spec().laws;
    const bool out = ranking.rules_out(fit);
    return std::tuple(out, !out && laws.back() == "power", out ? 0 : laws.size(), fit.forecast);
  });
  return ranking;
}

}  // namespace pendula::analysis
