// One segment's residuals: their sum of squares, their Jacobian, and their normal equations.
#include "problem/data.hpp"

#include <cmath>

#include "problem/parameters/corrections.hpp"

namespace pendula::problem {

std::vector<double> Problem::squares(std::size_t segment, std::span<const Point> points,
                                     double level) const {
  const integrate::Integrator& integrator = *data_->integrators[segment];
  if (!data_->is_corrected(segment))
    return integrator.sums(data_->inputs(segment, points).batch(), level);

  constexpr std::size_t most_recorded = 16;  // points at once: they fill the lanes
  const recording::Series& data = spec().runs[segments()[segment].run].data;
  const bool rates = data.quantity == recording::Quantity::rate;
  const std::vector<double>& times = integrator.times();
  std::vector<double> sums;
  while (!points.empty()) {
    const Corrections first(data_->rig_of(segment), points.front());
    std::size_t count = 1;
    while (count < std::min(points.size(), most_recorded) &&
           Corrections(data_->rig_of(segment), points[count]).value[drift] == first.value[drift]) {
      ++count;
    }
    const std::vector<double> record = integrator.record(
        data_->inputs(segment, points.first(count)).batch(), first.model_times(times), level);
    const double* state = record.data();
    for (const Point& point : points.first(count)) {
      const Corrections own(data_->rig_of(segment), point);
      double sum = 0;
      for (std::size_t i = 0; i < times.size(); ++i, state += 2) {
        const double sensed = rates ? own.pace(times[i]) * state[1] : state[0];
        const double residual = own.reading(sensed, times[i]) +
                                point[data_->layout.starts[segment].offset[0]] - data.value[0][i];
        sum += std::pow(data.weight.empty() ? residual : data.weight[0][i] * residual, 2);
      }
      sums.push_back(sum);
    }
    points = points.subspan(count);
  }
  return sums;
}

Linearisation Problem::Data::custom_residuals(std::size_t segment, const Point& point,
                                              double level) const {
  const std::vector<std::size_t>& free = layout.starts[segment].free;
  const auto& [run, first, last] = segments[segment];
  const recording::Series& data = spec.runs[run].data;
  const std::vector<double> record = integrators[segment]->record(
      seeded_inputs(segment, {&point, 1}, free).batch(), integrators[segment]->times(), level);
  const auto rows = static_cast<Eigen::Index>((last - first) * spec.links);
  Linearisation result{free, Eigen::VectorXd(rows), Eigen::MatrixXd(rows, free.size())};
  const double* entry = record.data();
  Eigen::Index row = 0;
  for (std::size_t sample = first; sample < last; ++sample) {
    entry += family.initial_state.size() * (1 + free.size());
    for (int output = 0; output < spec.links; ++output, ++row, entry += 1 + free.size()) {
      const double weight = data.weight.empty() ? 1 : data.weight[output][sample];
      result.residuals[row] = weight * (*entry - data.value[output][sample]);
      result.jacobian.row(row) = weight * Eigen::RowVectorXd::Map(entry + 1, std::ssize(free));
    }
  }
  return result;
}

Linearisation Problem::Data::residuals(std::size_t segment, const Point& point,
                                       double level) const {
  if (!family.is_pendulum()) return custom_residuals(segment, point, level);
  const Layout::Start& start = layout.starts[segment];
  const Layout::Rig& rig = rig_of(segment);
  const std::size_t run = segments[segment].run;
  const recording::Series& data = spec.runs[run].data;
  const bool rates = data.quantity == recording::Quantity::rate;
  const std::vector<double>& times = integrators[segment]->times();
  const auto column_of = [&](std::optional<std::size_t> index) {
    return std::ranges::find(start.free, index) - start.free.begin();
  };

  // The sensor's own parameters do not move the links.
  std::vector<std::size_t> moving = start.free;
  std::erase_if(moving, [&](std::size_t index) {
    return index == rig.corrections[scale] || index == rig.corrections[zero_drift] ||
           index == rig.corrections[precession] || index == start.offset[0] ||
           index == start.offset[spec.links - 1];
  });
  const std::vector<Eigen::Index> columns = transformed(moving, column_of);
  const Corrections corrections(rig, point);
  const std::vector<double> record = integrators[segment]->record(
      seeded_inputs(segment, {&point, 1}, moving).batch(), corrections.model_times(times), level);

  const auto rows = std::ssize(times) * spec.links;
  const auto free = std::ssize(start.free);
  Linearisation result{start.free, Eigen::VectorXd(rows), Eigen::MatrixXd::Zero(rows, free)};
  const model::Mechanics mechanics = mechanics_of(spec, layout, point, spec.runs[run].rig, run);
  if (family.has_omega0) {
    result.corrections.resize(rows, correction_names.size());
    result.delay.resize(rows);
  }
  const std::array offsets{column_of(start.offset[0]), column_of(start.offset[spec.links - 1])};
  const std::size_t width = 1 + moving.size();
  for (Eigen::Index row = 0; row < rows; ++row) {
    const auto link = row % spec.links;
    const std::size_t sample = segments[segment].first + row / spec.links;
    const double time = times[row / spec.links];
    const double weight = data.weight.empty() ? 1 : data.weight[link][sample];
    const double* angle = &record[row * 2 * width];
    const double* rate = angle + width;
    const double* state = rates ? rate : angle;
    const double pace = rates ? corrections.pace(time) : 1;
    const double gain = weight * corrections.gain(time) * pace;
    result.residuals[row] = weight * (corrections.reading(pace * *state, time) +
                                      point[start.offset[link]] - data.value[link][sample]);
    for (std::size_t d = 0; d < moving.size(); ++d) {
      result.jacobian(row, columns[d]) = gain * state[1 + d];
    }
    if (offsets[link] < free) result.jacobian(row, offsets[link]) = weight;
    if (!family.has_omega0) continue;

    result.angle.push_back(*angle);
    result.rate.push_back(*rate);
    result.delay[row] = gain * (rates ? mechanics.accelerate({*angle}, {*rate})[0] : *rate);
    result.corrections(row, drift) =
        result.delay[row] * time * time / 2 + (rates ? gain / pace * time * *rate : 0);
    result.corrections(row, scale) = weight * pace * *state;
    result.corrections(row, zero_drift) = weight * time;
    result.corrections(row, precession) = -time * time * result.corrections(row, scale);
  }
  for (const Correction correction : all_corrections) {
    const Eigen::Index column = column_of(rig.corrections[correction]);
    if (column < free) result.jacobian.col(column) += result.corrections.col(correction);
  }
  return result;
}

std::vector<NormalEquations::Block> Problem::Data::blocks(std::size_t segment,
                                                          std::span<const Point> points,
                                                          double level,
                                                          integrate::Device device) const {
  const std::vector<std::size_t>& free = layout.starts[segment].free;
  const std::size_t run = segments[segment].run;
  const std::size_t rig = spec.runs[run].rig;
  std::vector<NormalEquations::Block> result;
  if (is_corrected(segment)) {
    for (const Point& point : points) {
      const Linearisation at = residuals(segment, point, level);
      result.push_back({at.sums(0, at.residuals.size()), at.residuals.squaredNorm()});
      result.back().sums.run = run;
      result.back().sums.rig = rig;
    }
    return result;
  }
  const Inputs seeded = seeded_inputs(segment, points, free);
  const std::vector<double> sums =
      device == integrate::Device::gpu
          ? integrate::cuda::sums(*integrators[segment], seeded.batch(), family.constants(), level)
          : integrators[segment]->sums(seeded.batch(), level);
  const auto n = std::ssize(free);
  for (const double* next = sums.data(); result.size() < points.size();
       next += integrate::sums_size(static_cast<int>(n))) {
    result.push_back({{free, Eigen::MatrixXd::Map(next + 1 + n, n, n),
                       Eigen::VectorXd::Map(next + 1, n), run, rig},
                      *next});
  }
  return result;
}

}  // namespace pendula::problem
