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
  using End = StepEnd<T, links>;

  /// How often each joint has changed its regime since the last whole step.
  using Changes = std::array<V, links>;

  /// The smooth step of so many seconds between two ends. All must outlive it.
  DenseStep(const Model& model, const End& from, End& end, const T& step)
      : model_{model}, from_(from), end_(end), step_(step) {}

  /// A link's angle over the whole step, until that is cut short.
  Polynomial<T, 5> path(int link) const {
    const auto jet = [&](const End& at) {
      return std::array<T, 3>{at.state.angle[link], step_ * at.state.rate[link],
                              (step_ * step_) * at.dynamics.acceleration[link]};
    };
    return quintic_through(jet(from_), jet(end_));
  }

  /// Moves the end back to where the regime ends, gives it the regime that follows, and counts the
  /// change. Returns the share of the step up to there. No lane's result depends on its neighbours.
  T cut_short(Changes& changes) {
    if (!model_.model.dry) return T(1.0);
    std::array<Mask, links> doubtful;
    for (int joint = 0; joint < links; ++joint)
      doubtful[joint] = changes[joint] < most_changes && may_end(joint);
    if (any(either(doubtful)) && any(either(doubtful) && may_move()))
      return cut_at_first_change(doubtful, changes);
    changes.fill(V(0.0));
    return T(1.0);
  }

 private:
  /// A joint on the brink of sticking could change its regime for ever. After so many changes it
  /// sticks for a step, which the other joint may still cut short.
  static constexpr double most_changes = 6;

  using Paths = std::array<Polynomial<T, 6>, links>;

  static Mask either(const std::array<Mask, links>& masks) {
    Mask result = masks[0];
    for (int joint = 1; joint < links; ++joint) result = result || masks[joint];
    return result;
  }

  /// A joint may turn twice within a step, so the sign at its end is not enough. The cubic through
  /// the rates at both ends lies within its Bézier points. A joint that sticks always may end.
  Mask may_end(int joint) const {
    const V& sense = from_.regime[joint];
    const auto heading = [&](const End& at, double share_of_step) {
      const V rate = value_of(model::at_joint(at.state.rate, joint));
      const V pull = value_of(model::at_joint(at.dynamics.acceleration, joint));
      return sense * (rate + (share_of_step * value_of(step_)) * pull) <= 0.0;
    };
    return heading(from_, 1.0 / 3) || heading(end_, -1.0 / 3) || heading(end_, 0);
  }

  /// Once friction holds every joint, nothing changes any more.
  Mask may_move() const {
    using model::abs;
    std::array<Mask, links> loose;
    for (int joint = 0; joint < links; ++joint)
      loose[joint] = V(0.0) < abs(from_.regime[joint]) || from_.dynamics.reserve[joint] <= 0.0;
    return either(loose);
  }

  template <class Curves, class U>
  model::State<T, links> state_on(const Curves& paths, const U& u) const {
    const T per_step = 1.0 / step_;
    model::State<T, links> state;
    for (int link = 0; link < links; ++link) {
      state.angle[link] = paths[link].at(u);
      state.rate[link] = per_step * paths[link].slope().at(u);
    }
    return state;
  }

  [[gnu::noinline, gnu::flatten]] T cut_at_first_change(const std::array<Mask, links>& doubtful,
                                                        Changes& changes) {
    // The motion goes on from the path, whose rates one more evaluation makes as good as the
    // step's.
    std::array<Polynomial<T, 5>, links> quintics;
    for (int link = 0; link < links; ++link) quintics[link] = path(link);
    const auto middle = model_(state_on(quintics, 0.5), from_.regime);
    Paths paths;
    for (int link = 0; link < links; ++link)
      paths[link] = with_bend_at_middle(quintics[link], step_ * step_ * middle.acceleration[link]);

    T share(1.0);
    std::array<T, links> ends;
    model::Regime<T, links> sides;
    for (int joint = 0; joint < links; ++joint) {
      ends[joint] = T(2.0);
      sides[joint] = V(1.0);
      // The torque on a joint that sticks may pass one limit and then the other within a step.
      Mask lanes = doubtful[joint];
      for (int side = 1; side >= -1 && any(lanes); side -= 2) {
        const T fall = first_fall(margin(paths, middle, side, joint), lanes);
        const Mask sooner = value_of(fall) < value_of(ends[joint]);
        ends[joint] = select(sooner, fall, ends[joint]);
        sides[joint] = select(sooner, V(side), sides[joint]);
        lanes = lanes && from_.regime[joint] == 0.0;
      }
      share = select(value_of(ends[joint]) < value_of(share), ends[joint], share);
    }
    std::array<Mask, links> ended;
    for (int joint = 0; joint < links; ++joint) {
      ended[joint] = value_of(ends[joint]) == value_of(share);
      changes[joint] = select(value_of(share) < 1.0,
                              changes[joint] + select(ended[joint], V(1.0), V(0.0)), V(0.0));
    }
    if (any(either(ended))) change_regime(state_on(paths, share), ended, sides, changes);
    return share;
  }

  /// Positive while the joint's regime holds: its rate or, if it sticks, the friction that it has
  /// to spare against slipping to that `side`.
  Polynomial<T, 5> margin(const Paths& paths, const model::Dynamics<T, links>& middle, double side,
                          int joint) const {
    const auto spare = [&](const model::Dynamics<T, links>& at) {
      using model::abs;
      return at.reserve[joint] + abs(at.holding[joint]) - side * at.holding[joint];
    };
    const V first = spare(from_.dynamics);
    const V rise = spare(end_.dynamics) - first;
    const V bulge = 4.0 * (spare(middle) - first) - 2.0 * rise;
    const std::array<V, 6> stuck{first, rise + bulge, -bulge, V(0.0), V(0.0), V(0.0)};

    auto turning = paths[joint];
    for (std::size_t i = 0; joint > 0 && i < turning.c.size(); ++i) {
      turning.c[i] = turning.c[i] - paths[joint - 1].c[i];
    }
    Polynomial<T, 5> result = turning.slope();
    for (std::size_t i = 0; i < result.c.size(); ++i) {
      result.c[i] =
          select(from_.regime[joint] == 0.0, T(stuck[i]), from_.regime[joint] * result.c[i]);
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

  /// Moves the end to the `state` in which the regime of the `ended` joints ends.
  void change_regime(model::State<T, links> state, const std::array<Mask, links>& ended,
                     const model::Regime<T, links>& sides, const Changes& changes) {
    const Mask lanes = either(ended);
    // The other lanes sit this out as if they slid, which asks for no evaluation.
    model::Regime<T, links> regime;
    for (int joint = 0; joint < links; ++joint) {
      const V next = select(end_.regime[joint] == 0.0, sides[joint], V(0.0));
      regime[joint] = select(ended[joint], next, select(lanes, end_.regime[joint], V(1.0)));
    }
    release_joints(model_, state, regime);
    for (int joint = 0; joint < links; ++joint) {
      regime[joint] =
          select(ended[joint] && V(most_changes) <= changes[joint], V(0.0), regime[joint]);
      stop_joint(state, joint, ended[joint] && (regime[joint] == 0.0));
    }
    end_.replace(lanes, {state, model_(state, regime), regime});
  }

  OutOfLine<Model> model_;
  const End& from_;
  End& end_;
  const T& step_;
};

}  // namespace pendula::integrate
