// What the host hands to the GPU's kernels: plain data, whose pointers are the card's.
#pragma once

#include "integrate/interpreted/task.hpp"
#include "integrate/lanes/kernel.hpp"

namespace pendula::integrate::cuda {

/// The threads of a block. All of them integrate the same segment, and so share their steps.
inline constexpr unsigned block_size = 128;

/// One step of a formula in postfix order, which works on a stack of numbers.
struct Instruction {
  enum class Operation { constant, look_up, add, subtract, multiply, divide };
  static constexpr int stack_size = 8;

  Operation operation = Operation::constant;
  double constant = 0;
  std::uint64_t table = 0, phase = 0, stride = 1, size = 1;  ///< of a look-up

  constexpr std::uint64_t index(std::uint64_t node) const { return (node + phase) / stride % size; }

  static constexpr double apply(Operation arithmetic, double a, double b) {
    if (arithmetic == Operation::add) return a + b;
    if (arithmetic == Operation::subtract) return a - b;
    return arithmetic == Operation::multiply ? a * b : a / b;
  }
};

/// A segment of a built-in pendulum.
struct PendulumTask {
  double step;
  std::size_t intervals;
  lanes::Rows rows;
  double unexplained;
};

/// The trajectories of one segment. Its integrator fills in one of the first two members.
struct Task {
  PendulumTask pendulum;
  SystemTask system;
  std::size_t residuals;  ///< of a system's trajectory
  std::size_t run;
  Batch batch;
  double* sums;   ///< [trajectory][sums_size(batch.directions)]
  double* table;  ///< [trajectory][residual][it, and its derivatives]: for a system with directions
};

struct Arguments {
  const Task* tasks;  ///< one for each row of blocks, in the order of their runs
  std::size_t task_count;
  // The rest serves a sweep.
  std::size_t inputs;  ///< of a trajectory
  const Instruction* instructions;
  const std::size_t* formulas;  ///< [task][input]: its first instruction; and then their number
  const double* tables;
  double* results;  ///< [the objective, and then each run's distance][node]
  bool sum_of_squares;
};

}  // namespace pendula::integrate::cuda
