// Solutions of a System side by side: their slots, their switches and their places in the inputs.
// An integrator takes the smooth steps, and calls on this class wherever one ends early.
#pragma once

#include <algorithm>
#include <limits>

#include "integrate/gpu_hints.hpp"
#include "integrate/interpreted/task.hpp"

namespace pendula::integrate {

/// A GPU's thread has no heap, so the source of its kernel states how large these arrays can be.
#ifdef __CUDA_ARCH__
template <class T>
using SlotArray = std::inplace_vector<T, PENDULA_SLOTS>;
template <class T>
using StateArray = std::inplace_vector<T, PENDULA_STATES>;
#else
template <class T>
using SlotArray = std::vector<T>;
template <class T>
using StateArray = std::vector<T>;
#endif

/// T is a double, or a block of lanes.
template <class T>
class Hybrid {
 public:
  using System = model::System;
  static constexpr std::size_t lane_bytes = sizeof(double);
  static constexpr std::size_t lanes = sizeof(T) / lane_bytes;
  static constexpr std::size_t none = ~std::size_t{0};
  using Indices = std::array<std::size_t, lanes>;

  static double& at(T& number, std::size_t lane) {
    return reinterpret_cast<double*>(&number)[lane];
  }

  /// Starts the solutions from `first` on. Idle lanes repeat the last one.
  Hybrid(const SystemTask& task, std::size_t first)
      : task_(task),
        system_(*task.system),
        first_(first),
        slots_(system_.assembly.slots),
        saved_(system_.order + system_.switches.size()),
        inputs_(system_.inputs) {
    load_constants();
    model::execute(system_.assembly.prologue, slots_.data());
    for (std::size_t i = 0; i < inputs_.size(); ++i) start_input(i);
    for (std::size_t k = 0; k < system_.switches.size(); ++k) mode(k) = T(1.0);
    evaluate_events();
    std::fill(saved_.begin(), saved_.end(), T(0.0));
    reconcile();
  }

  T& clock() { return slots_[System::clock]; }
  T& state(std::size_t i) { return slots_[System::state + i]; }

  /// The share of themselves by which the direction moves the constants.
  const T& relative_seed() const { return relative_seed_; }

  void evaluate_rates() { run(system_.rates()); }
  void evaluate_events() { run(system_.events()); }

  /// Of the last evaluation.
  T& rate(std::size_t i) { return slots_[last_->results[i]]; }
  T& event(System::Event what, std::size_t k) {
    return rate(system_.size + what * system_.switches.size() + k);
  }

  /// When the next piece of any input begins, or else the task ends.
  T next_stop() const {
    using model::select;
    T stop(task_.end());
    for (const Cursor& input : inputs_) stop = select(input.next < stop, input.next, stop);
    return stop;
  }

  /// Hands each lane's state to the task, as that of one of its times, or of `none`.
  void observe(const Indices& samples) {
    run(task_.readings != nullptr ? system_.outputs() : system_.recorded());
    task_.sums() ? add_squares(samples) : record(samples);
  }

  /// At the end of a step of this length, changes each lane's switch, if it has one, and moves on
  /// the inputs whose pieces have ended. It leaves the events evaluated.
  void settle(Indices switches, T step) {
    evaluate_events();
    const auto jumps = [&](std::size_t k) { return k != none && system_.switches[k].jumps; };
    if (std::any_of(switches.begin(), switches.end(), jumps)) polish(switches, step);
    if (std::any_of(switches.begin(), switches.end(), [](std::size_t k) { return k != none; })) {
      across([&](std::size_t lane) { return change_switch(switches[lane], lane); });
    }
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      using model::any;
      if (!any(inputs_[i].next <= clock())) continue;
      across([&](std::size_t lane) {
        return advance(i, lane) ? at(inputs_[i].delay_slope, lane) : 0.0;
      });
    }
  }

 private:
  struct Cursor {
    T delay, delay_slope;
    T next;  ///< the time at which the piece ends
    Indices piece;
  };

  T& mode(std::size_t k) { return slots_[system_.mode + k]; }

