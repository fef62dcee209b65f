#include "problem/problem.hpp"

#include <algorithm>
#include <cmath>

#include "integrate/accuracy.hpp"
#include "problem/data.hpp"
#include "problem/normal.hpp"
#include "problem/parameters/coefficients.hpp"
#include "problem/parameters/corrections.hpp"
#include "problem/segments.hpp"

namespace pendula::problem {

Steps Steps::scaled(double length) const {
  constexpr double levels_to_halve = 4;
  const double fewer = levels_to_halve * std::log2(length);
  return {transformed(levels, [&](double level) { return level - fewer; }), error};
}

Problem::Problem(Spec spec) {
  std::vector<Segment> segments = cut_into_segments(spec);
  data_ = std::make_shared<Data>(std::move(spec), std::move(segments));
}

Problem::Problem(Spec spec, std::vector<Segment> segments)
    : data_(std::make_shared<Data>(std::move(spec), std::move(segments))) {}

Problem Problem::holding(std::span<const std::size_t> indices) const {
  const auto data = std::make_shared<Data>(Spec(spec()), segments());
  for (const std::size_t index : indices) {
    data->layout.parameters[index].fixed = true;
    for (Layout::Start& start : data->layout.starts) std::erase(start.free, index);
  }
  Problem held = *this;
  held.data_ = data;
  return held;
}

const Spec& Problem::spec() const { return data_->spec; }

const std::vector<Segment>& Problem::segments() const { return data_->segments; }

const std::vector<Parameter>& Problem::parameters() const { return data_->layout.parameters; }

Point Problem::values() const { return transformed(parameters(), &Parameter::value); }

std::vector<std::size_t> Problem::find(std::string_view name) const {
  return indices_where(parameters(), [&](const Parameter& one) { return one.name == name; });
}

std::string Problem::label(const std::string& name, std::optional<std::size_t> rig) const {
  return rig ? name + "[" + spec().rigs[*rig].build.name + "]" : name;
}

model::Mechanics Problem::mechanics(const Point& point, std::size_t rig,
                                    std::optional<std::size_t> run) const {
  return mechanics_of(spec(), data_->layout, point, rig, run);
}

double Problem::least_steps(const Point& point) const {
  double steps = 0;
  for (std::size_t segment = 0; segment < segments().size(); ++segment) {
    steps += data_->integrators[segment]->least_steps(data_->inputs(segment, {&point, 1}).batch());
  }
  return steps;
}

Steps Problem::calibrate(std::span<const Point> points, double tolerance,
                         integrate::Use use) const {
  if (tolerance <= 0) tolerance = integrate::tolerance(spec().solver);
  Steps steps;
  for (std::size_t segment = 0; segment < segments().size(); ++segment) {
    const integrate::Calibration found = integrate::calibrate(
        *data_->integrators[segment], data_->inputs(segment, points).batch(), tolerance, use);
    steps.levels.push_back(found.level);
    steps.error = std::max(steps.error, found.error);
  }
  return steps;
}

std::vector<Evaluation> Problem::evaluate(std::span<const Point> points, const Steps& steps) const {
  const std::vector<double> table = tabulate(points, steps);
  return tabulated(points.size(), [&](std::size_t n) {
    const auto distance = [&](std::size_t run) { return table[(1 + run) * points.size() + n]; };
    return Evaluation{table[n], tabulated(spec().runs.size(), distance)};
  });
}

std::vector<double> Problem::tabulate(std::span<const Point> points, const Steps& steps) const {
  std::vector<double> table((1 + spec().runs.size()) * points.size());
  for (std::size_t segment = 0; segment < segments().size(); ++segment)
    std::ranges::copy(squares(segment, points, steps.levels.at(segment)),
                      std::back_inserter(table));
  add_up(table);
  return table;
}

void Problem::add_up(std::span<double> table) const {
  const std::size_t runs = spec().runs.size();
  const std::size_t count = table.size() / (1 + runs + segments().size());
  std::vector<double> by_run;
  for (std::size_t n = 0; n < count; ++n) {
    by_run.assign(runs, 0);
    for (std::size_t segment = 0; segment < segments().size(); ++segment)
      by_run[segments()[segment].run] += table[(1 + runs + segment) * count + n];
    table[n] = reduce_to_distances(spec().objective, by_run);
    for (std::size_t run = 0; run < runs; ++run) table[(1 + run) * count + n] = by_run[run];
  }
}

void Problem::tabulate_on_gpu(std::span<const integrate::cuda::Formula> point, std::size_t nodes,
                              const Steps& steps, std::span<double> out) const {
  const auto parts = tabulated(segments().size(), [&](std::size_t segment) {
    return data_->gpu_segment(segment, point, steps.levels.at(segment));
  });
  integrate::cuda::objectives(parts, nodes, spec().objective == Objective::sum_of_squares, out);

  // Written equations may be stiff, and only the CPU has a method for that.
  for (std::size_t node = 0; spec().written && node < nodes; ++node) {
    if (!std::isnan(out[node])) continue;
    const Point own = transformed(point, [&](const auto& value) { return value.at(node); });
    const std::vector<double> row = tabulate({&own, 1}, steps);
    for (std::size_t array = 0; array * nodes < out.size(); ++array)
      out[array * nodes + node] = row[array];
  }
}

std::vector<NormalEquations> Problem::linearise(std::span<const Point> points, const Steps& steps,
                                                integrate::Device device) const {
  std::vector<std::vector<NormalEquations::Block>> by_point(points.size());
  for (std::size_t segment = 0; segment < segments().size(); ++segment) {
    std::vector<NormalEquations::Block> blocks =
        data_->blocks(segment, points, steps.levels.at(segment), device);
    for (std::size_t n = 0; n < points.size(); ++n) by_point[n].push_back(std::move(blocks[n]));
  }
  return tabulated(points.size(),
                   [&](std::size_t n) { return assemble(spec(), std::move(by_point[n])); });
}

NormalEquations Problem::linearise_segment(const Point& point, const Steps& steps,
                                           std::size_t segment) const {
  return {.blocks = data_->blocks(segment, {&point, 1}, steps.levels.at(segment))};
}

Linearisation Problem::residuals(const Point& point, const Steps& steps,
                                 std::size_t segment) const {
  return data_->residuals(segment, point, steps.levels.at(segment));
}

Motion Problem::motion(const Point& point, const Steps& steps, std::size_t run) const {
  const recording::Series& data = spec().runs.at(run).data;
  const model::Family& family = data_->family;
  const auto unknown = [&](std::size_t count) {
    return std::vector(count, std::vector<double>(data.time.size(), NAN));
  };
  Motion motion{unknown(family.coordinates), unknown(family.coordinates), unknown(spec().links),
                unknown(family.initial_state.size() - 2 * family.coordinates)};
  const auto& sensed = data.quantity == recording::Quantity::rate ? motion.rate : motion.angle;
  for (std::size_t segment = 0; segment < segments().size(); ++segment) {
    if (segments()[segment].run != run) continue;
    const integrate::Integrator& integrator = *data_->integrators[segment];
    const Corrections corrections(data_->rig_of(segment), point);
    const std::vector<double> record =
        integrator.record(data_->inputs(segment, {&point, 1}).batch(),
                          corrections.model_times(integrator.times()), steps.levels.at(segment));
    auto next = record.begin();
    for (std::size_t i = segments()[segment].first; i < segments()[segment].last; ++i) {
      const double time = integrator.times()[i - segments()[segment].first];
      for (std::size_t link = 0; link < family.coordinates; ++link) {
        motion.angle[link][i] = *next++;
        motion.rate[link][i] = corrections.pace(time) * *next++;
      }
      for (std::vector<double>& state : motion.first_order) state[i] = *next++;
      for (int output = 0; output < spec().links; ++output) {
        motion.fitted[output][i] = !family.is_pendulum()
                                       ? *next++
                                       : corrections.reading(sensed[output][i], time) +
                                             point[data_->layout.starts[segment].offset[output]];
      }
    }
  }
  return motion;
}

bool Problem::is_stiff(const Point& point, const Steps& steps) const {
  for (std::size_t segment = 0; segment < segments().size(); ++segment) {
    const Inputs inputs = data_->inputs(segment, {&point, 1});
    if (data_->integrators[segment]->is_stiff(inputs.batch(), steps.levels.at(segment)))
      return true;
  }
  return false;
}

double Problem::check(const Point& point, const Steps& steps) const {
  const integrate::Options& solver = spec().solver;
  const double tolerance =
      integrate::tolerance(integrate::is_refined(solver.solver) ? solver : integrate::Options{});
  double largest = 0;
  for (std::size_t segment = 0; segment < segments().size(); ++segment) {
    largest = std::max(largest,
                       integrate::difference_from_cvode(*data_->integrators[segment],
                                                        data_->inputs(segment, {&point, 1}).batch(),
                                                        steps.levels.at(segment), tolerance));
  }
  return largest;
}

}  // namespace pendula::problem
