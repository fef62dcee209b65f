// The reference solver: a pendulum on CVODES, stopped and restarted at every turn.
#pragma once

#include <cmath>

#include "integrate/cvode/cvode_session.hpp"
#include "integrate/cvode/dip_watch.hpp"
#include "integrate/scalar.hpp"

namespace pendula::integrate {

/// The state is the links' angles, and then their rates. `Model` has double or dual numbers.
template <int Links, class T>
class CvodePendulum final : public Flow {
 public:
  using Model = model::Linkage<Links, T>;
  static constexpr int links = Model::links;

  CvodePendulum(const Model& model, int directions)
      : model_(model),
        directions_(directions),
        session_(CvodeSession::of_this_thread({2 * links, links, directions})) {
    for (int i = 0; i < Model::size; ++i) plain_.k[i] = model::value_of(model.k[i]);
    plain_.dry = model.dry;
    plain_.loaded = model.loaded;
  }

  /// Returns false if the solution is lost.
  bool solve(StateOf<Model> state, std::span<const double> times, double tolerance,
             const Visit<Model>& visit) {
    // Far beyond any swing; negative damping can spin a link ever faster.
    const double most_steps = 1e5 + 2e4 * times.back();
    regime_ = initial_regime(model_, model_.dry, state);
    std::size_t next = 0;
    for (; next < times.size() && times[next] <= 0; ++next) visit(next, state);
    restart(state, 0, tolerance);
    for (long steps = 0; next < times.size(); ++steps) {
      double now = 0;
      const auto outcome = session_.step(times.back() + 1, now);
      if (outcome == CvodeSession::Outcome::failed || static_cast<double>(steps) > most_steps) {
        return false;
      }
      Ended ended{};
      for (int j = 0; outcome == CvodeSession::Outcome::root && j < links; ++j) {
        ended[j] = session_.margin_ended(j);
      }
      if (model_.dry) stop_at_dip(now, ended);
      for (; next < times.size() && times[next] <= now; ++next) visit(next, state_at(times[next]));
      if (ended != Ended{}) restart(change_regime(state_at(now), ended), now, tolerance);
    }
    return true;
  }

  void rates(double /*time*/, const double* y, double* out) const override {
    const auto state = read<double>(&y);
    const auto dynamics = plain_(state, regime_);
    for (int i = 0; i < links; ++i) {
      out[i] = state.rate[i];
      out[links + i] = dynamics.acceleration[i];
    }
  }

  void sensitivity_rates(const double* const* columns, double* const* out) const override {
    const auto state = read<T>(columns);
    write_slopes({state.rate, model_(state, regime_).acceleration}, out);
  }

  void margins(double /*time*/, const double* y, double* out) const override {
    const auto state = read<double>(&y);
    model::Dynamics<double, links> dynamics{};
    if (std::ranges::count(regime_, 0.0) > 0) dynamics = plain_(state, regime_);
    for (int j = 0; j < links; ++j) out[j] = regime_margin(state, dynamics, regime_, j) + slack_;
  }

 private:
  using Ended = std::array<bool, links>;

  /// A margin that began at exactly zero would go unwatched until it had left zero, either way.
  static constexpr double least_slack = 1e-13;
  static constexpr double most_slack = 1e-7;

  /// Of the state in the session's columns.
  std::array<double, links> margins_now() const {
    std::array<double, links> values{};
    margins(0, session_.columns()[0], values.data());
    return values;
  }

  /// Moves the end of the last step back to the first dip within it.
  void stop_at_dip(double& now, Ended& ended) {
    const double reached = now;
    const std::array<double, links> at_end = margins_now();
    for (int j = 0; j < links; ++j) {
      const std::optional<double> dip = watches_[j].pass(reached, at_end[j], [&](double time) {
        session_.interpolate(time);
        return margins_now()[j];
      });
      if (!dip || *dip >= now) continue;
      now = *dip;
      ended = {};
      ended[j] = true;
    }
  }

  template <class U>
  model::State<U, links> read(const double* const* columns) const {
    const auto entry = [&](int row) {
      if constexpr (model::directions<U> == 0) {
        return columns[0][row];
      } else {
        return U(columns[0][row], [&](int i) { return i < directions_ ? columns[1 + i][row] : 0; });
      }
    };
    model::State<U, links> state;
    for (int i = 0; i < links; ++i) {
      state.angle[i] = entry(i);
      state.rate[i] = entry(links + i);
    }
    return state;
  }

  void write_slopes(const StateOf<Model>& state, double* const* columns) const {
    if constexpr (model::directions < T >> 0) {
      for (int d = 0; d < directions_; ++d) {
        for (int i = 0; i < links; ++i) {
          columns[d][i] = state.angle[i].slope[d];
          columns[d][links + i] = state.rate[i].slope[d];
        }
      }
    }
  }

  StateOf<Model> state_at(double time) {
    session_.interpolate(time);
    return read<T>(session_.columns());
  }

  void restart(const StateOf<Model>& state, double time, double tolerance) {
    double* const* columns = session_.columns();
    for (int i = 0; i < links; ++i) {
      columns[0][i] = model::value_of(state.angle[i]);
      columns[0][links + i] = model::value_of(state.rate[i]);
    }
    write_slopes(state, columns + 1);
    // The loads are iterated only twice, so for an instant a joint may neither hold nor slip. It is
    // then given more slack, until the motion has moved on.
    const bool chatters = time > 0 && time - last_restart_ < 1e-6;
    slack_ = chatters ? std::min(10 * slack_, most_slack) : least_slack;
    last_restart_ = time;
    const std::array<double, links> first = margins_now();
    for (int j = 0; j < links; ++j) watches_[j] = {time, first[j]};
    session_.restart(*this, time, tolerance);
  }

  /// A turn comes later or sooner as the parameters change, and the sensitivities jump by that
  /// delay times the jump in the accelerations.
  StateOf<Model> change_regime(StateOf<Model> state, const Ended& ended) {
    const auto before = model_(state, regime_);
    T delay(0.0);
    for (int j = 0; j < links; ++j) {
      if (!ended[j]) continue;
      if (!model_.dry) {
        regime_[j] = -regime_[j];
      } else if (regime_[j] == 0) {
        regime_[j] = model::sign(before.holding[j]);
      } else {
        const T rate = model::at_joint(state.rate, j);
        const double slope = model::value_of(model::at_joint(before.acceleration, j));
        if (slope != 0) delay = (-1 / slope) * (rate - model::value_of(rate));
        state = without_rate(state, j);
        regime_[j] = 0;
      }
    }
    if (!model_.dry) return state;

    release_joints(model_, state, regime_);
    const auto after = model_(state, regime_);
    for (int i = 0; i < links; ++i) {
      const double jump = model::value_of(before.acceleration[i] - after.acceleration[i]);
      state.rate[i] = state.rate[i] + jump * delay;
    }
    return state;
  }

  /// Takes away the rounding that the root finder left in a joint's rate, but not its derivatives.
  static StateOf<Model> without_rate(StateOf<Model> state, int joint) {
    const double rate = model::value_of(model::at_joint(state.rate, joint));
    for (int i = joint; i < links; ++i) state.rate[i] = state.rate[i] - rate;
    return state;
  }

  const Model& model_;
  model::Linkage<Links, double> plain_{};
  int directions_;
  CvodeSession& session_;
  model::Regime<double, links> regime_{};
  std::array<DipWatch, links> watches_;
  double slack_ = least_slack;
  double last_restart_ = 0;
};

}  // namespace pendula::integrate
