// From a problem's parameters to the models' coefficients, for plain numbers, dual numbers and the
// GPU's formulas alike. `at(index)` gives a parameter.
#pragma once

#include <algorithm>
#include <cmath>

#include "integrate/cuda/formula.hpp"
#include "integrate/inputs.hpp"
#include "model/dual.hpp"
#include "problem/parameters/layout.hpp"
#include "support/refusal.hpp"

namespace pendula::problem {

/// f(a, b), for a smooth function that takes only plain numbers.
double through(const auto& f, double a, double b) { return f(a, b); }

template <int N>
auto through(const auto& f, const model::Dual<double, N>& a, const model::Dual<double, N>& b) {
  constexpr double step = 1e-6;  // in metres or in a power: the slope is good to ten digits
  const auto slope = [&](int i) {
    const double da = step * a.slope[i];
    const double db = step * b.slope[i];
    if (da == 0 && db == 0) return 0.0;
    return (f(a.value + da, b.value + db) - f(a.value - da, b.value - db)) / (2 * step);
  };
  return model::Dual<double, N>(f(a.value, b.value), slope);
}

auto through(const auto& f, const integrate::cuda::Formula& a, const integrate::cuda::Formula& b) {
  if (b.is_constant()) return a.map([&](double value) { return f(value, b.constant()); });
  if (a.is_constant()) return b.map([&](double value) { return f(a.constant(), value); });
  refuse("--device gpu: of length, length_offset and a power, only one can be an axis");
}

/// One link's size at a point.
template <class T>
struct Scale {
  T length;
  T inertia;
  T weight;
  T frequency_ratio;  ///< what the parameter omega0 is multiplied by
};

/// Only beside the added inertia does `length_offset` move ω0, which is otherwise fitted.
template <class T>
Scale<T> scale_of(const model::Rig& build, const Layout& layout, const Layout::Rig& rig,
                  const auto& at) {
  const double stated = build.links[0].length.value_or(model::Uncertain{1}).value;
  if (!rig.inertia && !rig.length) return {T(stated), T(1.0), T(1.0), T(1.0)};
  const T length = rig.length ? T(at(*rig.length)) : T(stated);
  const T offset = layout.length_offset ? T(at(*layout.length_offset)) : T(0.0);
  const bool tied = std::ranges::any_of(layout.terms, [](const Layout::Term& term) {
    return term.info->action == model::Action::inertia;
  });
  const auto body = [&](double l, double d) {
    return l == stated && d == 0 ? rig.body : model::body_of(build, l, d);
  };
  const auto inertia = [&](double l, double d) { return rig.inertia ? body(l, d).inertia : 1; };
  const auto weight = [&](double l, double d) { return build.gravity.value * body(l, d).mass; };
  const auto ratio = [&](double l, double d) {
    if (l == stated && (d == 0 || !tied)) return 1.0;
    return body(l, d).frequency / body(stated, tied ? 0 : d).frequency;
  };
  return {through(std::plus(), length, offset), through(inertia, length, offset),
          through(weight, length, offset), through(ratio, length, offset)};
}

/// The SI coefficient that a source gives for a coefficient of 1.
template <class T>
T size_of(const Layout::Term& term, const Scale<T>& scale, const auto& at) {
  const model::Source& source = *term.source;
  if (source.by_weight) return scale.weight;
  if (term.exponent) {
    const auto power = [](double base, double exponent) { return std::pow(base, exponent); };
    return through(power, scale.length, T(at(*term.exponent)));
  }
  const auto whole_power = [&](double base, double product) {
    for (int i = 0; i < source.power; ++i) product *= base;
    return product / source.divisor;
  };
  return through(whole_power, scale.length, T(1.0));
}

/// The term's SI coefficient over the rig's inertia.
template <class T>
T per_inertia(const Layout::Term& term, const T& omega0, const Scale<T>& scale, const auto& at) {
  const T parameter = at(term.index);
  if (term.form == Form::alpha)
    return model::times_power(parameter, omega0, term.info->omega_power);
  const T to_si = term.form == Form::si ? T(1.0) : size_of(term, scale, at);
  return (to_si / scale.inertia) * parameter;
}

/// Returns αa.
template <class T, class At>
T fill_one_link(const Layout& layout, const T& own_omega0, const Scale<T>& size, const At& at,
                T* k) {
  using model::SingleLayout;
  std::fill_n(k, SingleLayout::size, T(0.0));
  const T omega0 = size.frequency_ratio * own_omega0;
  T added(0.0);
  k[SingleLayout::gravity] = omega0 * omega0;
  for (const Layout::Term& term : layout.terms) {
    T& slot = term.info->action == model::Action::inertia
                  ? added
                  : k[SingleLayout::damping + model::index_of(*term.info)];
    slot = slot + per_inertia(term, omega0, size, at);
  }
  const T share = 1.0 / (added + 1.0);
  for (int i = 0; i < SingleLayout::size; ++i) k[i] = share * k[i];
  return added;
}

/// A recording shows only ratios. The rig's G1 sets the scale, and B follows; this returns it.
template <class T, class At>
T fill_two_links(const Layout& layout, const Layout::Rig& rig, const At& at, T* k) {
  using model::DoubleLayout;
  std::fill_n(k, DoubleLayout::size, T(0.0));
  static constexpr model::TwoLinkConstants unknown{.gravity = 1};
  const model::TwoLinkConstants& known = rig.constants ? *rig.constants : unknown;
  k[DoubleLayout::a] = at(rig.ratios[0]);
  k[DoubleLayout::c] = at(rig.ratios[1]);
  k[DoubleLayout::g1] = at(rig.ratios[2]);
  k[DoubleLayout::g2] = at(rig.ratios[3]);
  T b = rig.constants ? known.g1 / k[DoubleLayout::g1] : T(1.0);

  T* upper = k + DoubleLayout::load(0);
  upper[0] = T((known.m1 + known.m2) * known.gravity);
  upper[1] = T(known.g1 / known.gravity);
  upper[2] = (1 / known.gravity) * (k[DoubleLayout::g2] * b);
  T* lower = k + DoubleLayout::load(1);
  lower[0] = T(known.m2 * known.gravity);
  lower[1] = T(known.m2 * known.l1);
  lower[2] = T(known.m2 * known.d2);

  const T per_b = 1.0 / b;
  for (const Layout::Term& term : layout.terms) {
    k[DoubleLayout::damping(term.joint) + model::index_of(*term.info)] = at(term.index) * per_b;
  }
  return b;
}

/// All the inputs of one segment's trajectory.
template <class T, class At>
void fill_inputs(const Layout& layout, const model::Family& family, const Layout::Rig& rig,
                 const model::Rig& build, const Layout::Start& start, const At& at, T* inputs) {
  const auto copy = [&](const std::vector<std::size_t>& indices, T* out) {
    return std::ranges::transform(indices, out, at).out;
  };
  if (!family.is_pendulum()) {
    copy(start.state, copy(layout.written, inputs));
    return;
  }
  if (family.has_omega0) {
    const auto size = scale_of<T>(build, layout, rig, at);
    fill_one_link(layout, T(at(start.omega0)), size, at, inputs);
    if (family.equations) {
      T* const further = inputs + integrate::InputLayout{1}.size();
      *further = size.frequency_ratio * T(at(start.omega0));
      copy(layout.written, further + 1);
    }
    // A drift is integrated in the time t + drift · t² / 2: see corrections.hpp.
    if (rig.corrections[drift]) {
      T& viscous =
          inputs[model::SingleLayout::damping + model::index_of(model::find_term("viscous", 1))];
      viscous = viscous + at(*rig.corrections[drift]);
    }
  } else {
    fill_two_links(layout, rig, at, inputs);
  }
  const integrate::InputLayout places{static_cast<int>(family.coordinates)};
  for (int link = 0; link < places.links; ++link) {
    inputs[places.angle(link)] = at(start.state[2 * link]);
    inputs[places.rate(link)] = at(start.state[2 * link + 1]);
    inputs[places.offset(link)] = at(start.offset[link]);
  }
}

/// With one link, `run` picks that run's ω0 in place of the mean of the rig's runs.
model::Mechanics mechanics_of(const Spec& spec, const Layout& layout, const Point& point,
                              std::size_t rig, std::optional<std::size_t> run = {});

}  // namespace pendula::problem
