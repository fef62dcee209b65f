#include "analysis/uncertainty/sensor_errors.hpp"

#include <cmath>

#include "analysis/diagnostics/pattern.hpp"
#include "problem/elimination.hpp"
#include "signal/derivatives.hpp"

namespace pendula::analysis {
namespace {

using problem::Quadratic;

/// The rms of each error over that of the motion: a delay of a few milliseconds, or a camera that
/// is 15° askew. It is the sigma of a normal prior, since a small swing cannot tell the errors from
/// the parameters.
constexpr double usual_size = 0.02;

constexpr Eigen::Index errors_of_output = 8;
constexpr Eigen::Index gain_column = 1;
constexpr Eigen::Index distortion_columns = 4;  ///< the last ones

/// A column for each error, with what one sigma of it adds to an output's weighted residuals.
Eigen::MatrixXd error_columns(const problem::Problem& problem, std::size_t run, std::size_t output,
                              const std::vector<double>& fitted) {
  const recording::Series& data = problem.spec().runs[run].data;
  Eigen::MatrixXd columns = Eigen::MatrixXd::Zero(std::ssize(fitted), errors_of_output);
  for (const auto& [owner, first, last] : problem.segments()) {
    if (owner != run) continue;
    const signal::IndexRange rows{first, last};
    const signal::Derivatives path =
        signal::central_differences(rows.of(data.time), rows.of(fitted));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double y = path.value[i];
      columns.row(static_cast<Eigen::Index>(first + i)) << 1, y, path.rate[i], path.acceleration[i],
          std::sin(y), std::cos(y), std::sin(2 * y), std::cos(2 * y);
    }
  }
  // Only the first moves the zero, so that a fitted offset keeps its meaning.
  for (auto column : columns.rightCols(errors_of_output - 1).colwise())
    column.array() -= column.mean();
  const double motion = columns.col(gain_column).norm();
  for (auto column : columns.colwise()) column = usual_size * motion * column.normalized();
  // Little but noise tells a drive's gain from the sensors', so the first output sets the scale.
  if (output == 0 && !data.input.empty()) {
    const Eigen::VectorXd along = columns.col(gain_column).normalized();
    for (auto column : columns.rightCols(distortion_columns).colwise())
      column -= along.dot(column) * along;
    columns.col(gain_column).setZero();
  }
  return problem::weights_of(data, output).matrix().asDiagonal() * columns;
}

}  // namespace

SensorErrors sensor_errors_of(const search::Fit& fit, std::size_t run,
                              std::span<const problem::Linearisation> segments, double variance) {
  const problem::Motion motion = fit.problem.motion(fit.point, fit.steps, run);
  const auto columns = tabulated(motion.fitted.size(), [&](std::size_t output) {
    return error_columns(fit.problem, run, output, motion.fitted[output]);
  });
  const Eigen::Index outputs = std::ssize(columns), errors = outputs * errors_of_output;
  std::vector<problem::Parameter> parameters = fit.problem.parameters();
  parameters.resize(fit.point.size() + errors, {.run = run});

  std::vector<Quadratic> parts;
  Eigen::Index first = 0;  // sample
  for (problem::Linearisation segment : segments) {
    const Eigen::Index rows = segment.residuals.size(), own = segment.jacobian.cols();
    segment.jacobian.conservativeResizeLike(Eigen::MatrixXd::Zero(rows, own + errors));
    for (Eigen::Index row = 0; row < rows; ++row) {
      const Eigen::Index output = row % outputs;
      segment.jacobian.row(row).segment(own + output * errors_of_output, errors_of_output) =
          columns[output].row(first + row / outputs);
    }
    first += rows / outputs;
    for (std::size_t i = fit.point.size(); i < parameters.size(); ++i) segment.indices.push_back(i);
    parts.push_back(segment.sums(0, rows));
  }

  problem::Elimination elimination(parameters);
  Quadratic all;
  for (const Quadratic& part : elimination.eliminate(parts, problem::Scope::segment)) all.add(part);
  all.hessian.diagonal().tail(errors).array() += variance;
  const Eigen::Index plain = all.gradient.size() - errors;
  const Quadratic without{{}, all.hessian.topLeftCorner(plain, plain), all.gradient.head(plain)};
  const double fall = (all.explained() - without.explained()) / variance;
  return {elimination.eliminate({all}, problem::Scope::run).front(),
          chi_square_surprise(fall, static_cast<double>(errors))};
}

}  // namespace pendula::analysis
