// Problems made from other problems.
#pragma once

#include <functional>

#include "problem/problem.hpp"
#include "problem/segments.hpp"

namespace pendula::problem {

/// The Spec with every run cut to its first `seconds`.
Spec shortened(Spec spec, double seconds);

/// The Spec with every run cut to so many samples, such as its moving_samples().
Spec cut_to(Spec spec, const std::function<std::size_t(const recording::Series&)>& samples);

/// The Spec with every `stride`th sample of each run, from its first.
Spec thinned(Spec spec, std::size_t stride);

/// Removes what the Spec and its rigs say under this name.
void erase_setting(Spec& spec, const std::string& name);

/// The Spec with this setting for all rigs, in place of any for the same coefficient in any form.
Spec with_setting(Spec spec, const std::string& name, const Setting& setting);

/// Gives one link's samples no weight, from `first` up to, but without, `last`.
void leave_out(recording::Series& data, std::size_t first, std::size_t last);

/// The Spec with what a fit made of its model: the corrections, each run's own ω0, the samples that
/// were left out, the segments, the laws and the lengths' offset. Both have the same runs.
Spec amended_like(Spec spec, const Spec& fitted);

/// The problem's Spec with all parameters of the rigs and the damping fixed at `point`, so that
/// only initial states are left to fit, and what belongs to a rig without runs.
Spec with_coefficients_held(const Problem& problem, const Point& point);

/// A point of `to` that takes from `point` every parameter that `from` also has: those of a run by
/// the run's name, and those of a segment from the model's motion. The rest, and those that `to`
/// fixes, have their own `value`. All are brought within their bounds.
Point transfer(const Problem& from, const Point& point, const Problem& to);

}  // namespace pendula::problem
