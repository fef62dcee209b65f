// Weights that a fit takes from its own residuals.
#pragma once

#include "problem/problem.hpp"

namespace pendula::problem {

/// The problem's Spec with the weights under which least squares minimises its robust loss near
/// `point`. The loss sets in at a multiple of each run's own robust standard deviation.
Spec reweighted(const Problem& problem, const Point& point, const Steps& steps);

/// A weight for each output or link, in inverse proportion to the rms of its residuals. Their
/// product is 1, so that objectives under different weights compare as likelihoods do. There are
/// none if the outputs err alike, or if the largest errors are the model's and not noise, since no
/// weights are then known to be better.
std::vector<double> output_weights(const Problem& problem, const Point& point, const Steps& steps);

/// The Spec with each output's weights multiplied by one of these.
Spec with_output_weights(Spec spec, const std::vector<double>& weights);

}  // namespace pendula::problem
