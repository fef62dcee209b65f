#include "search/other_minima.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "problem/lists.hpp"
#include "problem/variations.hpp"
#include "search/screening.hpp"

namespace pendula::search {
namespace {

using problem::Point;
using problem::Problem;

/// Each costs about as much as the fit itself, and along a flat valley every start would be one.
constexpr std::size_t most_minima = 3;

/// In χ² above the best. Minima that are `tied` may be one solution written in two ways, such as a
/// phase and that plus 2π. Those that are `possible` are not ruled out.
struct Margins {
  double tied;
  double possible;
};

constexpr Margins of_loose_descents{2, 2 * significant_chi_square};
constexpr Margins of_settled_descents{0.01, significant_chi_square};

/// From 0 to 1, which it is for opposite signs.
double relative_difference(double a, double b) {
  return a == b ? 0 : std::abs(a - b) / (std::abs(a) + std::abs(b));
}

bool differ_in_written(const Problem& problem, const Point& a, const Point& b) {
  constexpr double least_difference = 0.005;  // more than a loose descent leaves open
  return std::ranges::any_of(problem.written(), [&](std::size_t i) {
    return relative_difference(a[i], b[i]) > least_difference;
  });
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

/// Of the best descents, the one nearest to the user's values, which say what sign or turn is
/// meant. After it come the possible ones that lie in minima of their own.
std::vector<Descent> separate_minima(const Problem& problem, std::vector<Descent> descents,
                                     Margins margins) {
  std::ranges::stable_sort(descents, {}, [](auto& one) { return or_infinite(one.objective); });
  const auto first_beyond = [&](double margin) {
    return std::find_if_not(descents.begin() + 1, descents.end(), [&](const Descent& one) {
      return chi_square_between(problem.spec(), descents[0].objective, one.objective) < margin;
    });
  };
  const auto distance = [&](const Descent& one) {
    return sum_of(problem.written(), [&](std::size_t i) {
      return relative_difference(one.last[i], problem.parameters()[i].value);
    });
  };
  descents.erase(first_beyond(margins.possible), descents.end());
  std::vector kept{
      *std::ranges::min_element(descents.begin(), first_beyond(margins.tied), {}, distance)};
  std::optional<problem::Steps> steps;  // most fits never need them
  for (const Descent& descent : descents) {
    const auto is_apart = [&](const Descent& one) {
      if (!differ_in_written(problem, one.last, descent.last)) return false;
      if (!steps) steps = problem.calibrate({&one.last, 1});
      return are_separate(problem, *steps, one.last, descent.last);
    };
    if (kept.size() < most_minima && std::ranges::all_of(kept, is_apart)) kept.push_back(descent);
  }
  return kept;
}

}  // namespace

std::vector<Point> candidate_minima(const Problem& problem, std::vector<Descent> descents) {
  // A term that the data lack can shrink to a spike of any strength, which only seems to fit.
  const auto ran_away = [&](const Descent& one) { return has_run_away(problem, one); };
  const double least = best_of(descents).objective;
  const auto serves = [&](const Descent& one) {
    return !ran_away(one) &&
           chi_square_between(problem.spec(), least, one.objective) < significant_chi_square;
  };
  if (std::ranges::any_of(descents, serves)) std::erase_if(descents, ran_away);
  return transformed(separate_minima(problem, std::move(descents), of_loose_descents),
                     &Descent::last);
}

std::vector<Point> ends_with_users_signs(const Problem& problem, const Point& found) {
  constexpr double least_share = 0.1;  // of a value: at 0, a term would no longer show its shape
  const auto has_flipped = [&](std::size_t i) {
    return problem.parameters()[i].given && problem.parameters()[i].value * found[i] < 0;
  };
  if (std::ranges::none_of(problem.written(), has_flipped)) return {};
  problem::Spec spec = problem.spec();
  for (const std::size_t index : problem.written()) {
    const problem::Parameter& one = problem.parameters()[index];
    if (!one.given || one.fixed || one.value == 0) continue;
    const double least = std::clamp(least_share * one.value, one.lower, one.upper);
    spec = problem::with_setting(
        std::move(spec), one.name,
        {one.value, one.value > 0 ? least : one.lower, one.value > 0 ? one.upper : least});
  }
  const Problem bounded(std::move(spec));
  return transformed(screenings_of(bounded, {}), [&](const Screening& screening) {
    return screening.carried_to(bounded, best_of(screening.run_all()).last);
  });
}

std::vector<Descent> probe_other_minima(const Problem& problem, const std::vector<Point>& others,
                                        Descent& best) {
  std::vector minima{best};
  for (const Point& other : others) minima.push_back(refine(problem, other));
  minima = separate_minima(problem, std::move(minima), of_settled_descents);
  best = minima.front();
  std::erase_if(minima, [&](const Descent& one) {
    return !(chi_square_between(problem.spec(), best.objective, one.objective) >
             of_settled_descents.tied);
  });
  return minima;
}

}  // namespace pendula::search
