#include "search/tails.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "model/single_link.hpp"
#include "problem/normal.hpp"
#include "problem/segments.hpp"

namespace pendula::search {
namespace {

using problem::Point;
using problem::Problem;

/// A motion that has fallen to 2.5% is below 1e-6 of its size after so many times as long, unless
/// it has quadratic drag alone.
constexpr std::size_t lengths_until_rest = 4;

/// Replaces the samples from `first` on by two, of the same weight, mean and scatter. A model that
/// is at rest there has the same objective, and need not be integrated to the end.
void condense_tail(recording::Series& data, std::size_t first) {
  data.fill_weights();
  std::vector<double>& value = data.value.front();
  std::vector<double>& weight = data.weight.front();
  const Eigen::ArrayXd values = as_vector(std::span(value).subspan(first));
  const Eigen::ArrayXd weights = as_vector(std::span(weight).subspan(first)).cwiseAbs2();
  if (weights.sum() == 0) return;
  const double mean = (weights * values).sum() / weights.sum();
  const double scatter = std::sqrt((weights * (values - mean).square()).sum() / weights.sum());
  for (std::vector<double>* column : {&data.time, &value, &weight}) column->resize(first + 2);
  value[first] = mean - scatter;
  value[first + 1] = mean + scatter;
  weight[first] = weight[first + 1] = std::sqrt(weights.sum() / 2);
}

/// One link's α1 ω0.
double viscous_rate(const Problem& problem, const Point& point, std::size_t rig) {
  const int term = model::index_of(model::find_term("viscous", 1));
  return problem.mechanics(point, rig).coefficients[model::SingleLayout::damping + term];
}

}  // namespace

Problem with_tails_condensed(const Problem& problem, const Point& point) {
  constexpr double time_constants = 8;  // of the viscous damping alone, since dry friction may vary
  const problem::Spec& whole = problem.spec();
  if (whole.written || !whole.family().swings_freely() ||
      whole.solver.solver != integrate::Solver::simd || !problem.find("zero_drift").empty())
    return problem;
  std::optional<problem::Spec> spec;
  for (std::size_t run = 0; run < whole.runs.size(); ++run) {
    const recording::Series& data = whole.runs[run].data;
    const double decay = viscous_rate(problem, point, whole.runs[run].rig) / 2;
    const auto is_early = [&](double time) {
      return decay * (time - data.time.front()) < time_constants;
    };
    const std::size_t undecayed =
        std::ranges::partition_point(data.time, is_early) - data.time.begin();
    const std::size_t first =
        std::max(undecayed, lengths_until_rest * problem::moving_samples(data));
    if (first + 2 >= data.time.size()) continue;
    if (!spec) spec = whole;
    condense_tail(spec->runs[run].data, first);
  }
  return spec ? Problem(std::move(*spec)) : problem;
}

}  // namespace pendula::search
