#include "problem/problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "api/call.hpp"
#include "driver/inputs.hpp"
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

  /// The points where a parameter is least or greatest.
  std::vector<problem::Point> extremes(const Rows& rows) const {
    constexpr Eigen::Index most_probed = 16;  // later parameters are initial states of more runs
    std::set<Eigen::Index> found;
    for (Eigen::Index k = 0, row = 0; k < std::min(rows.cols(), most_probed); ++k) {
      rows.col(k).minCoeff<Eigen::PropagateNumbers>(&row);
      found.insert(row);
      rows.col(k).maxCoeff<Eigen::PropagateNumbers>(&row);
      found.insert(row);
    }
    std::vector<problem::Point> probes;
    for (const Eigen::Index row : found) place(rows, row, probes.emplace_back(start));
    return probes;
  }

  /// The probes with each run's largest initial angle and rate, which no row need have together.
  std::vector<problem::Point> corners(const Rows& rows, std::vector<problem::Point> probes) const {
    for (Eigen::Index k = 0; k < rows.cols(); ++k) {
      const std::string& name = problem.parameters()[free[k]].name;
      if (name != "phi0" && name != "rate0") continue;
      const double largest = rows.col(k).cwiseAbs().maxCoeff<Eigen::PropagateNumbers>();
      for (problem::Point& probe : probes) probe[free[k]] = largest;
    }
    return probes;
  }

  api::Part objectives(const Rows& rows) const {
    search::Nodes nodes{0, static_cast<std::size_t>(rows.rows()), start};
    nodes.place = [&](std::size_t first, std::span<problem::Point> points) {
      for (std::size_t i = 0; i < points.size(); ++i) place(rows, first + i, points[i]);
    };
    const bool on_gpu = device == integrate::Device::gpu;
    if (on_gpu) {
      nodes.formulas.assign(start.begin(), start.end());
      const Eigen::MatrixXd columns = rows;
      for (Eigen::Index k = 0; k < rows.cols(); ++k) {
        nodes.formulas[free[k]] =
            integrate::cuda::Formula::axis({columns.col(k).data(), nodes.count}, 1, 0, nodes.count);
      }
    }
    const integrate::Use use = on_gpu ? integrate::Use::derivatives : integrate::Use::values;
    const std::vector<problem::Point> probes = extremes(rows);
    const bool screens =
        probes.size() < nodes.count && search::may_magnify_errors(problem, corners(rows, probes));
    search::TileValues values =
        search::evaluate(problem, nodes, problem.calibrate(probes, 0, use), use,
                         screens ? search::Suspects::all : search::Suspects::none, 1);
    return {std::move(values.arrays), values.error};
  }

  /// The residuals, or else their Jacobian.
  api::Part linearise(const Rows& row, bool jacobian) const {
    problem::Point point = start;
    place(row, 0, point);
    const problem::Steps steps = problem.calibrate({&point, 1});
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
