// Finds the steps that meet a tolerance on the angle, and checks them against CVODE.
#pragma once

#include <optional>

#include "integrate/integrator.hpp"

namespace pendula::integrate {

struct Calibration {
  double level = 0;
  double error = 0;  ///< the largest estimated error in the angle, in rad; 0 for textbook solvers
};

/// The coarsest level at which every trajectory of the batch differs from a much finer integration
/// by at most its share of the tolerance. A swing that lingers at the top magnifies errors without
/// limit, so the search gives up at eight times the usual work, and reports the error that is left.
/// A level that is already `in_use` is tried on the nodes that magnify errors most, with a wider
/// margin, and no coarser one is given. A tolerance above the solver's own serves only a rough
/// search, so its level may pass by chance.
Calibration calibrate(const Integrator& integrator, const Batch& batch, double tolerance,
                      Use use = Use::derivatives, std::optional<double> in_use = {});

/// The batch's largest difference in the angle from CVODE, which is run far more tightly than
/// `tolerance`. Trajectories that fail on both solvers do not count.
double difference_from_cvode(const Integrator& integrator, const Batch& batch, double level,
                             double tolerance);

}  // namespace pendula::integrate
