// The stepper for a System: Dormand and Prince's fifth-order method. Each lane controls its own
// error with steps of its own, which end at every knot of an input and every change of a switch.
#pragma once

#include "integrate/interpreted/hybrid.hpp"
#include "integrate/steppers/hermite.hpp"
#include "integrate/steppers/runge_kutta.hpp"

namespace pendula::integrate::lanes {

using model::abs;
using model::sqrt;

/// The first share of a step at which a margin falls below `level`; 2 if it does not. The margin is
/// positive at the start.
[[gnu::always_inline]] inline double first_crossing(const Cubic<double>& margin, double level) {
  const double root = std::sqrt(margin.bend * margin.bend - 3 * margin.twist * margin.slope);
  const double trough = margin.bend > 0 ? -margin.slope / (margin.bend + root)
                                        : (root - margin.bend) / (3 * margin.twist);
  double above = 0;
  double below = trough > 0 && trough < 1 && margin.at(trough) < level ? trough : 1;
  if (!(margin.at(below) < level)) return 2;
  // Newton's method, which bisection keeps within the bracket.
  double u = below;
  for (int iteration = 0; iteration < 40; ++iteration) {
    const double next = u - (margin.at(u) - level) / margin.slope_at(u);
    if (std::abs(next - u) < 1e-7 && next > 0) return next;
    u = next > above && next < below ? next : (above + below) / 2;
    (margin.at(u) < level ? below : above) = u;
  }
  return below;
}

template <class T>
[[gnu::always_inline]] inline T larger(const T& a, const T& b) {
  return select(a < b, b, a);
}

/// T is a block of lanes, or on a GPU a double.
template <class T>
class DormandPrince {
 public:
  /// Takes the solutions from `first` on, and notes in `endings` those of them that it gives up.
  DormandPrince(const SystemTask& task, std::size_t first, Ending* endings)
      : task_(task),
        system_(*task.system),
        endings_(endings),
        busy_(std::min(std::size_t{lanes}, task.solutions() - first)),
        hybrid_(task, first),
        states_(system_.size),
        margins_(system_.switches.size()),
        proposal_(task.longest_step / 64) {
    for (std::size_t lane = busy_; lane < lanes; ++lane) next_[lane] = task.count;
    keep_hybrid_state();
  }

  [[gnu::noinline]] void run() {
    constexpr std::size_t checked_every = 64;
    for (std::size_t attempts = 1; any(now_ < T(task_.end())); ++attempts) {
      const T stop = hybrid_.next_stop();
      const auto stops = stop - now_ <= 1.05 * proposal_;
      const T step = select(now_ < stop, select(stops, stop - now_, proposal_), T(0.0));
      const T end = select(stops, stop, now_ + step);
      take_stages(step, end);
      const T error = squared_error(step);
      if (attempts % checked_every == 0) give_up_slow_lanes(attempts);
      const auto accepted = error <= T(1.0) && now_ < stop;
      // The eighth root comes near the textbook's tenth, and is cheaper.
      const T grown = step * clamped(0.85 / sqrt(sqrt(sqrt(error))), T(0.2), T(5.0));
      proposal_ =
          clamped(select(accepted && stops && step < grown && grown < proposal_, proposal_, grown),
                  T(0.0), T(task_.longest_step));
      if (any(accepted)) finish_step(step, end, accepted, stops);
    }
  }

 private:
  using System = model::System;
  using Mask = model::Mask<T>;
  using Indices = typename Hybrid<T>::Indices;
  static constexpr std::size_t lanes = Hybrid<T>::lanes;
  static constexpr std::size_t none = Hybrid<T>::none;
  static constexpr int stages = 7;
  static constexpr double nodes[stages] = {0, 0.2, 0.3, 0.8, 8.0 / 9, 1, 1};

  /// The weights of the fourth-order interpolant's last term (Hairer, Nørsett and Wanner, II.6).
  static constexpr double dense_weights[stages] = {
      -12715105075.0 / 11282082432,  0,
      87487479700.0 / 32700410799,   -10690763975.0 / 1880347072,
      701980252875.0 / 199316789632, -1453857185.0 / 822651844,
      69997945.0 / 29380423};

  struct State {
    T value, end;
    T peak{0.0};  ///< of a derivative, so far
    T rates[stages];
    T terms[4];  ///< of the interpolant

    T at(const T& u) const {
      const T v = 1.0 - u;
      return value + u * (terms[0] + v * (terms[1] + u * (terms[2] + v * terms[3])));
    }
  };

  struct Margin {
    T value, rate, end, end_rate;
  };

  static double& at(T& number, std::size_t lane) { return Hybrid<T>::at(number, lane); }

