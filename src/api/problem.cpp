#include "problem/problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "api/call.hpp"
#include "driver/inputs.hpp"
#include "integrate/cuda/formula.hpp"
#include "problem/normal.hpp"
#include "search/starts.hpp"
#include "search/sweep/tiling.hpp"
#include "support/refusal.hpp"

namespace pendula {
namespace {

problem::Problem only_problem(const api::Call& call) {
  const driver::Inputs inputs = driver::read_inputs(call.study, driver::Reading::strict);
  for (const problem::Warning& warning : store::all_warnings(inputs.result)) call.warn(warning);
  return driver::naming(call.study, [&] {
    std::vector<problem::Spec> specs = problem::split(inputs.spec);
    if (specs.size() > 1 || call.request.each) {
      refuse(
          "a Problem has one set of coefficients: make one for each rig or run, or let them share "
          "theirs");
    }
    if (specs[0].loss != problem::Loss::squared) {
      refuse("a Problem has plain residuals: leave a robust loss to your own optimiser");
    }
    return problem::Problem(std::move(specs[0]));
  });
}

std::string unique_label(const problem::Problem& problem, const problem::Parameter& parameter) {
  if (!parameter.run) return problem.label(parameter.name, parameter.rig);
  std::string label = parameter.name;
  const std::vector<problem::Run>& runs = problem.spec().runs;
  if (runs.size() > 1) label += fmt::format("[{}]", runs[*parameter.run].name);
  if (parameter.segment && problem.segments().size() > runs.size()) {
    label += fmt::format("[{}]", *parameter.segment);
  }
  return label;
}

}  // namespace

struct Problem::Engine {
  using Rows =
      Eigen::Map<const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;

  explicit Engine(api::Call its_call) : call(std::move(its_call)) {
    free = indices_where(problem.parameters(), [](const auto& one) { return !one.fixed; });
    if (free.empty()) refuse("every parameter is fixed, so there is nothing to vary");
  }

  Rows rows_of(const std::vector<double>& points, bool just_one) const {
    if (just_one ? points.size() != free.size() : points.size() % free.size() != 0) {
      refuse("a point has {} values, and there are {}", free.size(), points.size());
    }
    return {points.data(), std::ssize(points) / std::ssize(free), std::ssize(free)};
  }

  void place(const Rows& rows, Eigen::Index row, problem::Point& point) const {
    for (Eigen::Index k = 0; k < rows.cols(); ++k) point[free[k]] = rows(row, k);
  }

  /// Steps that meet the tolerance at the points where a parameter is least or greatest.
  problem::Steps steps_for(const Rows& rows, integrate::Use use) const {
    constexpr Eigen::Index most_probed = 16;  // later parameters are initial states of more runs
    std::set<Eigen::Index> extremes;
    for (Eigen::Index k = 0, row = 0; k < std::min(rows.cols(), most_probed); ++k) {
      rows.col(k).minCoeff<Eigen::PropagateNumbers>(&row);
      extremes.insert(row);
      rows.col(k).maxCoeff<Eigen::PropagateNumbers>(&row);
      extremes.insert(row);
    }
    std::vector<problem::Point> probes;
    for (const Eigen::Index row : extremes) place(rows, row, probes.emplace_back(start));
    return problem.calibrate(probes, 0, use);
  }

  api::Part objectives(const Rows& rows) const {
    const bool on_gpu = device == integrate::Device::gpu;
    const problem::Steps steps =
        steps_for(rows, on_gpu ? integrate::Use::derivatives : integrate::Use::values);
    std::vector<double> found(rows.rows());
    if (on_gpu) {
      std::vector<integrate::cuda::Formula> point(start.begin(), start.end());
      const Eigen::MatrixXd columns = rows;
      for (Eigen::Index k = 0; k < rows.cols(); ++k) {
        point[free[k]] = integrate::cuda::Formula::axis({columns.col(k).data(), found.size()}, 1, 0,
                                                        found.size());
      }
      problem.tabulate_on_gpu(point, found.size(), steps, found);
    } else {
      constexpr std::size_t chunk = 192;  // a whole number of packs in any instruction set
      std::vector<problem::Point> points;
      for (std::size_t first = 0; first < found.size(); first += chunk) {
        points.resize(std::min(chunk, found.size() - first), start);
        for (std::size_t i = 0; i < points.size(); ++i) place(rows, first + i, points[i]);
        std::copy_n(problem.tabulate(points, steps).begin(), points.size(), &found[first]);
      }
    }
    return {found, steps.error};
  }

  /// The residuals, or else their Jacobian.
  api::Part linearise(const Rows& row, bool jacobian) const {
    problem::Point point = start;
    place(row, 0, point);
    const problem::Steps steps = steps_for(row, integrate::Use::derivatives);
    std::vector<double> all;
    for (std::size_t segment = 0; segment < problem.segments().size(); ++segment) {
      const problem::Linearisation part = problem.residuals(point, steps, segment);
      if (!jacobian) {
        all.insert(all.end(), part.residuals.begin(), part.residuals.end());
        continue;
      }
      // Transposed, so that its storage runs residual by residual.
      Eigen::MatrixXd wide = Eigen::MatrixXd::Zero(row.cols(), part.residuals.size());
      for (Eigen::Index k = 0; k < part.jacobian.cols(); ++k) {
        wide.row(std::ranges::find(free, part.indices[k]) - free.begin()) = part.jacobian.col(k);
      }
      all.insert(all.end(), wide.data(), wide.data() + wide.size());
    }
    return {all, steps.error};
  }

  api::Call call;
  problem::Problem problem = only_problem(call);
  integrate::Device device = call.request.prepare_device(call.study);
  problem::Point start = search::with_given_values(problem, search::estimate_start(problem));
  std::vector<std::size_t> free;  ///< the indices of the free parameters, rising
};

Problem::Problem(const Study& study, const Settings& settings)
    : engine_(std::make_shared<Engine>(api::Call(study, settings))) {
  for (const std::size_t index : engine_->free) {
    const problem::Parameter& parameter = engine_->problem.parameters()[index];
    names_.push_back(unique_label(engine_->problem, parameter));
    start_.push_back(engine_->start[index]);
    lower_.push_back(parameter.lower);
    upper_.push_back(parameter.upper);
  }
}

std::vector<double> Problem::objective(const std::vector<double>& points) const {
  const Engine::Rows rows = engine_->rows_of(points, false);
  if (points.empty()) return {};
  // The points are cut into tiles as so many nodes of a sweep would be.
  const search::Surface surface{.problem = engine_->problem, .device = engine_->device};
  const search::Grid line{{{"", std::vector<double>(rows.rows())}}};
  const search::Tiling tiling(surface, line);
  const auto tile = [&](std::size_t task) {
    return engine_->objectives(
        Engine::Rows(&points[tiling.first(task) * names_.size()], tiling.count(task), rows.cols()));
  };
  return engine_->call.join({"objective", tiling.tiles(), tile});
}

std::vector<double> Problem::residuals(const std::vector<double>& point) const {
  const Engine::Rows row = engine_->rows_of(point, true);
  return engine_->call.join({"residuals", 1, [&](auto) { return engine_->linearise(row, false); }});
}

std::vector<double> Problem::jacobian(const std::vector<double>& point) const {
  const Engine::Rows row = engine_->rows_of(point, true);
  return engine_->call.join({"jacobian", 1, [&](auto) { return engine_->linearise(row, true); }});
}

}  // namespace pendula
