#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "model/term_info.hpp"

namespace pendula::problem {

/// A value for every parameter of a problem, fixed ones too, in the problem's order.
using Point = std::vector<double>;

struct Parameter {
  std::string name;
  std::string unit;
  double value = 0;  ///< the study's, or else the rig's, or else 0
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
  bool fixed = false;
  bool given = false;                     ///< the study states the value
  const model::TermInfo* term = nullptr;  ///< set for a damping coefficient
  std::optional<std::size_t> rig;         ///< set if it belongs to one rig among several
  std::optional<std::size_t> run;         ///< set if it belongs to one run
  std::optional<std::size_t> segment;     ///< set if only that segment depends on it
  bool written = false;                   ///< the user's equations name it
  bool is_power = false;                  ///< a law's free power of the length
  bool singular = false;                  ///< the equations have no usable slope where it is 0
  bool unobserved = false;                ///< an initial state that no output shows directly
  /// Set for a coordinate's rate at the start of a segment, where runs are cut into them.
  std::optional<double> segment_seconds;

  /// It is what the experiment is for, as against ω0 or an initial state.
  bool is_coefficient() const { return term != nullptr || written; }

  /// It is free, and belongs to the rigs or the damping.
  bool is_estimated() const { return !fixed && !run; }

  /// A step to a bound must end exactly on it, which a sum need not.
  double moved(double from, double step) const {
    return step <= lower - from ? lower : step >= upper - from ? upper : from + step;
  }
};

inline bool at_bound(const Parameter& parameter, double value) {
  return value == parameter.lower || value == parameter.upper;
}

/// A number that follows from the parameters, such as a coefficient's other forms.
struct Derived {
  std::string name;
  std::string unit;
  double value = 0;
  std::optional<std::size_t> rig;  ///< set if it belongs to one rig among several
};

}  // namespace pendula::problem
