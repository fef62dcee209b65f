#include "search/levenberg_marquardt.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "search/proposal.hpp"

namespace pendula::search {
namespace {

using problem::Normal;
using problem::Parameter;
using problem::Point;

/// One start's progress.
class Walker {
 public:
  Walker(const Point& start, Normal normal)
      : descent_{start, start, normal.evaluation.objective}, normal_(std::move(normal)) {
    if (std::isfinite(descent_.objective)) descent_.status = Status::iteration_limit;
  }

  const Descent& descent() const { return descent_; }
  const Normal& normal() const { return normal_; }

  /// The next point to try; null once the search has ended.
  Proposal* next(const std::vector<Parameter>& parameters, double tolerance) {
    while (descent_.status == Status::iteration_limit) {
      proposal_ = propose(parameters, descent_.last, normal_, damping_);
      const double least = tolerance * descent_.objective;
      if (proposal_.promise > least) return &proposal_;
      // A bound on a piece's own parameter can spoil a step, which a shorter one mends.
      if (proposal_.promise >= -least || damping_ > 1e12) descent_.status = Status::converged;
      shorten();
    }
    return nullptr;
  }

  /// Ends a search that could not come near `best` even by ten more steps like its next.
  void abandon_if_hopeless(double best) {
    if (descent_.status != Status::iteration_limit || descent_.iterations < 5) return;
    if (descent_.objective - 10 * proposal_.promise > 2 * best) descent_.status = Status::abandoned;
  }

  void learn(Normal trial) {
    ++descent_.iterations;
    const double gain = (descent_.objective - trial.evaluation.objective) / proposal_.promise;
    if (!(gain > 0)) return shorten();
    descent_.last = std::move(proposal_.point);
    descent_.objective = trial.evaluation.objective;
    normal_ = std::move(trial);
    damping_ = std::max(least_damping, damping_ * (gain > 0.75 ? 0.1 : gain > 0.25 ? 0.5 : 2));
    caution_ = 10;
  }

 private:
  static constexpr double least_damping = 1e-12;

  void shorten() {
    damping_ *= caution_;
    caution_ *= 3;
  }

  Descent descent_;
  Normal normal_;
  Proposal proposal_;
  double damping_ = 1e-6;  // small, since the troughs are very narrow
  double caution_ = 10;
};

/// Minimises one piece's sum of squares over its own parameters.
Walker settle_piece(const problem::Problem& problem, const problem::Steps& steps,
                    const Point& point, std::size_t piece) {
  constexpr int most_iterations = 40;
  Walker walker(point, problem.linearise_piece(point, steps, piece));
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    const Proposal* trial = walker.next(problem.parameters(), 1e-4);
    if (trial == nullptr) break;
    walker.learn(problem.linearise_piece(trial->point, steps, piece));
  }
  return walker;
}

/// Among hundreds of segments a few are always far from linear, where the motion is most chaotic or
/// a joint sticks, and they would hold every step short. So before a trial is judged, those with
/// most to gain from their own states are settled on their own, at a small share of the cost.
void settle_segments(const problem::Problem& problem, const problem::Steps& steps, Proposal& trial,
                     Normal& normal) {
  if (problem.pieces().size() == problem.spec().runs.size()) return;
  if (!std::isfinite(normal.evaluation.objective)) return;
  std::vector<std::pair<double, std::size_t>> gains;
  for (std::size_t piece = 0; piece < normal.blocks.size(); ++piece) {
    const Normal::Block& block = normal.blocks[piece];
    if (block.indices.empty()) continue;
    const Eigen::VectorXd step = problem::solve_semidefinite(block.hessian, block.gradient);
    const double gain = block.gradient.dot(step) / 2;
    if (gain > 0.02 * trial.promise) gains.emplace_back(gain, piece);
  }
  std::ranges::sort(gains, std::greater());
  gains.resize(std::min(gains.size(), 1 + normal.blocks.size() / 16));

  std::map<std::size_t, Normal> settled;
  for (const auto& [gain, piece] : gains) {
    const Walker walker = settle_piece(problem, steps, trial.point, piece);
    trial.point = walker.descent().last;
    settled[piece] = walker.normal();
  }
  normal = problem.update(normal, settled);
  // What gradient is left lies across a kink, and promises what no step can give.
  for (const auto& [gain, piece] : gains) normal.blocks[piece].gradient.setZero();
}

}  // namespace

std::string_view name(Status status) {
  constexpr std::array names{"converged", "iteration_limit", "failed", "abandoned"};
  return names.at(static_cast<std::size_t>(status));
}

std::vector<Descent> descend(const problem::Problem& problem, std::span<const Point> starts,
                             const problem::Steps& steps, const DescentOptions& options) {
  std::vector<Walker> walkers;
  std::vector<Normal> normals = problem.linearise(starts, steps);
  for (std::size_t i = 0; i < starts.size(); ++i) {
    walkers.emplace_back(starts[i], std::move(normals[i]));
  }
  for (int iteration = 0;; ++iteration) {
    std::vector<std::pair<Walker*, Proposal*>> active;
    std::vector<Point> trials;
    double best = std::numeric_limits<double>::infinity();
    for (const Walker& walker : walkers) best = std::fmin(best, walker.descent().objective);
    for (Walker& walker : walkers) {
      if (options.abandon) walker.abandon_if_hopeless(best);
      if (Proposal* trial = walker.next(problem.parameters(), options.tolerance)) {
        active.emplace_back(&walker, trial);
        trials.push_back(trial->point);
      }
    }
    if (active.empty() || iteration == options.iterations) break;
    normals = problem.linearise(trials, steps);
    for (std::size_t i = 0; i < active.size(); ++i) {
      settle_segments(problem, steps, *active[i].second, normals[i]);
      active[i].first->learn(std::move(normals[i]));
    }
  }
  std::vector<Descent> descents;
  descents.reserve(walkers.size());
  for (const Walker& walker : walkers) descents.push_back(walker.descent());
  return descents;
}

}  // namespace pendula::search
