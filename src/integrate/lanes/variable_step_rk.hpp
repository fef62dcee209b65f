// The stepper for two links, whose velocity terms are too strong for an explicit multistep method.
// Each lane takes Runge–Kutta steps of its own: short while a link whips round, long in between,
// and ending wherever a joint turns. The states at the observer's even knots are interpolated.
#pragma once

#include "integrate/lanes/kernel.hpp"
#include "integrate/steppers/dense_step.hpp"

namespace pendula::integrate::lanes {

/// Like Stormer, it gives rates as h φ′. Its times are counted in the intervals between knots.
template <class Model>
class VariableStepRk {
 public:
  using T = typename Model::Number;
  using V = model::Value<T>;
  using State = model::State<T, 2>;

  [[gnu::noinline]] VariableStepRk(const Model& model, const State& initial, double interval)
      : model_(model), from_(OutOfLine<Model>{model}.start(initial)), interval_(interval) {
    const auto& k = model.k;
    const T inverse_determinant = 1.0 / (k[Model::a] - k[Model::c] * k[Model::c]);
    rest_rate2_ = 0.25 * ((k[Model::g1] + k[Model::a] * k[Model::g2]) * inverse_determinant);
    const T top_rate2 = weight_of_rest * rest_rate2_ +
                        2.0 * (k[Model::a] * inverse_determinant * model.energy(initial));
    per_top_rate2_ = 1.0 / (usual * usual * top_rate2);
    prepare(from_.state, now_);
  }

  template <class Observe>
  void run(std::size_t intervals, const Observe& observe) {
    // Not a member: for one indexed array, a GPU would keep the whole stepper in memory.
    Ring ring;
    easing_ = easing_by_end / static_cast<double>(intervals);
    for (int link = 0; link < 2; ++link)
      ring[0][link] = {from_.state.angle[link], interval_ * from_.state.rate[link]};
    ring.fill(ring[0]);
    for (std::size_t n = 0; n < intervals;) {
      const std::size_t last = std::min(n + observed_at_once, intervals);
      while (awaited_ <= static_cast<long>(last)) take_step(ring, n);
      for (; n < last; ++n) observe(n, ring[n % ring_size], ring[(n + 1) % ring_size]);
    }
  }

 private:
  using End = StepEnd<T, 2>;
  using Joints = model::Joints;
  using Orientation = typename Model::Orientation;
  using Pair = typename Model::Pair;

  /// Steps. The usual one is the first of a lively swing at its top speed.
  static constexpr double shortest = 0.5, usual = 1.4, longest = 8;
  /// A small swing's knots lie close for the jumps of dry friction, so its steps may span more.
  static constexpr double weight_of_rest = 6;
  /// A late error has less time to grow, so the squared rate counts for this share less at the end.
  static constexpr double easing_by_end = 0.6;
  static constexpr std::size_t observed_at_once = 16;  ///< fewer mispredicted ends of loops
  static constexpr std::size_t ring_size = 32;
  static_assert(observed_at_once + longest < ring_size);
  using Ring = std::array<std::array<Jet<T, 2>, 2>, ring_size>;  ///< the jets at the next knots

  /// For a step from this state and time. Its length follows the state, rather than an estimate of
  /// the error, so that the objective stays smooth in the parameters. Two inlined copies would
  /// round differently.
  [[gnu::noinline, gnu::flatten]] void prepare(const State& state, const T& time) {
    const auto& rate = state.rate;
    const T folding = rate[1] - rate[0];  // it changes the mass matrix
    const T rate2 = rest_rate2_ + rate[0] * rate[0] + (0.5 * rate[1]) * rate[1] + folding * folding;
    const T share = rate2 * (per_top_rate2_ * (1.0 - easing_ * time));
    const T per_length =
        sqrt(clamped(share, V(1 / (longest * longest)), V(1 / (shortest * shortest))));
    orientation_ = Orientation::at(state.angle);
    per_length_ = per_length;
    length_ = 1.0 / per_length;
  }

  /// Advances the sines and cosines of the step's start by Taylor's series to x⁶, whose error is of
  /// a higher order than the method's own. In z = x / 6 and y = z² − 10/36 both series are
  /// depressed and have one leading coefficient, 6⁵ / 5!, which saves three multiplications. No sum
  /// is of two bare products: a compiler may fuse either, and Clang does not choose alike for each
  /// vector.
  Orientation turned(const Pair& mean_rates, const T& step) const {
    constexpr double leading = 7776.0 / 120;
    Orientation now;
    for (int i = 0; i < 2; ++i) {
      const T z = ((1.0 / 6) * step) * (i == 0 ? mean_rates[0] : mean_rates[0] - mean_rates[1]);
      const T y = z * z - 10.0 / 36;
      const T quadratic = y * y + 20.0 / 1296;
      const T sine = z * quadratic, versine = (quadratic + 40.0 / 1296) * y + 1600.0 / 46656;
      const T &s = orientation_.sine[i], &c = orientation_.cosine[i];
      now.sine[i] = (s - (leading * s) * versine) + (leading * c) * sine;
      now.cosine[i] = (c - (leading * c) * versine) - (leading * s) * sine;
    }
    return now;
  }

