#include "model/mechanics.hpp"

#include <algorithm>
#include <cfloat>

#include "model/double_link.hpp"
#include "model/single_link.hpp"

namespace pendula::model {
namespace {

template <class Model>
Model model_of(const Mechanics& mechanics) {
  Model model{};
  std::copy_n(mechanics.coefficients.begin(), Model::size, model.k.begin());
  const Equations equations = mechanics.equations();
  model.dry = equations.dry;
  model.loaded = equations.loaded;
  return model;
}

template <int Links>
State<double, Links> state_of(const PerLink& angle, const PerLink& rate) {
  State<double, Links> state{};
  std::copy_n(angle.begin(), Links, state.angle.begin());
  std::copy_n(rate.begin(), Links, state.rate.begin());
  return state;
}

template <class Model>
PerLink acceleration_of(const Mechanics& mechanics, const PerLink& angle, const PerLink& rate) {
  const auto model = model_of<Model>(mechanics);
  auto state = state_of<Model::links>(angle, rate);
  const auto regime = initial_regime(model, model.dry, state);
  PerLink result{};
  std::ranges::copy(model(state, regime).acceleration, result.begin());
  return result;
}

template <class Model>
PerLink holding_of(const Mechanics& mechanics, const PerLink& angle, const PerLink& rate) {
  const auto model = model_of<Model>(mechanics);
  auto state = state_of<Model::links>(angle, rate);
  const auto dynamics = model(state, initial_regime(model, model.dry, state));
  PerLink shares{};
  for (int j = 0; j < Model::links; ++j) {
    const double limit = std::abs(dynamics.holding[j]) + dynamics.reserve[j];
    if (limit > 0) shares[j] = std::clamp(dynamics.holding[j] / limit, -1.0, 1.0);
  }
  return shares;
}

}  // namespace

Equations Mechanics::equations() const {
  Equations result{links};
  for (const TermInfo* term : terms) result.include(*term);
  return result;
}

PerLink Mechanics::accelerate(const PerLink& angle, const PerLink& rate) const {
  if (links == 2) return acceleration_of<DoubleLink<double>>(*this, angle, rate);
  PerLink result = acceleration_of<SingleLink<double>>(*this, angle, rate);
  if (!written) return result;
  for (const double torque : written(rate[0])) result[0] -= torque / (1 + added_inertia);
  return result;
}

PerLink Mechanics::holding(const PerLink& angle, const PerLink& rate) const {
  return links == 2 ? holding_of<DoubleLink<double>>(*this, angle, rate)
                    : holding_of<SingleLink<double>>(*this, angle, rate);
}

double Mechanics::energy(const PerLink& angle, const PerLink& rate) const {
  if (links == 2) {
    return inertia * model_of<DoubleLink<double>>(*this).energy(state_of<2>(angle, rate));
  }
  const double whole = model_of<SingleLink<double>>(*this).energy(state_of<1>(angle, rate));
  return inertia * ((1 + added_inertia) * whole - 0.5 * added_inertia * rate[0] * rate[0]);
}

std::vector<Resistance> Mechanics::resistances(const Kinematics& motion,
                                               const PerLink& held) const {
  PerLink load{};
  if (equations().loaded) {
    load = model_of<DoubleLink<double>>(*this).loads(state_of<2>(motion.angle, motion.rate),
                                                     motion.acceleration);
  }
  std::vector<Resistance> result;
  result.reserve(terms.size() * links);
  const std::vector<double> further = written ? written(motion.rate[0]) : std::vector<double>();
  for (const TermInfo* term : std::span(terms).first(terms.size() - further.size())) {
    for (int j = 0; j < links; ++j) {
      const Joint<double> joint{at_joint(motion.rate, j), motion.rate[j], load[j]};
      const double unit = term->action == Action::dry && joint.rate == 0
                              ? held[j] * unit_torque(*term, {DBL_MIN, joint.link_rate, joint.load})
                              : unit_torque(*term, joint);
      const int first = links == 1 ? SingleLayout::damping : DoubleLayout::damping(j);
      const double per_inertia =
          term->action == Action::inertia
              ? added_inertia * motion.acceleration[j]
              : (1 + added_inertia) * coefficients[first + index_of(*term)] * unit;
      const double rate = term->action == Action::link ? joint.link_rate : joint.rate;
      result.push_back({term, j, -inertia * per_inertia, inertia * per_inertia * rate});
    }
  }
  for (const double torque : further) {
    result.push_back(
        {terms[result.size()], 0, -inertia * torque, inertia * torque * motion.rate[0]});
  }
  return result;
}

}  // namespace pendula::model
