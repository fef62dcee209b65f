// The objective at a tile's nodes, on either device, at steps that serve all of them.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "integrate/cuda/formula.hpp"
#include "search/sweep/sweep.hpp"

namespace pendula::search {

struct Nodes {
  std::size_t first = 0;
  std::size_t count = 0;
  problem::Point held;  ///< has the values that all of them share

  /// Moves copies of `held` to the nodes from this one on.
  std::function<void(std::size_t, std::span<problem::Point>)> place;

  /// The same points for a GPU, which then computes them.
  std::vector<integrate::cuda::Formula> formulas;

  problem::Point at(std::size_t node) const;
};

/// One of the `count` nodes from `first`. Successive turns spread evenly over them.
std::size_t inner_node(std::size_t first, std::size_t count, std::size_t turn);

/// The nodes that are computed again with longer steps, to find those that magnify errors.
enum class Suspects {
  none,
  rough,  ///< of a grid: those off the smooth curve through their neighbours
  all     ///< of scattered points, which have no such curve
};

/// Whether errors may be far larger inside a box than at its `corners`. Those of a free swing below
/// the top are not.
bool may_magnify_errors(const problem::Problem& problem, std::span<const problem::Point> corners);

/// The first `arrays` of Problem::tabulate(), at `steps` or at finer ones that a suspect needs.
/// Throws if a GPU's objectives are not those of the SIMD lanes.
TileValues evaluate(const problem::Problem& problem, const Nodes& nodes, problem::Steps steps,
                    integrate::Use use, Suspects suspects, std::size_t arrays);

}  // namespace pendula::search
