// Which models and recordings each method can serve.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "methods/estimate.hpp"
#include "methods/estimators.hpp"
#include "methods/measured.hpp"

namespace pendula::methods {
namespace {

using Need = std::optional<std::string>;

/// Every rank holds the whole surface of an intersection.
constexpr std::size_t most_distances = 1 << 24;

std::string listed(const problem::Problem& problem, const Indices& indices) {
  const auto labels =
      transformed(indices, [&](std::size_t i) { return parameter_label(problem, i); });
  return labels.empty() ? "none" : fmt::to_string(fmt::join(labels, ", "));
}

Need need_of_samples(const problem::Spec& spec, std::size_t (*fewest)(const recording::Series&)) {
  for (const problem::Run& run : spec.runs) {
    if (run.data.quantity != recording::Quantity::angle) {
      return fmt::format("needs angles, but {} holds rates", run.name);
    }
    if (stretches(run.data, fewest(run.data)).empty()) {
      return fmt::format("needs {} samples without a gap, which {} lacks", fewest(run.data),
                         run.name);
    }
  }
  return std::nullopt;
}

Need need_of_bisection(const problem::Problem& problem) {
  if (problem.spec().is_overall()) {
    return "works run by run, so it cannot share coefficients between rigs";
  }
  const Indices indices = free_losses(problem);
  if (indices.size() == 1) return std::nullopt;
  return fmt::format(
      "finds exactly one damping coefficient, but the model has {} free; try --damping viscous",
      listed(problem, indices));
}

Need need_of_intersection(const problem::Problem& problem, const search::Grid& grid) {
  const std::size_t runs = problem.spec().runs.size();
  if (runs < 2) return "needs two runs or more with the same coefficients, but there is one";
  if (grid.axes.size() < 2) {
    const Indices indices = free_losses(problem);
    if (indices.size() == 2) return std::nullopt;
    return fmt::format(
        "needs a [sweep] over two axes, or else exactly two free damping coefficients, but "
        "the model has {} free; try --damping viscous,quadratic",
        listed(problem, indices));
  }
  if (grid.nodes() > most_distances / runs) {
    return fmt::format(
        "holds at most {} distances in memory, but the sweep has {} nodes for each of {} runs; "
        "run `pendula sweep` and then `pendula valleys`",
        most_distances, grid.nodes(), runs);
  }
  for (const search::Axis& axis : grid.axes) {
    const Indices found = problem.find(axis.name);
    if (!found.empty() && problem.parameters()[found.front()].fixed) {
      return fmt::format("estimates the sweep's axes, but {} is fixed", axis.name);
    }
  }
  return std::nullopt;
}

Need need_of_differences(const problem::Problem& problem) {
  const auto term = [&](std::size_t i) { return problem.parameters()[i].term->name; };
  if (std::ranges::count(free_losses(problem), "viscous", term) == 0) {
    return "estimates viscous damping, which the model lacks or fixes; try --damping viscous";
  }
  return need_of_samples(problem.spec(),
                         [](const recording::Series&) { return fewest_for_differences; });
}

Need need_of(const problem::Spec& spec, const Options& options) {
  const Method method = options.method;
  if (method == Method::lm) return std::nullopt;
  if (spec.written) return "serves only the built-in equations; use lm";
  if (method == Method::energy && spec.family().has_ratios &&
      !model::two_link_constants(spec.rigs[0].build)) {
    return "takes the energy from the rig, and so needs its length, mass and inertia";
  }
  if (method == Method::energy) return need_of_samples(spec, fewest_for_path);
  if (!spec.family().has_omega0 && method != Method::gradient)
    return "serves one link only; use lm or energy";
  const problem::Problem problem(spec);
  if (method == Method::bisection) return need_of_bisection(problem);
  if (method == Method::intersection) return need_of_intersection(problem, options.grid);
  if (method == Method::finite_difference) return need_of_differences(problem);
  if (free_coefficients(problem).empty()) return "needs a damping coefficient that is not fixed";
  return std::nullopt;
}

}  // namespace

std::optional<std::string> refusal(const problem::Spec& spec, const Options& options) {
  const Need need = need_of(spec, options);
  if (!need) return std::nullopt;
  return fmt::format("--method {} {}", name(options.method), *need);
}

}  // namespace pendula::methods
