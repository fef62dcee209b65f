// The objective over a grid.
#pragma once

#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include "search/fit.hpp"
#include "search/sweep/refinement.hpp"

namespace pendula::search {

/// What a map does with the free parameters that are no axes. Holding them gives a slice, and
/// fitting them at each node gives the profile.
enum class Others { held, fit };

/// One problem over the grid.
struct Surface {
  problem::Problem problem;  ///< the axes are fixed parameters of it
  problem::Point held;       ///< the best fit, or the study's values; a profile starts from it
  std::vector<Fit> fit;      ///< the best fit, if anything had to be held at it
  integrate::Device device = integrate::Device::cpu;
  Others others = Others::held;
  std::vector<std::size_t> listed;  ///< the nodes of an adaptive map, rising; empty for all
  std::size_t tile_size = 0;  ///< that of the saved tiles that it completes; 0 leaves it to Tiling

  /// The parameters that are fitted at each node; none for a slice.
  std::vector<std::size_t> refitted() const;

  /// The point at these values of the grid's axes, which need not be a node.
  problem::Point at(const Grid& grid, std::span<const double> coordinates) const;
};

/// Holds each parameter that is not an axis at the best fit, unless it has a value and no bounds.
/// For a profile, every value that is not fixed is a start. Throws InputError for an axis that is
/// not a parameter.
std::vector<Surface> prepare_surfaces(const std::vector<problem::Spec>& specs, const Grid& grid,
                                      const FitOptions& options, tasks::Runner& runner,
                                      Others others = Others::held);

/// The surface of `spec` that holds all but the axes at `fit`. The Spec takes on the fit's weights,
/// and whatever the fit has made of the model.
Surface surface_at(problem::Spec spec, const Grid& grid, Fit fit);

/// Consecutive nodes of one surface. A failed trajectory gives NaN.
struct Tile {
  std::size_t surface = 0;
  std::size_t first = 0;  ///< the first node
  double error = 0;       ///< the largest error in the angle at the tile's probes, in rad
  std::span<const double> objective;
  std::vector<std::span<const double>> distances;  ///< for each run; empty unless asked for
  support::Checksums written;  ///< if its task wrote the values to a file; the spans are then empty
  std::vector<std::span<const double>> refitted;  ///< for each of Surface::refitted()

  /// The objective, then the distances, and then the refitted parameters.
  std::span<const double> array(std::size_t index) const {
    if (index > distances.size()) return refitted.at(index - 1 - distances.size());
    return index == 0 ? objective : distances[index - 1];
  }
};

/// Lets the rank that computes a tile write it, so that the first rank hears only its summary.
struct TileFile {
  /// Returns nothing on a rank that may not write.
  std::function<support::Checksums(const Tile&)> write;
  std::function<support::Checksums(std::size_t surface, std::size_t first, std::size_t count)>
      read_back;
};

/// The objective or, where that is a sum of squares, its root.
inline double as_distance(const problem::Spec& spec, double objective) {
  return spec.objective == problem::Objective::sum_of_squares ? std::sqrt(objective) : objective;
}

/// The numbers that a sweep yields for a node: its objective and, if asked, each run's distance.
std::size_t result_arrays(const problem::Spec& spec, bool per_run);

/// Those of them that a task sends and saves. A lone run's distance is left out where it is the
/// objective.
std::size_t payload_arrays(const problem::Spec& spec, bool per_run);

struct TileSummary {
  std::size_t best_node = 0;
  double best_objective = NAN;
  std::size_t failed = 0;
};

/// What a task sends and saves of a tile: its values or, once they are written, their summary.
struct TileValues {
  double error = 0;
  std::vector<double> arrays;  ///< its payload_arrays() and refitted parameters, in turn
  support::Checksums written;
  TileSummary summary;
  std::vector<double> levels;  ///< of each segment's final steps; neither sent nor saved

  void serialize(auto& archive) {
    archive(written, error, arrays, summary.best_node, summary.best_objective, summary.failed);
  }
};

struct SweepSummary {
  std::size_t best_node = 0;
  double best_objective = 0;  ///< NaN if every node failed
  std::size_t failed = 0;     ///< nodes without a value
  std::size_t inexact = 0;    ///< nodes in tiles that could not meet the tolerance
  double solver_error = 0;  ///< the largest difference from CVODE, at the probes and the best node
  std::vector<problem::Warning> warnings;
  std::size_t evaluated = 0;  ///< the nodes that were computed
};

/// Streams the tiles to `sink`, in any order. The sink is called, and the summaries are filled, on
/// the `receivers` alone.
std::vector<SweepSummary> sweep(const std::vector<Surface>& surfaces, const Grid& grid,
                                bool per_run, tasks::Runner& runner,
                                const std::function<void(const Tile&)>& sink,
                                const TileFile& file = {},
                                tasks::Receivers receivers = tasks::Receivers::first_rank);

/// With more, a first lattice that is fine enough to meet the valleys is too large.
inline constexpr std::size_t most_adaptive_axes = 4;

struct AdaptiveMap {
  SparseMap nodes;  ///< a row has the payload_arrays(), and then the refitted parameters
  SweepSummary summary;
};

/// Computes the grid coarsely, and at its own resolution only near its valleys. Each round of
/// refinement is a wide stage of tiles, and every rank gets the whole map. Without `per_run`, only
/// the objective's floor is followed. Throws InputError for too many nodes.
AdaptiveMap sweep_adaptively(const Surface& surface, const Grid& grid, bool per_run,
                             tasks::Runner& runner);

}  // namespace pendula::search
