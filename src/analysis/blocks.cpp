#include "analysis/blocks.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/activity.hpp"

namespace pendula::analysis {
namespace {

/// One of the equal shares of each piece. The last also takes a tail at rest.
std::vector<problem::Piece> share_of_each_piece(const problem::Problem& problem,
                                                std::size_t block) {
  std::vector<problem::Piece> shares;
  for (const auto& [run, first, last] : problem.pieces()) {
    const std::size_t size =
        problem.spec().links == 1 ? moving_samples(problem.spec().runs[run].data) : last - first;
    const std::size_t end = block + 1 == blocks ? last : first + size * (block + 1) / blocks;
    shares.push_back({run, first + size * block / blocks, end});
  }
  return shares;
}

/// Keeps the first samples, where the initial state holds.
void drop_unweighted(recording::Series& data) {
  std::vector<double>& value = data.value.front();
  std::vector<double>& weight = data.weight.front();
  std::size_t kept = 0;
  for (std::size_t i = 0; i < weight.size(); ++i) {
    if (i > 1 && weight[i] == 0) continue;
    data.time[kept] = data.time[i];
    value[kept] = value[i];
    weight[kept++] = weight[i];
  }
  for (std::vector<double>* column : {&data.time, &value, &weight}) column->resize(kept);
}

/// A sum of squares in which only the samples of `windows` have weight.
problem::Problem only(const std::vector<problem::Piece>& windows, const problem::Spec& whole,
                      const std::vector<double>& distances) {
  problem::Spec spec = whole;
  spec.objective = problem::Objective::sum_of_squares;
  for (problem::Run& run : spec.runs) {
    run.data.weight.assign(spec.links, std::vector<double>(run.data.time.size(), 0.0));
  }
  for (const auto& [run, first, last] : windows) {
    const double scale =
        whole.objective == spec.objective ? 1 : 1 / std::sqrt(2 * std::max(distances[run], 1e-12));
    const auto& given = whole.runs[run].data.weight;
    for (int link = 0; link < spec.links; ++link) {
      for (std::size_t i = first; i < last; ++i) {
        spec.runs[run].data.weight[link][i] = given.empty() ? scale : scale * given[link][i];
      }
    }
  }
  // Only for speed, and so not where the samples decide the segments or the steps.
  if (spec.links == 1 && integrate::is_refined(spec.solver.solver)) {
    for (problem::Run& run : spec.runs) drop_unweighted(run.data);
  }
  return problem::Problem(std::move(spec));
}

/// Each segment's sums stand apart, so one pass serves all blocks.
std::vector<problem::Normal> by_whole_segments(const search::Fit& fit,
                                               const std::vector<double>& distances) {
  const problem::Problem weighted = only(fit.problem.pieces(), fit.problem.spec(), distances);
  std::vector<problem::Normal> parts(blocks,
                                     weighted.linearise({&fit.point, 1}, fit.steps).front());
  const std::size_t pieces = weighted.pieces().size();
  for (std::size_t block = 0; block < blocks; ++block) {
    for (std::size_t piece = 0; piece < pieces; ++piece) {
      if (piece * blocks / pieces != block) std::ranges::fill(parts[block].blocks[piece].sums, 0.0);
    }
    parts[block] = weighted.update(parts[block], {});
  }
  return parts;
}

}  // namespace

std::vector<problem::Normal> block_normals(const search::Fit& fit,
                                           const std::vector<double>& distances) {
  const problem::Spec& spec = fit.problem.spec();
  if (spec.links > 1 && fit.problem.pieces().size() >= blocks)
    return by_whole_segments(fit, distances);
  std::vector<problem::Normal> parts;
  for (std::size_t block = 0; block < blocks; ++block) {
    const problem::Problem part = only(share_of_each_piece(fit.problem, block), spec, distances);
    parts.push_back(part.linearise({&fit.point, 1}, fit.steps).front());
  }
  return parts;
}

problem::Normal sum_without(const std::vector<problem::Normal>& parts, std::size_t left_out) {
  const std::size_t first = left_out == 0 ? 1 : 0;
  problem::Normal sum = parts[first];
  for (std::size_t i = first + 1; i < parts.size(); ++i) {
    if (i == left_out) continue;
    sum.evaluation.objective += parts[i].evaluation.objective;
    sum.hessian += parts[i].hessian;
    sum.gradient += parts[i].gradient;
    for (std::size_t piece = 0; piece < sum.blocks.size(); ++piece) {
      sum.blocks[piece].hessian += parts[i].blocks[piece].hessian;
      sum.blocks[piece].cross += parts[i].blocks[piece].cross;
      sum.blocks[piece].gradient += parts[i].blocks[piece].gradient;
    }
  }
  return sum;
}

}  // namespace pendula::analysis
