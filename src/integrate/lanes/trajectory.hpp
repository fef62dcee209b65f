// A stepper that feeds an observer: what the SIMD kernels and the GPU's have in common.
#pragma once

#include <type_traits>

#include "integrate/lanes/kernel.hpp"
#include "integrate/lanes/stormer.hpp"
#include "integrate/lanes/variable_step_rk.hpp"
#include "integrate/sums.hpp"

namespace pendula::integrate::lanes {

template <class Model>
using Stepper = std::conditional_t<Model::suits_multistep, Stormer<Model>, VariableStepRk<Model>>;

template <class Model, std::size_t N>
using Jets = std::array<Jet<typename Model::Number, N>, Model::links>;

/// Calls `observe(n, before, after)` with the links' jets, for each interval between knots.
template <class Model, class Observe>
void integrate(const TimeGrid& grid, const InitialValueProblem<Model>& start,
               const Observe& observe) {
  Stepper<Model>(start.model, start.state, grid.step).run(grid.intervals, observe);
}

template <class Model>
Sums<typename Model::Number> sum_residuals(const TimeGrid& grid,
                                           const InitialValueProblem<Model>& start,
                                           const Rows& rows) {
  Sums<typename Model::Number> sums;
  integrate(
      grid, start,
      [&]<std::size_t N>(std::size_t n, const Jets<Model, N>& before, const Jets<Model, N>& after) {
#pragma GCC unroll 2
        for (int link = 0; link < Model::links; ++link) {
          const std::uint32_t* first = rows.first + n * Model::links + link;
          PENDULA_GPU_UNROLL(1)
          for (std::uint32_t i = first[0]; i < first[1]; ++i) {
            const Row& row = rows.rows[i];
            auto residual = row.weights[2 * N] * start.offset[link] - row.target;
            for (std::size_t k = 0; k < N; ++k) {
              if (k >= i - first[0]) residual = residual + row.weights[k] * before[link][k];
            }
            for (std::size_t k = 0; k < N; ++k)
              residual = residual + row.weights[N + k] * after[link][k];
            sums.add(residual);
          }
        }
      });
  return sums;
}

}  // namespace pendula::integrate::lanes
