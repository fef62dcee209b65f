// A Runge–Kutta step as a continuous motion, cut short where a joint turns, sticks or breaks loose.
#pragma once

#include "integrate/steppers/polynomial.hpp"
#include "integrate/steppers/runge_kutta.hpp"

namespace pendula::integrate {

template <class Model>
class DenseStep {
 public:
  static constexpr int links = Model::links;
  using T = typename Model::Number;
  using V = model::Value<T>;
  using Mask = model::Mask<T>;
  using Knot = typename RungeKutta<Model>::Knot;

  /// A joint on the brink of sticking could change its regime for ever. After so many changes in a
  /// row, a step is taken whole.
  static constexpr int most_changes = 6;

  /// Follows the motion from `from` for `step` seconds or, in the `watched` lanes, until its regime
  /// ends. No lane's result depends on its neighbours.
  [[gnu::noinline, gnu::flatten]] DenseStep(RungeKutta<Model>& method, const Knot& from,
                                            const T& step, const Mask& watched)
      : end(method.smooth_step(from, step)) {
    const T square = step * step;
    const auto jet = [&](const Knot& knot, int link) {
      return std::array<T, 3>{knot.state.angle[link], step * knot.state.rate[link],
                              square * knot.dynamics.acceleration[link]};
    };
    for (int link = 0; link < links; ++link) {
      path[link] = path_through(jet(from, link), jet(end, link));
    }
    if (!method.model().dry) return;
    std::array<Mask, links> doubtful;
    for (int joint = 0; joint < links; ++joint) {
      doubtful[joint] = watched && may_end(from, value_of(step), joint);
    }
    if (any(either(doubtful))) cut_short(method, from, step, doubtful);
  }

  Knot end;                         ///< in the regime that follows
  T share{1.0};                     ///< of the step, up to `end`
  std::array<Path<T>, links> path;  ///< over the whole step

 private:
  static Mask either(const std::array<Mask, links>& masks) {
    Mask result = masks[0];
    for (int joint = 1; joint < links; ++joint) result = result || masks[joint];
    return result;
  }

  /// A joint may turn twice within a step, so the sign at its end is not enough. The cubic through
  /// the rates at both ends lies within its Bézier points.
  Mask may_end(const Knot& from, const V& step, int joint) const {
    const V& sense = from.regime[joint];
    const auto heading = [&](const Knot& knot, double share_of_step) {
      const V rate = value_of(model::at_joint(knot.state.rate, joint));
      const V pull = value_of(model::at_joint(knot.dynamics.acceleration, joint));
      return sense * (rate + (share_of_step * step) * pull) < 0.0;
    };
    return (sense == 0.0) || heading(from, 1.0 / 3) || heading(end, -1.0 / 3) || heading(end, 0);
  }

  template <class U>
  model::State<T, links> state_on_path(const U& u, const T& step) const {
    const T per_step = 1.0 / step;
    model::State<T, links> state;
    for (int link = 0; link < links; ++link) {
      state.angle[link] = path[link].at(u);
      state.rate[link] = per_step * path[link].slope().at(u);
    }
    return state;
  }

  [[gnu::noinline, gnu::flatten]] void cut_short(const RungeKutta<Model>& model, const Knot& from,
                                                 const T& step,
                                                 const std::array<Mask, links>& doubtful) {
    // The motion goes on from the path, whose rates one more evaluation makes as good as the
    // step's.
    const auto middle = model(state_on_path(0.5, step), from.regime);
    for (int link = 0; link < links; ++link) {
      const T excess = step * step * middle.acceleration[link] - path[link].slope().slope().at(0.5);
      bend_middle(path[link], select(either(doubtful), excess, T(0.0)));
    }

    std::array<T, links> ends;
    model::Regime<T, links> sides;
    for (int joint = 0; joint < links; ++joint) {
      sides[joint] = model::sign(select(middle.reserve[joint] < end.dynamics.reserve[joint],
                                        middle.holding[joint], end.dynamics.holding[joint]));
      ends[joint] = T(2.0);
      if (!any(doubtful[joint])) continue;
      ends[joint] = first_fall(margin(from, middle, sides[joint], joint), doubtful[joint]);
      share = select(value_of(ends[joint]) < value_of(share), ends[joint], share);
    }
    std::array<Mask, links> ended;
    for (int joint = 0; joint < links; ++joint) {
      ended[joint] = value_of(ends[joint]) == value_of(share);
    }
    if (any(either(ended))) change_regime(model, state_on_path(share, step), ended, sides);
  }

