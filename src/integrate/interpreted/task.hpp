// What the lanes, a GPU and CVODE are asked to do with a System.
#pragma once

#include <array>

#include "integrate/inputs.hpp"
#include "model/system.hpp"

namespace pendula::integrate {

/// An input from the time `begin` until the next piece, as a cubic in the time since. An input's
/// first piece and its last are constant, and have no end.
struct Piece {
  double begin;
  std::array<double, 4> cubic;
};

struct Reading {
  double value, weight;
};

enum class Ending { done, failed, stiff };

/// A solution is one trajectory of the batch, with its derivatives along one of the directions.
/// Those of one trajectory follow one another. The last has no direction and gives the values, so
/// they do not depend on the steps that derivatives need. It is plain data, so that a GPU can take
/// it too.
struct SystemTask {
  const model::System* system;
  const Piece* pieces;
  const std::size_t* first_pieces;  ///< of each input, and then their number
  double origin;                    ///< the inputs' time at the start
  /// [time][output]. With them, `out` takes the sum of the squared residuals or, with directions,
  /// each residual followed by its derivatives. Without, it takes what the system records.
  const Reading* readings;
  Batch batch;
  const double* times;
  std::size_t count;  ///< of the times
  double tolerance;   ///< of a step, as a share of each state's size plus `floor`
  double floor;       ///< 1, unless the states are far smaller
  double longest_step;
  double steps_per_second;  ///< beyond which a solution is given up
  double* out;

  bool sums() const { return readings != nullptr && batch.directions == 0; }
  std::size_t per_trajectory() const { return batch.directions + 1; }
  bool gives_values(std::size_t solution) const { return (solution + 1) % per_trajectory() == 0; }
  std::size_t solutions() const { return batch.count * per_trajectory(); }

  /// Just past the last time, since a step serves the times before its end.
  double end() const { return times[count - 1] * (1 + 1e-14) + 1e-12; }

  /// A switch changes when its margin has fallen this far below zero, or below where it began. A
  /// margin at rest on zero therefore changes nothing.
  double margin_slack() const { return 1e-11 * floor; }

  bool is_too_slow(double steps, double time) const {
    constexpr double spare_steps = 2000;  // for a violent start
    return steps > spare_steps + steps_per_second * time;
  }
};

/// One solution by CVODE: by Adams' method, or if it is `stiff` by BDF.
Ending solve_by_cvode(const SystemTask& task, std::size_t solution, bool stiff);

}  // namespace pendula::integrate
