// Block elimination of the normal equations, by Schur complements.
//
// A segment's initial state meets no other segment, a run's offsets no other run, and a rig's ω0 no
// other rig. Eliminating them in that order leaves a small system over the shared parameters, at a
// cost in proportion to the number of segments.
#pragma once

#include "problem/normal.hpp"

namespace pendula::problem {

/// What a parameter belongs to. `rig` counts only where a problem has several.
enum class Scope { segment, run, rig, shared };

Scope scope_of(const Parameter& parameter);

class Elimination {
 public:
  /// With a `point`, steps from it keep to the bounds. Both must outlive the Elimination.
  explicit Elimination(const std::vector<Parameter>& parameters, const Point* point = nullptr)
      : parameters_(parameters), point_(point) {}

  /// Adds up the models of each segment, run or rig, and eliminates its own parameters, after those
  /// of the narrower scopes.
  std::vector<Quadratic> eliminate(std::vector<Quadratic> parts, Scope scope);

  /// The model of all the parts over the shared parameters alone.
  Quadratic reduce(std::vector<Quadratic> parts);

  /// Completes a step in the parameters that were left with the best step in those eliminated.
  void substitute(Point& step) const { substitute(step, 1); }

  /// The same, but the eliminated parameters only follow the step, and ignore their own gradients.
  void follow(Point& step) const { substitute(step, 0); }

 private:
  /// The best step in `own` is −response · (the step in `rest`, 1).
  struct Response {
    std::vector<std::size_t> own;
    std::vector<std::size_t> rest;
    Eigen::MatrixXd response;
  };

  void eliminate_from(Quadratic& model, Scope scope);
  void substitute(Point& step, double share_of_gradient) const;

  const std::vector<Parameter>& parameters_;
  const Point* point_;
  std::vector<Response> responses_;
};

}  // namespace pendula::problem
