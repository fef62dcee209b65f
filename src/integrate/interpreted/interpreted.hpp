// The back end for any family that writes its equations into a graph.
#pragma once

#include "integrate/integrator.hpp"
#include "integrate/interpreted/task.hpp"

namespace pendula::integrate {

std::vector<Piece> interpolate(const model::Input& input, const std::vector<double>& time,
                               std::vector<double> value);

/// Throws InputError for a textbook solver.
std::vector<std::unique_ptr<Integrator>> prepare_interpreted(
    const model::Family& family, const std::vector<const model::TermInfo*>& damping,
    const Equations& equations, std::span<const Window> windows, const Options& options);

}  // namespace pendula::integrate