  void run(const model::Program& program) {
    model::execute(program, slots_.data());
    last_ = &program;
  }

  void add_squares(const Indices& samples) {
    const std::size_t count = last_->results.size();
    double* const sums = task_.out + first_;
    for (std::size_t i = 0; i < count; ++i) {
      const double* const outputs = &at(rate(i), 0);
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        if (samples[lane] == none) continue;
        const Reading& read = task_.readings[samples[lane] * count + i];
        const double residual = read.weight * (outputs[lane] - read.value);
        sums[lane] += residual * residual;
      }
    }
  }

  void record(const Indices& samples) {
    const std::size_t directions = task_.batch.directions;
    const std::size_t count = last_->results.size() / (directions > 0 ? 2 : 1);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      if (samples[lane] == none) continue;
      double* entry =
          task_.out + (trajectory_[lane] * task_.count + samples[lane]) * count * (1 + directions);
      for (std::size_t i = 0; i < count; ++i, entry += 1 + directions) {
        const Reading read =
            task_.readings != nullptr ? task_.readings[samples[lane] * count + i] : Reading{0, 1};
        if (direction_[lane] == directions) {
          entry[0] = read.weight * (at(rate(i), lane) - read.value);
        } else {
          entry[1 + direction_[lane]] = read.weight * at(rate(count + i), lane);
        }
      }
    }
  }

  void load_constants() {
    const Batch& batch = task_.batch;
    for (const auto& [slot, number] : system_.assembly.numbers) slots_[slot] = T(number);
    slots_[System::origin] = T(task_.origin);
    T* const constants = &slots_[system_.constant];
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const std::size_t solution = std::min(first_ + lane, task_.solutions() - 1);
      if (task_.sums()) task_.out[solution] = 0;
      trajectory_[lane] = solution / task_.per_trajectory();
      direction_[lane] = solution % task_.per_trajectory();
      for (std::size_t i = 0; i < system_.constants; ++i) {
        const std::size_t place = trajectory_[lane] * system_.constants + i;
        at(constants[i], lane) = batch.inputs[place];
        if (batch.directions == 0) continue;
        const double seed = task_.gives_values(solution)
                                ? 0
                                : batch.seeds[place * batch.directions + direction_[lane]];
        at(constants[system_.constants + i], lane) = seed;
        at(relative_seed_, lane) +=
            std::abs(batch.inputs[place] != 0 ? seed / batch.inputs[place] : seed);
      }
    }
    for (std::size_t i = 0; i < system_.size; ++i) {
      const std::size_t own = i % system_.order;
      const std::size_t first = i / system_.order * system_.constants + system_.first_state;
      state(i) = own < system_.stated ? constants[first + own] : T(0.0);
    }
  }

  void start_input(std::size_t i) {
    Cursor& input = inputs_[i];
    run(system_.delays());
    input.delay = rate(i);
    if (system_.size > system_.order) input.delay_slope = rate(inputs_.size() + i);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const auto has_begun = [&](const Piece& piece) {
        return piece.begin - task_.origin + at(input.delay, lane) <= 0;
      };
      input.piece[lane] =
          std::partition_point(task_.pieces + task_.first_pieces[i] + 1,
                               task_.pieces + task_.first_pieces[i + 1], has_begun) -
          1 - task_.pieces;
      load_piece(i, lane);
    }
  }

  void load_piece(std::size_t i, std::size_t lane) {
    const std::size_t n = inputs_[i].piece[lane];
    T* const symbols = &slots_[system_.piece + i * System::piece_size];
    at(symbols[0], lane) = task_.pieces[n].begin - task_.origin;
    for (std::size_t power = 0; power < 4; ++power)
      at(symbols[1 + power], lane) = task_.pieces[n].cubic[power];
    at(inputs_[i].next, lane) =
        n + 1 == task_.first_pieces[i + 1]
            ? std::numeric_limits<double>::infinity()
            : task_.pieces[n + 1].begin - task_.origin + at(inputs_[i].delay, lane);
  }

  bool advance(std::size_t i, std::size_t lane) {
    const std::size_t before = inputs_[i].piece[lane];
    while (at(inputs_[i].next, lane) <= at(clock(), lane)) {
      ++inputs_[i].piece[lane];
      load_piece(i, lane);
    }
    return inputs_[i].piece[lane] != before;
  }

  /// A jump must be timed better than an interpolant can: Newton's method moves the state along its
  /// rates. A margin that only grazes zero is left as it is. One that is neither below zero nor
  /// about to be was the interpolant's error, as early in a brief slip, and its switch is taken off
  /// the list.
  void polish(Indices& switches, T step) {
    constexpr double longest_move = 0.1;  // of the step
    T move(0.0);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const std::size_t k = switches[lane];
      if (k == none || !system_.switches[k].jumps) continue;
      const double margin = at(event(System::margin, k), lane);
      const double fall = -at(event(System::margin_rate, k), lane);
      if (std::abs(margin) < longest_move * at(step, lane) * fall) {
        at(move, lane) = margin / fall;
      } else if (margin > -task_.margin_slack() / 2) {
        switches[lane] = none;
      }
    }
    for (std::size_t i = 0; i < system_.size; ++i) state(i) = state(i) + move * rate(i);
    clock() = clock() + move;
    evaluate_events();
  }

  /// Returns how much later the change comes along the direction.
  double change_switch(std::size_t k, std::size_t lane) {
    if (k == none) return 0;
    double& now = at(mode(k), lane);
    const bool slid = now != 0;
    now = !slid                        ? model::sign(at(event(System::holding, k), lane))
          : system_.switches[k].sticks ? 0
                                       : -now;
    at(saved_[system_.order + k], lane) = -std::numeric_limits<double>::infinity();
    const double fall = -at(event(System::margin_rate, k), lane);
    return slid && fall > 0 ? at(event(System::margin_tangent, k), lane) / fall : 0;
  }

  /// Makes a change in each lane. As the parameters vary it comes later or sooner, by what `change`
  /// returns, and the derivatives jump by that delay times the jump in the rates.
  template <class Change>
  void across(const Change& change) {
    for (std::size_t i = 0; i < system_.order; ++i) saved_[i] = rate(i);
    for (std::size_t k = 0; k < system_.switches.size(); ++k) {
      saved_[system_.order + k] = event(System::margin, k);
    }
    T delay;
    bool delayed = false;
    for (std::size_t lane = 0; lane < lanes; ++lane)
      delayed |= (at(delay, lane) = change(lane)) != 0;
    evaluate_events();
    reconcile();
    if (!delayed) return;
    for (std::size_t i = 0; i < system_.order; ++i) {
      state(system_.order + i) = state(system_.order + i) + (saved_[i] - rate(i)) * delay;
    }
    evaluate_events();
  }

  /// Lets go of the switches that cannot be held, and turns those whose arguments have jumped past
  /// zero. Each changes the forces on the others, so the worst goes first.
  void reconcile() {
    const std::size_t count = system_.switches.size();
    for (std::size_t round = 0; round < 2 * count; ++round) {
      bool changed = false;
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        std::size_t worst = none;
        double least = -task_.margin_slack();
        for (std::size_t k = 0; k < count; ++k) {
          const double before = at(mode(k), lane) == 0 ? 0 : at(saved_[system_.order + k], lane);
          const double fall = at(event(System::margin, k), lane) - std::min(before, 0.0);
          if (fall < least) least = fall, worst = k;
        }
        if (worst == none) continue;
        double& now = at(mode(worst), lane);
        if (now == 0)
          at(saved_[system_.order + worst], lane) = -std::numeric_limits<double>::infinity();
        now = now == 0 ? model::sign(at(event(System::holding, worst), lane)) : -now;
        changed = true;
      }
      if (!changed) return;
      evaluate_events();
    }
  }

  const SystemTask& task_;
  const System& system_;
  std::size_t first_;
  Indices trajectory_{}, direction_{};
  T relative_seed_{0.0};
  SlotArray<T> slots_;
  StateArray<T> saved_;  ///< the rates and the margins before a change
  StateArray<Cursor> inputs_;
  const model::Program* last_ = nullptr;
};

}  // namespace pendula::integrate
