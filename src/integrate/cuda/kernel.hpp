// The GPU's kernels, which NVRTC compiles at run time. source.cpp adds the one that integrates.
#pragma once

#include "integrate/cuda/arguments.hpp"
#include "integrate/lanes/lane.hpp"
#include "integrate/lanes/trajectory.hpp"

namespace pendula::integrate::cuda {

inline std::size_t this_thread() { return std::size_t{blockIdx.x} * block_size + threadIdx.x; }

/// A formula's value at a node.
inline double evaluate(const Instruction* next, const Instruction* end, const double* tables,
                       std::size_t node) {
  using Operation = Instruction::Operation;
  if (next + 1 == end && next->operation == Operation::constant) return next->constant;
  double stack[Instruction::stack_size] = {};
  int top = -1;
  for (; next != end; ++next) {
    if (next->operation == Operation::constant) {
      stack[++top] = next->constant;
    } else if (next->operation == Operation::look_up) {
      stack[++top] = tables[next->table + next->index(node)];
    } else {
      --top;
      stack[top] = Instruction::apply(next->operation, stack[top], stack[top + 1]);
    }
  }
  return stack[0];
}

/// A thread for each node of each segment.
extern "C" __global__ void make_inputs(Arguments arguments) {
  const Batch& batch = arguments.tasks[blockIdx.y].batch;
  const std::size_t node = this_thread();
  const std::size_t* formula = arguments.formulas + blockIdx.y * arguments.inputs;
  for (std::size_t i = 0; node < batch.count && i < arguments.inputs; ++i) {
    const_cast<double&>(batch.inputs[node * arguments.inputs + i]) =
        evaluate(arguments.instructions + formula[i], arguments.instructions + formula[i + 1],
                 arguments.tables, node);
  }
}

/// A thread for each trajectory.
template <class Model>
void integrate_pendulum(const Task& task, const Equations& equations) {
  // Idle threads repeat the last one, so that the compiler sees a block take every step together.
  const std::size_t n = this_thread() < task.batch.count ? this_thread() : task.batch.count - 1;
  constexpr int directions = model::directions<typename Model::Number>;
  const PendulumTask& segment = task.pendulum;
  lanes::sum_residuals({equations, segment.step, segment.intervals},
                       initial_value_problem<Model>(equations, task.batch, n), segment.rows)
      .report(directions, [&](int i, lanes::Lane sum) {
        if (n != this_thread()) return;
        task.sums[n * sums_size(directions) + i] = sum.value + (i == 0 ? segment.unexplained : 0);
      });
}

/// A thread for each sum of each trajectory, from a system's table of residuals.
extern "C" __global__ void sum_products(Arguments arguments) {
  const Task& task = arguments.tasks[blockIdx.y];
  const std::size_t directions = task.batch.directions;
  const std::size_t n = this_thread() / sums_size(task.batch.directions);
  const std::size_t k = this_thread() % sums_size(task.batch.directions);
  if (n >= task.batch.count) return;
  const std::size_t a = k == 0 ? 0 : (k - 1) / directions,
                    b = k == 0 ? 0 : 1 + (k - 1) % directions;
  const double* row = task.table + n * task.residuals * (1 + directions);
  double sum = 0;
  for (std::size_t i = 0; i < task.residuals; ++i, row += 1 + directions) sum += row[a] * row[b];
  task.sums[this_thread()] = sum;
}

/// A thread for each node, which adds up its segments in a fixed order.
extern "C" __global__ void sum_segments(Arguments arguments) {
  const std::size_t node = this_thread(), nodes = arguments.tasks[0].batch.count;
  if (node >= nodes) return;
  double objective = 0;
  double square = 0;
  for (std::size_t i = 0; i < arguments.task_count; ++i) {
    const std::size_t run = arguments.tasks[i].run;
    square += arguments.tasks[i].sums[node];
    if (i + 1 < arguments.task_count && arguments.tasks[i + 1].run == run) continue;
    if (!std::isfinite(square)) square = std::nan("");
    const double distance = std::sqrt(square);
    arguments.results[(1 + run) * nodes + node] = distance;
    objective += arguments.sum_of_squares ? square : distance;
    square = 0;
  }
  arguments.results[node] = objective;
}

}  // namespace pendula::integrate::cuda
