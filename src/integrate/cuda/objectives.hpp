// The GPU back end, as the other modules see it: the objective over a grid's nodes, and the sums
// of a search. A trajectory that is too stiff for the card fails there.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "integrate/cuda/formula.hpp"
#include "integrate/integrator.hpp"

namespace pendula::integrate::cuda {

/// A window of a run, which is integrated from an initial state of its own.
struct Segment {
  std::shared_ptr<const Integrator> integrator;
  double level = 0;
  std::size_t run = 0;
  std::vector<Formula> inputs;
};

/// Takes this rank's card, which then gets ready in the background. Throws InputError if there is
/// none. Calling it first is optional, and finds that out before any work is done.
void open_card();

/// Fills `out` with the objective of each of the nodes and then, as far as it has room, with each
/// run's distances and each segment's sums of squares. The segments are in the order of their runs.
/// A failed trajectory gives NaN. Calls from several threads overlap on the card.
void objectives(std::span<const Segment> segments, std::size_t nodes, bool sum_of_squares,
                std::span<double> out);

/// What integrator.sums() gives, to which it leaves the trajectories that fail on the card. Each
/// has so many inputs.
std::vector<double> sums(const Integrator& integrator, const Batch& batch, std::size_t inputs,
                         double level);

}  // namespace pendula::integrate::cuda
