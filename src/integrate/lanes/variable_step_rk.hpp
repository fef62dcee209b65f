// The stepper for two links, whose velocity terms are too strong for an explicit multistep method.
// Each lane takes Runge–Kutta steps of its own: short while a link whips round, long in between,
// and ending wherever a joint turns. The states at the observer's even knots are interpolated.
#pragma once

#include "integrate/lanes/kernel.hpp"
#include "integrate/steppers/dense_step.hpp"

namespace pendula::integrate::lanes {

/// A model within one step. Its sines and cosines are advanced from those at the step's start, by
/// Taylor's series in the increment, whose error is of a higher order than the method's own.
template <class Model>
struct WithinStep : Model {
  using T = typename Model::Number;

  typename Model::Pair first_angle;
  typename Model::Orientation first;

  WithinStep(const Model& model, const typename Model::Pair& angle) : Model(model) { begin(angle); }

  void begin(const typename Model::Pair& angle) {
    first_angle = angle;
    first = Model::Orientation::at(angle);
  }

  auto operator()(const model::State<T, 2>& state, const model::Regime<T, 2>& regime) const {
    typename Model::Orientation now;
    for (int link = 0; link < 2; ++link) {
      const T x = state.angle[link] - first_angle[link];
      const T square = x * x;
      const T sine = x + (x * square) * (square * ((-1.0 / 5040) * square + 1.0 / 120) - 1.0 / 6);
      const T cosine = square * (square * ((-1.0 / 720) * square + 1.0 / 24) - 0.5) + 1.0;
      now.sine[link] = first.sine[link] * cosine + first.cosine[link] * sine;
      now.cosine[link] = first.cosine[link] * cosine - first.sine[link] * sine;
    }
    return Model::dynamics(now, state, regime);
  }
};

/// Like Stormer, it gives rates as h φ′. Its times are counted in the grid's intervals.
template <class Model>
class VariableStepRk {
 public:
  using T = typename Model::Number;
  using V = model::Value<T>;
  using State = model::State<T, 2>;

  [[gnu::noinline]] VariableStepRk(const Model& model, const State& initial, double interval)
      : model_(model, initial.angle),
        method_(bogacki_shampine_5, model_),
        knot_(method_.start(initial)),
        interval_(interval) {
    const auto& k = model.k;
    const T inverse_determinant = 1.0 / (k[Model::a] - k[Model::c] * k[Model::c]);
    rest_rate2_ = 0.25 * ((k[Model::g1] + k[Model::a] * k[Model::g2]) * inverse_determinant);
    top_rate2_ = rest_rate2_ + 2.0 * (k[Model::a] * inverse_determinant * model.energy(initial));
  }

  template <class Observe>
  void run(std::size_t intervals, const Observe& observe) {
    // Not a member: for one indexed array, a GPU would keep the whole stepper in memory.
    Ring ring;
    for (int link = 0; link < 2; ++link)
      ring[0][link] = {knot_.state.angle[link], interval_ * knot_.state.rate[link]};
    ring.fill(ring[0]);
    for (std::size_t n = 0; n < intervals; ++n) {
      while (any_lags(n + 1)) take_step(n + 1, ring);
      observe(n, ring[n % ring_size], ring[(n + 1) % ring_size]);
    }
  }

 private:
  using Step = DenseStep<WithinStep<Model>>;
  using Knot = typename Step::Knot;

  static constexpr double shortest = 0.5, longest = 8;  ///< steps
  static constexpr double most_lead = 8;                ///< of a lane, over the observer
  static constexpr std::size_t ring_size = 32;
  static_assert(most_lead + longest < ring_size);
  using Ring = std::array<std::array<Jet<T, 2>, 2>, ring_size>;  ///< the jets at the next knots

  bool any_lags(std::size_t awaited) const {
    const bool lags = any(value_of(now_) < static_cast<double>(awaited));
#ifdef __CUDA_ARCH__
    return __any_sync(__activemask(), lags);  // a warp's threads step together, as lanes do
#else
    return lags;
#endif
  }

  /// A step is about two intervals at the top speed. It follows the state, rather than an estimate
  /// of the error, so that the objective stays smooth in the parameters.
  T steps_per_interval() const {
    const auto& rate = knot_.state.rate;
    const T folding = rate[1] - rate[0];  // it changes the mass matrix
    const T rate2 = rest_rate2_ + rate[0] * rate[0] + 0.5 * (rate[1] * rate[1]) + folding * folding;
    return clamped(0.5 * sqrt(rate2 / top_rate2_), V(1 / longest), V(1 / shortest));
  }

  /// `awaited` is the grid point whose state the observer needs next.
  [[gnu::noinline, gnu::flatten]] void take_step(std::size_t awaited, Ring& ring) {
    model_.begin(knot_.state.angle);
    const T per_length = steps_per_interval();
    const T length = 1.0 / per_length;
    const Step dense(method_, knot_, interval_ * length, changes_ < Step::most_changes);

    // A lane that is far ahead waits, and will take the same step again.
    const auto goes = value_of(now_) < static_cast<double>(awaited) + most_lead;
    const T then = select(goes, now_ + length * dense.share, now_);
    // What a lane writes beyond its own step, its next step replaces.
    for (long n = awaited; any(V(static_cast<double>(n)) <= value_of(then)); ++n) {
      const T u = (static_cast<double>(n) - now_) * per_length;
      const auto ahead = V(0.0) < value_of(u);
      for (int link = 0; link < 2; ++link) {
        const auto [angle, slope] = dense.path[link].with_slope(u);
        Jet<T, 2>& jet = ring[n % ring_size][link];
        jet[0] = select(ahead, angle, jet[0]);
        jet[1] = select(ahead, per_length * slope, jet[1]);
      }
    }
    now_ = then;
    const V in_a_row = select(value_of(dense.share) < 1.0, changes_ + 1.0, V(0.0));
    changes_ = select(goes, in_a_row, changes_);
    move_to(dense.end, goes);
  }

  void move_to(const Knot& end, const model::Mask<T>& lanes) {
    const auto take = [&](auto& own, const auto& fresh) {
      for (int i = 0; i < 2; ++i) own[i] = select(lanes, fresh[i], own[i]);
    };
    take(knot_.state.angle, end.state.angle);
    take(knot_.state.rate, end.state.rate);
    take(knot_.dynamics.acceleration, end.dynamics.acceleration);
    take(knot_.dynamics.holding, end.dynamics.holding);
    take(knot_.dynamics.reserve, end.dynamics.reserve);
    take(knot_.regime, end.regime);
  }

  WithinStep<Model> model_;
  RungeKutta<WithinStep<Model>> method_;
  Knot knot_;
  double interval_;
  /// These are squared rates. At rest there is a share of the two modes' squared frequencies, and
  /// at most what the initial energy allows.
  T rest_rate2_;
  T top_rate2_;
  T now_{0.0};
  V changes_{0.0};  ///< steps in a row that a change of regime cut short
};

}  // namespace pendula::integrate::lanes