  static T combined(const State& state, const double* weights, int count) {
    T sum = weights[0] * state.rates[0];
    for (int j = 1; j < count; ++j) sum = sum + weights[j] * state.rates[j];
    return sum;
  }

  [[gnu::noinline, gnu::flatten]] void take_stages(const T& step, const T& end) {
    for (int stage = 1; stage < stages; ++stage) {
      hybrid_.clock() = nodes[stage] == 1 ? end : now_ + nodes[stage] * step;
      for (std::size_t i = 0; i < system_.size; ++i) {
        hybrid_.state(i) =
            states_[i].value + step * combined(states_[i], dormand_prince.a[stage], stage);
      }
      stage + 1 < stages ? hybrid_.evaluate_rates() : hybrid_.evaluate_events();
      for (std::size_t i = 0; i < system_.size; ++i) states_[i].rates[stage] = hybrid_.rate(i);
    }
    for (std::size_t i = 0; i < system_.size; ++i) states_[i].end = hybrid_.state(i);
    for (std::size_t k = 0; k < margins_.size(); ++k) {
      margins_[k].end = hybrid_.event(System::margin, k);
      margins_[k].end_rate = hybrid_.event(System::margin_rate, k);
    }
  }

  /// Over what is allowed.
  [[gnu::noinline, gnu::flatten]] T squared_error(const T& step) {
    T sum(0.0);
    for (std::size_t i = 0; i < system_.order; ++i) {
      const T error = combined(states_[i], dormand_prince.error, stages) /
                      (task_.floor + abs(states_[i].value));
      sum = sum + error * error;
    }
    sum = sum * step * step * (1 / (task_.tolerance * task_.tolerance * system_.order));
    if (system_.size == system_.order) return sum;
    // No step would be short enough for a derivative that is infinite at a turn, as a root's is.
    const T derivatives = squared_derivative_error(step);
    return select(sum < derivatives && T(0.5 / task_.steps_per_second) < step, derivatives, sum);
  }

  /// Where stability limits the steps, the state's control holds them on the brink of it, and there
  /// the derivatives grow without bound. Each is held to a share of its own peak.
  T squared_derivative_error(const T& step) {
    // Enough to tell apart columns that differ by a thousandth. A rough search needs less.
    constexpr double usual_tolerance = 3e-5, times_the_states = 30;
    // Of the largest derivative. One that only begins to grow would otherwise ask for tiny steps.
    constexpr double least_share = 0.03;
    constexpr double least_effect = 1e-7;  // of a constant on a state: less may be all rounding
    const auto size = [&](std::size_t i) { return task_.floor + abs(states_[i].value); };
    T least = least_effect * hybrid_.relative_seed();
    for (std::size_t i = 0; i < system_.order; ++i) {
      State& slope = states_[system_.order + i];
      slope.peak = larger(slope.peak, abs(slope.value));
      least = larger(least, least_share * (slope.peak + abs(slope.end)) / size(i));
    }
    T sum(0.0);
    for (std::size_t i = 0; i < system_.order; ++i) {
      const State& slope = states_[system_.order + i];
      const T error = combined(slope, dormand_prince.error, stages) /
                      (least * size(i) + slope.peak + abs(slope.end));
      sum = sum + error * error;
    }
    const double tolerance = larger(usual_tolerance, times_the_states * task_.tolerance);
    return sum * step * step * (1 / (tolerance * tolerance));
  }

  /// The share of each lane's step before the first of its switches changes, and which that is.
  [[gnu::noinline, gnu::flatten]] T first_changes(const T& step, const Mask& accepted,
                                                  Indices& switches) {
    T share(1.0);
    for (std::size_t k = 0; k < margins_.size(); ++k) {
      Margin& margin = margins_[k];
      T level = select(margin.value < T(0.0), margin.value, T(0.0)) - task_.margin_slack();
      T slope = step * margin.rate;
      T end_slope = step * margin.end_rate;
      // A cubic stays above the least of its Bézier points.
      T near = select(accepted && (margin.end < level || margin.value + (1.0 / 3) * slope < level ||
                                   margin.end - (1.0 / 3) * end_slope < level),
                      T(1.0), T(0.0));
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        if (at(near, lane) == 0) continue;
        const double crossing =
            first_crossing(Cubic<double>::through(at(margin.value, lane), at(slope, lane),
                                                  at(margin.end, lane), at(end_slope, lane)),
                           at(level, lane));
        if (crossing <= at(share, lane)) at(share, lane) = crossing, switches[lane] = k;
      }
    }
    return share;
  }