  /// Positive while the joint's regime holds: its rate or, if it sticks, the friction that it has
  /// to spare against slipping to that `side`.
  Polynomial<T, 5> margin(const Knot& from, const model::Dynamics<T, links>& middle, const V& side,
                          int joint) const {
    const auto spare = [&](const model::Dynamics<T, links>& at) {
      using model::abs;
      return at.reserve[joint] + abs(at.holding[joint]) - side * at.holding[joint];
    };
    const V first = spare(from.dynamics);
    const V rise = spare(end.dynamics) - first;
    const V bulge = 4.0 * (spare(middle) - first) - 2.0 * rise;
    const std::array<V, 6> stuck{first, rise + bulge, -bulge, V(0.0), V(0.0), V(0.0)};

    Path<T> turning = path[joint];
    for (std::size_t i = 0; joint > 0 && i < turning.c.size(); ++i) {
      turning.c[i] = turning.c[i] - path[joint - 1].c[i];
    }
    Polynomial<T, 5> result = turning.slope();
    for (std::size_t i = 0; i < result.c.size(); ++i) {
      result.c[i] =
          select(from.regime[joint] == 0.0, T(stuck[i]), from.regime[joint] * result.c[i]);
    }
    return result;
  }

  /// The share of the step at which a margin first turns negative, or 2.
  [[gnu::noinline, gnu::flatten]] static T first_fall(const Polynomial<T, 5>& margin,
                                                      const Mask& lanes) {
    Polynomial<V, 5> plain;
    for (std::size_t i = 0; i < plain.c.size(); ++i) plain.c[i] = value_of(margin.c[i]);
    // A joint that was let go a moment early begins with a dip, which is no turn.
    const Mask under_way = (V(1e-12) < plain.c[0]) || (V(0.0) < plain.c[1]);
    const V lowest = trough(plain);
    const Mask dips = under_way && (V(0.0) < lowest) && (plain.at(lowest) < 0.0);
    const Mask falls = lanes && (dips || (plain.at(1.0) < 0.0));
    if (!any(falls)) return T(2.0);
    return select(falls, descent(margin, plain, select(dips, lowest, V(1.0))), T(2.0));
  }

  /// Moves `end` to the `state` in which the regime of the `ended` joints ends.
  void change_regime(const RungeKutta<Model>& model, const model::State<T, links>& state,
                     const std::array<Mask, links>& ended, const model::Regime<T, links>& sides) {
    const Mask changes = either(ended);
    // The other lanes sit this out as if they slid, since they must keep their regimes.
    const model::Regime<T, links> kept = end.regime;
    model::Regime<T, links> regime;
    for (int joint = 0; joint < links; ++joint) {
      end.state.angle[joint] = select(changes, state.angle[joint], end.state.angle[joint]);
      end.state.rate[joint] = select(changes, state.rate[joint], end.state.rate[joint]);
      const V next = select(kept[joint] == 0.0, sides[joint], V(0.0));
      regime[joint] = select(ended[joint], next, select(changes, kept[joint], V(1.0)));
    }
    release_joints(model, end.state, regime);
    for (int joint = 0; joint < links; ++joint) {
      stop_joint(end.state, joint, ended[joint] && (regime[joint] == 0.0));
      end.regime[joint] = select(changes, regime[joint], kept[joint]);
    }
    end.dynamics = model(end.state, end.regime);
  }
};

}  // namespace pendula::integrate
