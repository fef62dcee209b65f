// The solvers that take one trajectory at a time: CVODE and the textbook methods.
#pragma once

#include <functional>
#include <span>

#include "integrate/inputs.hpp"
#include "integrate/options.hpp"
#include "integrate/samples.hpp"

namespace pendula::integrate {

template <class Model>
using StateOf = model::State<typename Model::Number, Model::links>;

/// Receives the state at each of the times asked for, in order.
template <class Model>
using Visit = std::function<void(std::size_t sample, const StateOf<Model>& state)>;

struct ScalarSolver {
  Equations equations;
  Options options;
  double cvode_tolerance = 0;
  double step = 0;  ///< Euler's step, and the first of rk23 and rk45

  /// These write what the functions of lanes::Kernel do, and NaN for a failed trajectory.
  void sums(const Batch& batch, const Samples& samples, double* out) const;
  void record(const Batch& batch, std::span<const double> times, double* out) const;
};

}  // namespace pendula::integrate
