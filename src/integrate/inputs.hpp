// The numbers that determine a trajectory, as a flat array: the model's coefficients, then for each
// link its initial angle, its initial rate and its sensor's offset.
#pragma once

#include "model/linkage.hpp"

namespace pendula::integrate {

struct InputLayout {
  int links;

  constexpr int coefficients() const { return model::coefficient_count(links); }
  constexpr int angle(int link) const { return coefficients() + link; }
  constexpr int rate(int link) const { return angle(links) + link; }
  constexpr int offset(int link) const { return rate(links) + link; }
  constexpr int size() const { return offset(links); }
};

using model::Equations;
using model::max_directions;

/// Several trajectories of one segment.
struct Batch {
  std::size_t count = 0;
  const double* inputs = nullptr;  ///< [trajectory][input]
  int directions = 0;
  const double* seeds = nullptr;  ///< [trajectory][input][direction]: the inputs' derivatives
};

/// What a search needs of a trajectory: rᵀr, then Jᵀr, then JᵀJ row by row.
constexpr int sums_size(int directions) { return 1 + directions * (directions + 1); }

/// A trajectory's inputs, in the number type of its model.
template <class Model>
struct InitialValueProblem {
  using T = typename Model::Number;

  Model model;
  model::State<T, Model::links> state;
  std::array<T, Model::links> offset;

  /// `input(i)` gives input i.
  template <class Read>
  InitialValueProblem(const Equations& equations, const Read& input) {
    constexpr InputLayout layout{Model::links};
    constexpr int first_angle = layout.angle(0);
    constexpr int first_rate = layout.rate(0);
    constexpr int first_offset = layout.offset(0);
    model.dry = equations.dry;
    model.loaded = equations.loaded;
    for (int i = 0; i < Model::size; ++i) model.k[i] = input(i);
    for (int link = 0; link < Model::links; ++link) {
      state.angle[link] = input(first_angle + link);
      state.rate[link] = input(first_rate + link);
      offset[link] = input(first_offset + link);
    }
  }
};

/// One trajectory of a batch, for a model of a single lane.
template <class Model>
InitialValueProblem<Model> initial_value_problem(const Equations& equations, const Batch& batch,
                                                 std::size_t trajectory) {
  using T = typename Model::Number;
  const std::size_t first = trajectory * InputLayout{Model::links}.size();
  return {equations, [&](int input) {
            const double value = batch.inputs[first + input];
            if constexpr (model::directions<T> == 0) {
              return value;
            } else {
              const double* seeds = batch.seeds + (first + input) * batch.directions;
              return T(value, [&](int i) { return i < batch.directions ? seeds[i] : 0; });
            }
          }};
}

}  // namespace pendula::integrate