  [[gnu::noinline, gnu::flatten]] void finish_step(const T& step, const T& end,
                                                   const Mask& accepted, const Mask& stops) {
    Indices switches;
    switches.fill(none);
    const T share = first_changes(step, accepted, switches);
    bool changes = false;
    for (const std::size_t k : switches) changes = changes || k != none;
    const auto prepare = [&](State& state) {
      state.terms[0] = state.end - state.value;
      state.terms[1] = step * state.rates[0] - state.terms[0];
      state.terms[2] = state.terms[0] - step * state.rates[stages - 1] - state.terms[1];
      state.terms[3] = step * combined(state, dense_weights, stages);
    };
    if (changes || task_.readings == nullptr) {
      for (State& state : states_) prepare(state);
    } else {
      for (const std::size_t i : system_.sensed_states) prepare(states_[i]);
    }
    const auto cut = share < T(1.0);
    const T then = select(accepted, select(cut, now_ + share * step, end), now_);
    observe_until(then, 1.0 / step);

    // A derivative that dies away must not reach the denormal numbers, which are slow.
    constexpr double negligible = 1e-100;
    now_ = then;
    for (State& state : states_) {
      const T value = changes ? select(cut, state.at(share), state.end) : state.end;
      state.value = select(accepted, (value + negligible) - negligible, state.value);
      state.rates[0] = select(accepted, state.rates[stages - 1], state.rates[0]);
    }
    for (Margin& margin : margins_) {
      margin.value = select(accepted, margin.end, margin.value);
      margin.rate = select(accepted, margin.end_rate, margin.rate);
    }
    if (changes || (system_.inputs > 0 && any(accepted && stops))) settle(switches, step);
  }

  [[gnu::noinline, gnu::flatten]] void observe_until(T then, const T& per_step) {
    for (;;) {
      Indices samples;
      bool due = false;
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const bool own = next_[lane] < task_.count && task_.times[next_[lane]] < at(then, lane);
        samples[lane] = own ? next_[lane]++ : none;
        at(hybrid_.clock(), lane) = own ? task_.times[samples[lane]] : 0;
        due |= own;
      }
      if (!due) return;
      const T u = (hybrid_.clock() - now_) * per_step;
      if (task_.readings != nullptr) {
        for (const std::size_t i : system_.sensed_states) hybrid_.state(i) = states_[i].at(u);
      } else {
        for (std::size_t i = 0; i < system_.size; ++i) hybrid_.state(i) = states_[i].at(u);
      }
      hybrid_.observe(samples);
    }
  }

  [[gnu::noinline]] void settle(const Indices& switches, const T& step) {
    hybrid_.clock() = now_;
    for (std::size_t i = 0; i < system_.size; ++i) hybrid_.state(i) = states_[i].value;
    hybrid_.settle(switches, step);
    keep_hybrid_state();
  }

  void keep_hybrid_state() {
    now_ = hybrid_.clock();
    for (std::size_t i = 0; i < system_.size; ++i) {
      states_[i].value = hybrid_.state(i);
      states_[i].rates[0] = hybrid_.rate(i);
    }
    for (std::size_t k = 0; k < margins_.size(); ++k) {
      margins_[k].value = hybrid_.event(System::margin, k);
      margins_[k].rate = hybrid_.event(System::margin_rate, k);
    }
  }

  /// Hairer's test: the last two stages are at one time, and so show the largest eigenvalue. It
  /// takes in the derivatives: where they limit the steps, the state shows nothing but rounding.
  bool is_stiff(std::size_t lane) {
    constexpr double least_stiffness = 1;  // times the step; the method is stable up to 3.3
    double rates = 0, values = 0;
    for (std::size_t i = 0; i < system_.size; ++i) {
      State& state = states_[i];
      T apart = combined(state, dormand_prince.a[6], 6) - combined(state, dormand_prince.a[5], 5);
      rates += std::pow(at(state.rates[6], lane) - at(state.rates[5], lane), 2);
      values += std::pow(at(apart, lane), 2);
    }
    return rates > least_stiffness * least_stiffness * values;
  }

  [[gnu::noinline]] void give_up_slow_lanes(std::size_t attempts) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      double& now = at(now_, lane);
      const bool stalled = !(at(proposal_, lane) > 1e-15 * task_.longest_step);
      if (now >= task_.end() || !(stalled || task_.is_too_slow(attempts, now))) continue;
      if (lane < busy_)
        endings_[lane] = !stalled && is_stiff(lane) ? Ending::stiff : Ending::failed;
      now = task_.end();
      next_[lane] = task_.count;
    }
  }

  const SystemTask& task_;
  const System& system_;
  Ending* endings_;
  std::size_t busy_;  ///< the lanes with a solution of their own
  Hybrid<T> hybrid_;
  StateArray<State> states_;
  StateArray<Margin> margins_;
  T now_;
  T proposal_;      ///< for the next step
  Indices next_{};  ///< the first time that is still to be observed
};

}  // namespace pendula::integrate::lanes
