// The reference solver for a System, which also takes over the solutions that are stiff.
#include "integrate/cvode/cvode_session.hpp"
#include "integrate/cvode/dip_watch.hpp"
#include "integrate/interpreted/hybrid.hpp"

namespace pendula::integrate {
namespace {

class CvodeSystem final : public Flow {
 public:
  CvodeSystem(const SystemTask& task, std::size_t solution, bool stiff)
      : task_(task),
        // CVODE's norm is a mean, which derivatives that are all zero would thin out.
        size_(task.gives_values(solution) ? task.system->order : task.system->size),
        hybrid_(task, solution),
        session_(CvodeSession::of_this_thread(
            {static_cast<int>(size_), static_cast<int>(task.system->switches.size()), 0, stiff})),
        levels_(task.system->switches.size()),
        watches_(levels_.size()) {}

  Ending solve() {
    constexpr double steps_of_restart = 100;  // the order climbs from one again
    restart();
    std::size_t next = 0;
    for (double steps = 0, now = 0; next < task_.count; ++steps) {
      const double before = now;
      const auto outcome = session_.step(task_.end() + task_.longest_step, now);
      if (outcome == CvodeSession::Outcome::failed || task_.is_too_slow(steps, now))
        return Ending::failed;
      std::size_t changed = first_change(outcome == CvodeSession::Outcome::root, now);
      const double stop = hybrid_.next_stop();
      if (stop < now) now = stop, changed = none;
      for (; next < task_.count && task_.times[next] < now; ++next) {
        interpolate(std::max(task_.times[next], before));
        hybrid_.observe({next});
      }
      if (changed == none && now < stop) continue;
      interpolate(now);
      hybrid_.settle({changed}, 0);
      restart();
      if (changed == none) steps = std::max(0.0, steps - steps_of_restart);
    }
    return Ending::done;
  }

  void rates(double time, const double* state, double* out) const override {
    place(time, state);
    hybrid_.evaluate_rates();
    for (std::size_t i = 0; i < size_; ++i) out[i] = hybrid_.rate(i);
  }

  void margins(double time, const double* state, double* out) const override {
    place(time, state);
    hybrid_.evaluate_events();
    for (std::size_t k = 0; k < levels_.size(); ++k) out[k] = margin(k);
  }

 private:
  static constexpr std::size_t none = Hybrid<double>::none;

  double margin(std::size_t k) const {
    return hybrid_.event(model::System::margin, k) - levels_[k];
  }

  void place(double time, const double* state) const {
    hybrid_.clock() = time;
    std::copy_n(state, size_, &hybrid_.state(0));
  }

  void interpolate(double time) {
    session_.interpolate(time);
    place(time, session_.columns()[0]);
  }

  /// The switch that changed first in the last step, whose end moves back to that time.
  std::size_t first_change(bool at_root, double& now) {
    const double reached = now;
    std::size_t first = none;
    for (std::size_t k = 0; k < levels_.size(); ++k) {
      const auto margin_at = [&](double time) {
        interpolate(time);
        hybrid_.evaluate_events();
        return margin(k);
      };
      if (at_root && first == none && session_.margin_ended(static_cast<int>(k))) first = k;
      const std::optional<double> dip = watches_[k].pass(reached, margin_at(reached), margin_at);
      if (dip && *dip < now) now = *dip, first = k;
    }
    return first;
  }

  /// The events must have been evaluated.
  void restart() {
    for (std::size_t k = 0; k < levels_.size(); ++k) {
      levels_[k] = std::min(0.0, hybrid_.event(model::System::margin, k)) - task_.margin_slack();
      watches_[k] = {hybrid_.clock(), margin(k)};
    }
    std::copy_n(&hybrid_.state(0), size_, session_.columns()[0]);
    session_.restart(*this, hybrid_.clock(), task_.tolerance, task_.longest_step, task_.floor);
  }

  const SystemTask& task_;
  std::size_t size_;
  mutable Hybrid<double> hybrid_;  ///< its slots are scratch space
  CvodeSession& session_;
  std::vector<double> levels_;
  std::vector<DipWatch> watches_;
};

}  // namespace

Ending solve_by_cvode(const SystemTask& task, std::size_t solution, bool stiff) {
  return CvodeSystem(task, solution, stiff).solve();
}

}  // namespace pendula::integrate
