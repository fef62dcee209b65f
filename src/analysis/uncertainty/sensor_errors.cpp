#include "analysis/uncertainty/sensor_errors.hpp"

#include <cmath>

#include "analysis/diagnostics/pattern.hpp"
#include "problem/elimination.hpp"

namespace pendula::analysis {
namespace {

/// Each error has a normal prior of this sigma, since a small swing cannot tell it from the ratios.
constexpr double usual_delay = 0.005;      // s: sensors read in turn, or a rolling shutter
constexpr double usual_smoothing = 3e-4;   // s², times the acceleration: five frames at 60 Hz
constexpr double usual_distortion = 0.02;  // rad: a wrong pivot, or a camera that is 15° askew

constexpr Eigen::Index distortions = 5;  // of each link, after the delay and the smoothing
constexpr Eigen::Index errors = 2 + 2 * distortions;

/// What one sigma of each error adds to a segment's readings, whose rows alternate between links.
Eigen::MatrixXd error_columns(const problem::Linearisation& segment,
                              const model::Mechanics& mechanics) {
  const std::vector<double>&angle = segment.angle, &rate = segment.rate;
  Eigen::MatrixXd columns = Eigen::MatrixXd::Zero(segment.residuals.size(), errors);
  for (Eigen::Index row = 0; row < columns.rows(); row += 2) {
    const model::PerLink acceleration =
        mechanics.accelerate({angle[row], angle[row + 1]}, {rate[row], rate[row + 1]});
    columns(row + 1, 0) = usual_delay * rate[row + 1];
    for (const int link : {0, 1}) {
      const double phi = angle[row + link];
      columns(row + link, 1) = usual_smoothing * acceleration[link];
      columns.row(row + link).segment<distortions>(2 + link * distortions) =
          usual_distortion * Eigen::Matrix<double, 1, distortions>(phi, std::sin(phi),
                                                                   std::cos(phi), std::sin(2 * phi),
                                                                   std::cos(2 * phi));
    }
  }
  return columns;
}

}  // namespace

SensorErrors sensor_errors_of(const problem::Problem& problem, const problem::Point& point,
                              std::size_t run, std::span<const problem::Linearisation> segments,
                              double variance) {
  const recording::Series& data = problem.spec().runs[run].data;
  const model::Mechanics mechanics = problem.mechanics(point, problem.spec().runs[run].rig);
  std::vector<problem::Parameter> parameters = problem.parameters();
  parameters.resize(point.size() + errors, {.run = run});
  std::vector<problem::Quadratic> parts;
  std::size_t row = 0;  // of the run
  for (problem::Linearisation segment : segments) {
    Eigen::MatrixXd columns = error_columns(segment, mechanics);
    for (Eigen::Index i = 0; i < columns.rows() && !data.weight.empty(); ++i, ++row)
      columns.row(i) *= data.weight[row % 2][row / 2];
    segment.jacobian.conservativeResize(Eigen::NoChange, segment.jacobian.cols() + errors);
    segment.jacobian.rightCols(errors) = columns;
    for (std::size_t i = point.size(); i < parameters.size(); ++i) segment.indices.push_back(i);
    parts.push_back(segment.sums(0, columns.rows()));
  }
  problem::Elimination elimination(parameters);
  problem::Quadratic all;
  for (const problem::Quadratic& part : elimination.eliminate(parts, problem::Scope::segment))
    all.add(part);
  all.hessian.diagonal().tail(errors).array() += variance;
  const auto plain = std::ssize(all.indices) - errors;
  const double gain =
      all.explained() -
      problem::Quadratic{{}, all.hessian.topLeftCorner(plain, plain), all.gradient.head(plain)}
          .explained();
  return {elimination.eliminate({all}, problem::Scope::run).front(),
          chi_square_surprise(gain / variance, errors)};
}

}  // namespace pendula::analysis
