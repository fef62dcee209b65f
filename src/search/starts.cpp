#include "search/starts.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "model/single_link.hpp"
#include "problem/lists.hpp"
#include "problem/parameters/layout.hpp"
#include "search/budget.hpp"
#include "search/swing.hpp"

namespace pendula::search {
namespace {

using problem::Parameter;
using problem::Point;
using problem::Problem;

void set_if_free(const Problem& problem, std::size_t index, double value, Point& point) {
  const Parameter& parameter = problem.parameters()[index];
  if (parameter.fixed || !std::isfinite(value)) return;
  point[index] = std::clamp(value, parameter.lower, parameter.upper);
}

bool adds_inertia(const Parameter& parameter) {
  return parameter.term != nullptr && parameter.term->action == model::Action::inertia;
}

/// The rig's mechanics with one coefficient at 1, and any other of its term at 0. Whatever its
/// form, the term's effect is linear in it.
model::Mechanics with_unit(const Problem& problem, Point point, std::size_t index,
                           std::size_t rig) {
  for (std::size_t i = 0; i < point.size() && !problem.parameters()[i].run; ++i) {
    if (problem.parameters()[i].term == problem.parameters()[index].term) point[i] = 0;
  }
  point[index] = 1;
  return problem.mechanics(point, rig);
}

/// What that gives SingleLink for the term.
double unit_damping(const Problem& problem, const Point& point, std::size_t index,
                    std::size_t rig) {
  const int term = model::index_of(*problem.parameters()[index].term);
  return with_unit(problem, point, index, rig).coefficients[model::SingleLayout::damping + term];
}

/// Sets the rig's ω0 and the damping from its own swings.
void estimate_rig(const Problem& problem, std::size_t rig, const std::vector<Swing>& swings,
                  Point& point) {
  std::vector<const Swing*> own;
  for (std::size_t run = 0; run < swings.size(); ++run) {
    if (problem.spec().runs[run].rig == rig) own.push_back(&swings[run]);
  }
  std::vector<std::size_t> indices;
  std::vector<const model::TermInfo*> terms;
  std::optional<std::size_t> inertia;
  for (std::size_t i = 0; i < point.size(); ++i) {
    const Parameter& parameter = problem.parameters()[i];
    if (adds_inertia(parameter)) {
      inertia = i;
    } else if (parameter.term != nullptr) {
      indices.push_back(i);
      if (terms.empty() || terms.back() != parameter.term) terms.push_back(parameter.term);
    }
  }
  const std::vector<double> found = regress(own, terms);

  for (const std::size_t index : problem.find("omega0")) {
    const Parameter& omega0 = problem.parameters()[index];
    if (rig_of(problem.spec(), omega0) != rig) continue;
    const double square =
        omega0.run ? regress(std::array{&swings[*omega0.run]}, terms)[0] : found[0];
    set_if_free(problem, index, std::sqrt(square), point);
  }
  if (inertia) {
    const model::Mechanics unit = with_unit(problem, point, *inertia, rig);
    const double gravity =
        unit.coefficients[model::SingleLayout::gravity] * (1 + unit.added_inertia);
    set_if_free(problem, *inertia, (gravity / found[0] - 1) / unit.added_inertia, point);
  }
  // The sources of one term take equal shares of it.
  for (const std::size_t index : indices) {
    const model::TermInfo* term = problem.parameters()[index].term;
    const auto sources = std::ranges::count(problem.parameters(), term, &Parameter::term);
    const double unit = unit_damping(problem, point, index, rig);
    const double whole = found[1 + std::ranges::find(terms, term) - terms.begin()];
    set_if_free(problem, index, whole / static_cast<double>(sources) / unit, point);
  }
}

/// The run's samples, less any `zero_drift`. A free one starts at the slope of the rig's first run.
recording::Series without_moving_zero(const Problem& problem, std::size_t run, Point& point) {
  recording::Series data = problem.spec().runs[run].data;
  const std::size_t rig = problem.spec().runs[run].rig;
  for (const std::size_t index : problem.find("zero_drift")) {
    if (problem.parameters()[index].rig.value_or(rig) != rig) continue;
    const Eigen::ArrayXd time = as_vector(data.time).array() - data.time.front();
    auto value = Eigen::ArrayXd::Map(data.value[0].data(), time.size());
    const Eigen::ArrayXd centred = time - time.mean();
    if (point[index] == 0)
      set_if_free(problem, index, (centred * value).sum() / centred.square().sum(), point);
    value -= point[index] * time;
  }
  return data;
}

/// The same start, if each run that ends far from its sensor's zero hangs straight down there.
Point with_zero_at_rest(const Problem& problem, Point point) {
  constexpr double within_reach = 0.1;  // rad: a descent finds a smaller offset by itself
  const std::vector<std::size_t> angles = problem.find("phi0"), offsets = problem.find("offset");
  for (std::size_t run = 0; run < offsets.size(); ++run) {
    const recording::Series& data = problem.spec().runs[run].data;
    const double before = point[offsets[run]], rest = data.value[0].back();
    if (data.quantity == recording::Quantity::rate || std::abs(rest - before) < within_reach)
      continue;
    set_if_free(problem, offsets[run], rest, point);
    set_if_free(problem, angles[run], point[angles[run]] + before - point[offsets[run]], point);
  }
  return point;
}

/// A link that hardly oscillates gives the regression too little to go by. Its start is the best of
/// that one and of viscous creeps from light to heavy, each timed to be half way down when it is.
Point without_oscillation(const Problem& problem, const Swing& swing, const Point& regressed) {
  std::vector descents{Descent{regressed, regressed}};
  for (const double alpha1 : {0.5, 1.0, 2.0, 4.0}) {
    // ω0 times the time to half way is π/3 without damping, and tends to α1 ln 2.
    const double omega0 =
        std::hypot(std::numbers::pi / 3, alpha1 * std::numbers::ln2) / swing.time_to_half;
    Point point = regressed;
    for (const std::size_t index : problem.find("omega0"))
      set_if_free(problem, index, omega0, point);
    for (std::size_t i = 0; i < point.size(); ++i) {
      const model::TermInfo* term = problem.parameters()[i].term;
      if (term == nullptr || term->action == model::Action::inertia) continue;
      const double unit = unit_damping(problem, point, i, 0);
      set_if_free(problem, i, term->name == "viscous" ? alpha1 * omega0 / unit : 0, point);
    }
    descents.push_back({point, point});
    const Point moved = with_zero_at_rest(problem, point);
    if (moved != point) descents.push_back({moved, moved});
  }
  constexpr double accuracy = 1e-3;  // rad: enough to rank them
  advance(problem, step_budget(problem.spec()), accuracy,
          {.iterations = 10, .tolerance = 1e-3, .heavier = false}, descents);
  for (Descent& descent : descents) {
    // A link without gravity may coast to rest as well, but no search recovers from that start.
    if (descent.last[problem.find("omega0").front()] == 0) descent.objective = NAN;
  }
  return best_of(descents).last;
}

/// The power that all the terms take from a lively swing.
double typical_loss(const model::Mechanics& mechanics) {
  const double rate = std::sqrt(mechanics.energy({0.7, 0.7}, {}) / mechanics.energy({}, {1, 2}));
  return sum_of(mechanics.resistances({.rate = {rate, 2 * rate}}), &model::Resistance::power);
}

/// Where a parameter is sought if the study does not bound it on both sides.
std::pair<double, double> range_around(const Problem& problem, const Point& centre,
                                       std::size_t index) {
  const Parameter& parameter = problem.parameters()[index];
  const double value = centre[index];
  if (parameter.unobserved && !parameter.given) return {-1, 1};
  if (parameter.written && !parameter.given) return {value - 1, value + 1};
  if (parameter.term == nullptr) {
    // The period gives ω0 well, a rig gives its ratios less well, and a user's value is a guess.
    const model::Family& family = problem.spec().family();
    const double share = parameter.written || !family.has_mechanics ? 0.5
                         : family.has_ratios                        ? 0.05
                                                                    : 0.01;
    return {value - share * std::abs(value), value + share * std::abs(value)};
  }
  const model::Mechanics unit = with_unit(problem, centre, index, 0);
  if (adds_inertia(parameter)) {
    return {value - 0.02 / unit.added_inertia, value + 0.02 / unit.added_inertia};
  }
  // Each term may take from none of the loss to twice an even share of it.
  const model::Mechanics mechanics = problem.mechanics(centre, 0);
  const double loss = typical_loss(mechanics);
  const double least_loss = 1e-3 * mechanics.energy({0.7, 0.7}, {});  // a second
  Point raised = centre;
  raised[index] = 1;
  const double per_unit = (typical_loss(problem.mechanics(raised, 0)) - loss) / (1 - value);
  const auto count = static_cast<double>(mechanics.terms.size() * mechanics.links);
  return {std::min(0.0, value), 2 * std::max(loss, least_loss) / count / per_unit};
}

/// The generalised golden ratio, whose powers are the steps of Roberts' sequence.
double golden_ratio(std::size_t dimensions) {
  double ratio = 2;
  for (int i = 0; i < 60; ++i)
    ratio = std::pow(1 + ratio, 1.0 / static_cast<double>(dimensions + 1));
  return ratio;
}

}  // namespace

Point estimate_start(const Problem& problem) {
  const problem::Spec& spec = problem.spec();
  Point point = problem.values();
  // The rig's ratios, no damping and the seeded states serve two links: their segments start short.
  if (spec.family().has_ratios) {
    if (model::two_link_constants(spec.rigs.front().build)) return point;
    const std::array ratios = regress_ratios(spec);
    for (std::size_t i = 0; i < ratios.size(); ++i) {
      set_if_free(problem, problem.find(problem::ratio_names[i]).front(), ratios[i], point);
    }
    return point;
  }

  // The shape of a swing says little of a model that may be driven, so the study's values count.
  if (!spec.family().has_omega0) return point;
  if (!spec.family().swings_freely() && point[problem.find("omega0").front()] > 0) return point;

  std::vector<Swing> swings;
  const std::vector<std::size_t> angles = problem.find("phi0");
  const std::vector<std::size_t> rates = problem.find("rate0");
  const std::vector<std::size_t> offsets = problem.find("offset");
  for (std::size_t run = 0; run < spec.runs.size(); ++run) {
    const Swing& swing = swings.emplace_back(without_moving_zero(problem, run, point));
    const bool angle_sensed = spec.runs[run].data.quantity == recording::Quantity::angle;
    set_if_free(problem, offsets[run], swing.offset, point);
    const double left_over = angle_sensed ? swing.offset - point[offsets[run]] : 0;
    set_if_free(problem, angles[run], swing.first_angle + left_over, point);
    set_if_free(problem, rates[run], swing.first_rate, point);
  }

  // Coefficients that rigs share begin at the mean of the rigs' own estimates.
  Point sum(point.size());
  double count = 0;
  for (std::size_t rig = 0; rig < spec.rigs.size(); ++rig) {
    if (std::ranges::count(spec.runs, rig, &problem::Run::rig) == 0) continue;
    estimate_rig(problem, rig, swings, point);
    for (std::size_t i = 0; i < point.size(); ++i) sum[i] += point[i];
    count += 1;
  }
  for (std::size_t i = 0; i < point.size(); ++i) {
    if (problem.parameters()[i].term != nullptr) set_if_free(problem, i, sum[i] / count, point);
  }
  if (std::ranges::any_of(swings, &Swing::oscillates)) return point;
  return without_oscillation(problem, swings.front(), point);
}

Point with_given_values(const Problem& problem, Point point) {
  for (std::size_t i = 0; i < point.size(); ++i) {
    if (problem.parameters()[i].given) point[i] = problem.parameters()[i].value;
  }
  return point;
}

std::vector<std::size_t> scattered_parameters(const Problem& problem, bool states) {
  return indices_where(problem.parameters(), [&](const Parameter& parameter) {
    return parameter.is_estimated() || (states && parameter.unobserved && !parameter.fixed);
  });
}

Point scattered_start(const Problem& problem, const Point& centre, std::uint64_t seed,
                      std::size_t index, bool states) {
  const std::vector<std::size_t> free = scattered_parameters(problem, states);
  const double ratio = golden_ratio(free.size());
  std::mt19937_64 shifts(seed);
  Point point = centre;
  for (std::size_t d = 0; d < free.size(); ++d) {
    const Parameter& parameter = problem.parameters()[free[d]];
    auto [low, high] = std::pair(parameter.lower, parameter.upper);
    if (!std::isfinite(high - low)) {
      const auto [near_low, near_high] = range_around(problem, centre, free[d]);
      low = std::max(low, near_low);
      high = std::min(high, std::max(near_high, low + (near_high - near_low)));
    }
    const double shift = static_cast<double>(shifts() >> 11) * 0x1p-53;
    const double step = std::pow(ratio, -1.0 - static_cast<double>(d));
    const double u = std::fmod(shift + static_cast<double>(index) * step, 1.0);
    // Evenly spaced, bounds that span decades would put every start in the last one.
    const bool decades = parameter.written && low > 0 && high > 100 * low;
    set_if_free(problem, free[d], decades ? low * std::pow(high / low, u) : low + u * (high - low),
                point);
  }
  return point;
}

}  // namespace pendula::search