  /// One step within the present regime. It also prepares the next.
  template <Joints Known>
  [[gnu::noinline, gnu::flatten]] void stages() {
    constexpr int last = bogacki_shampine_5.stages - 1;
    RungeKuttaStep<T, 2> method(bogacki_shampine_5, from_, step_);
    // Each pose is found a stage ahead, while the processor waits for the accelerations.
    auto pose = model_.pose_of(turned(method.rates_to(0, 1).angle, step_));
    PENDULA_GPU_UNROLL()
    for (int stage = 1; stage < last; ++stage) {
      const auto [to_next, rates] = method.rates_to(stage, stage + 1);
      method.set(stage, model_.template dynamics<Known>(pose, rates, from_.regime).acceleration);
      pose = model_.pose_of(turned(to_next, step_));
    }
    end_.state = method.state(last);
    const auto dynamics = model_.template dynamics<Known>(pose, end_.state.rate, from_.regime);
    end_.dynamics.acceleration = dynamics.acceleration;
    if (Known == Joints::unknown) end_.dynamics = dynamics;  // the rest is of joints that stick
    prepare(end_.state, then_);
  }

  /// The copies of the stages round differently, so each lane's own regime chooses its copy.
  void smooth_step() {
    constexpr bool many = V::lanes > 1;  // a single lane gains nothing by further copies
    const V senses = abs(from_.regime[0] * from_.regime[1]);
    if (!many || !any(senses == 1.0)) return stages<Joints::unknown>();
    model_.loaded ? stages<Joints::sliding_under_load>() : stages<Joints::sliding>();
    if (any(senses == 0.0)) [[unlikely]] {
      const End sliding = end_;
      prepare(from_.state, now_);
      stages<Joints::unknown>();
      end_.replace(senses == 1.0, sliding);
      prepare(end_.state, then_);
    }
  }

  /// The ring's knots from `observed` on are still needed.
  [[gnu::noinline, gnu::flatten]] void take_step(Ring& ring, std::size_t observed) {
    const T length = length_, per_length = per_length_;
    step_ = interval_ * length;
    then_ = now_ + length;
    // A lane that is far ahead waits, and will take the same step again.
    const V& whole = value_of(then_);
    const V room(static_cast<double>(observed + ring_size));
    // With their bounds known before the stages, a mispredicted end of a loop costs little.
    const auto last = static_cast<long>(-least(select(whole < room, -whole, V(0.0))));
    const auto reached = static_cast<long>(least(whole));

    smooth_step();
    DenseStep dense(model_, from_, end_, step_);
    write(ring, {dense.path(0), dense.path(1)}, per_length, last);

    auto changes = changes_;
    const T share = dense.cut_short(changes);
    if (any(value_of(share) < 1.0 || room <= whole)) {
      const auto goes = whole < room;
      now_ = select(goes, now_ + length * share, now_);
      for (int j = 0; j < 2; ++j) changes_[j] = select(goes, changes[j], changes_[j]);
      from_.replace(goes, end_);
      end_.regime = from_.regime;
      prepare(from_.state, now_);
      awaited_ = 1 + static_cast<long>(least(value_of(now_)));
    } else {
      now_ = then_;
      changes_ = changes;
      from_ = end_;
      awaited_ = 1 + reached;
    }
  }

  /// Each lane's knots after its present time. What it writes beyond its step, its next one
  /// replaces.
  [[gnu::noinline, gnu::flatten]] void write(Ring& ring,
                                             const std::array<Polynomial<T, 5>, 2>& paths,
                                             const T& per_length, long last) const {
    for (long n = awaited_; n <= last; ++n) {
      const T u = (static_cast<double>(n) - now_) * per_length;
      const auto ahead = V(0.0) < value_of(u);
      for (int link = 0; link < 2; ++link) {
        const auto [angle, slope] = paths[link].with_slope(u);
        Jet<T, 2>& jet = ring[n % ring_size][link];
        jet[0] = select(ahead, angle, jet[0]);
        jet[1] = select(ahead, per_length * slope, jet[1]);
      }
    }
  }

  Model model_;
  End from_;         ///< the next step's start
  End end_ = from_;  ///< has the same regime until a step is cut short
  T step_;           ///< in seconds
  double interval_;
  Orientation orientation_;
  T length_, per_length_;
  /// These are squared rates. At rest there is a share of the two modes' squared frequencies, and
  /// at most what the initial energy allows.
  T rest_rate2_;
  T per_top_rate2_;
  double easing_ = 0;  ///< for each interval
  T now_{0.0}, then_;
  long awaited_ = 1;  ///< the first knot that a lane has not reached
  typename DenseStep<Model>::Changes changes_{V(0.0), V(0.0)};
};

}  // namespace pendula::integrate::lanes
