#include "search/other_minima.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "problem/lists.hpp"
#include "search/screening.hpp"

namespace pendula::search {
namespace {

using problem::Point;
using problem::Problem;

/// Each costs about as much as the fit itself, and along a flat valley every start would be one.
constexpr std::size_t most_contenders = 3;

/// Three sigma, with as much again for descents that have not yet settled.
constexpr double contending_chi_square = 2 * significant_chi_square;

/// Minima this close in χ² are one solution written in two ways, such as a phase and that plus 2π.
constexpr double equivalent_chi_square = 0.01;

/// Whether a written parameter differs, and none in its sign. A user's value says which is meant.
bool are_alternatives(const Problem& problem, const Point& a, const Point& b) {
  constexpr double least_difference = 0.01;  // relative, beyond what a loose descent leaves open
  bool differ = false;
  for (const std::size_t i : problem.written()) {
    if (problem.parameters()[i].value != 0 && a[i] * b[i] < 0) return false;
    differ = differ || std::abs(a[i] - b[i]) > least_difference * std::abs(a[i]);
  }
  return differ;
}

/// Ursem's hill-valley test: two points lie in separate minima if the fit is far worse midway.
bool are_separate(const Problem& problem, const problem::Steps& steps, const Point& a,
                  const Point& b) {
  constexpr double least_ridge = 100;  // in χ²: less can be a gentle bend of one valley
  const Point midway =
      tabulated(a.size(), [&](std::size_t i) { return std::midpoint(a[i], b[i]); });
  const auto values = problem.evaluate(std::vector{a, b, midway}, steps);
  const double worse_end = std::max(values[0].objective, values[1].objective);
  return !(chi_square_between(problem.spec(), worse_end, values[2].objective) < least_ridge);
}

/// The best descent, and then those within `chi_square` of it that lie in minima of their own.
std::vector<Descent> separate_minima(const Problem& problem, std::vector<Descent> descents,
                                     double chi_square) {
  std::ranges::stable_sort(descents, {}, [](auto& one) { return or_infinite(one.objective); });
  std::vector kept{descents.front()};
  std::optional<problem::Steps> steps;  // most fits never need them
  for (const Descent& descent : std::span(descents).subspan(1)) {
    if (kept.size() == most_contenders ||
        !(chi_square_between(problem.spec(), kept[0].objective, descent.objective) < chi_square))
      break;
    const auto is_apart = [&](const Descent& one) {
      if (!are_alternatives(problem, one.last, descent.last)) return false;
      if (!steps) steps = problem.calibrate({&one.last, 1});
      return are_separate(problem, *steps, one.last, descent.last);
    };
    if (std::ranges::all_of(kept, is_apart)) kept.push_back(descent);
  }
  return kept;
}

}  // namespace

std::vector<Point> contenders(const Problem& problem, std::vector<Descent> descents) {
  // A term that the data lack can shrink to a spike of any strength, which only seems to fit.
  const auto ran_away = [&](const Descent& one) { return has_run_away(problem, one); };
  const double least = best_of(descents).objective;
  const auto serves = [&](const Descent& one) {
    return !ran_away(one) &&
           chi_square_between(problem.spec(), least, one.objective) < significant_chi_square;
  };
  if (std::ranges::any_of(descents, serves)) std::erase_if(descents, ran_away);
  return transformed(separate_minima(problem, std::move(descents), contending_chi_square),
                     &Descent::last);
}

std::vector<Descent> probe_other_minima(const Problem& problem, const std::vector<Point>& others,
                                        Descent& best) {
  std::vector minima{best};
  for (const Point& other : others) minima.push_back(refine(problem, other));
  minima = separate_minima(problem, std::move(minima), significant_chi_square);
  best = minima.front();
  std::erase_if(minima, [&](const Descent& one) {
    return !(chi_square_between(problem.spec(), best.objective, one.objective) >
             equivalent_chi_square);
  });
  return minima;
}

}  // namespace pendula::search
