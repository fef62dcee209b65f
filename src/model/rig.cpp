#include "model/rig.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/refusal.hpp"

namespace pendula::model {
namespace {

/// A link's mass, and its first and second moments about its joint.
struct Moments {
  std::optional<double> mass;
  std::optional<double> first;
  std::optional<double> second;
};

Moments moments_of_totals(const Link& link) {
  Moments moments;
  if (link.mass) moments.mass = link.mass->value;
  if (link.inertia) moments.second = link.inertia->value;
  if (!link.mass || (!link.com && !link.length)) return moments;
  const double com = link.com ? link.com->value : link.length->value / 2;
  moments.first = link.mass->value * com;
  if (!link.inertia && link.inertia_com) {
    moments.second = link.inertia_com->value + *moments.first * com;
  }
  return moments;
}

Moments moments_of_rod(const Rod& rod, double length) {
  const double shaft = rod.mass_per_length.value * length;
  const double tip = rod.tip_mass.value;
  return {shaft + rod.pivot_mass.value + tip, (shaft / 2 + tip) * length,
          (shaft / 3 + tip) * length * length};
}

/// The inertia that a bearing's cage and balls add to the race that turns with the link hanging
/// from it (`on_link`), or to the other race. The balls roll, so that their orbit and their spin
/// are linear in the races' rates. The product of the two rates, under 1e-4 of B in a skate
/// bearing, has no place in the equations and is left out.
double rolling_inertia(const Bearing& bearing, bool on_link) {
  const double inner = bearing.inner_diameter.value;
  const double ball = bearing.ball_diameter.value;
  const double race = on_link == bearing.inner_race_on_link ? inner : inner + 2 * ball;
  const double orbit = race / (2 * (inner + ball));
  const double spin = race / (2 * ball);
  const double radius = (inner + ball) / 2;
  const double orbiting =
      bearing.cage_inertia.value + bearing.balls * bearing.ball_mass.value * radius * radius;
  return orbiting * orbit * orbit + bearing.balls * bearing.ball_inertia.value * spin * spin;
}

Moments moments_of_parts(const Rig& rig, int link) {
  double mass = 0;
  double first = 0;
  double second = 0;
  for (const Part& part : rig.parts) {
    if (part.link != link) continue;
    const double moment = part.mass.value * part.place.value;
    mass += part.count * part.mass.value;
    first += part.count * moment;
    second += part.count * (part.inertia.value + moment * part.place.value);
  }
  for (const Bearing& bearing : rig.bearings) {
    if (bearing.joint == link) {
      mass += bearing.cage_mass.value + bearing.balls * bearing.ball_mass.value;
      second += rolling_inertia(bearing, true);
    } else if (bearing.joint == link + 1) {
      second += rolling_inertia(bearing, false);
    }
  }
  return {mass, first, second};
}

Moments moments_at(const Rig& rig, double length) {
  if (rig.rod) return moments_of_rod(*rig.rod, length);
  const double mass = rig.links[0].mass.value_or(Uncertain{1}).value;
  if (rig.shape == Shape::bob) return {mass, mass * length, mass * length * length};
  return {mass, mass * length / 2, mass * length * length / 3};
}

Moments moments_of(const Rig& rig, int link) {
  const Link& totals = rig.links.at(link);
  if (!rig.parts.empty()) return moments_of_parts(rig, link);
  if (rig.follows_length() && totals.length) return moments_at(rig, totals.length->value);
  return moments_of_totals(totals);
}

std::vector<Uncertain*> numbers_of(Rig& rig) {
  std::vector<Uncertain*> numbers{&rig.gravity};
  const auto add = [&](auto&... number) { (numbers.push_back(&number), ...); };
  for (Link& link : rig.links) {
    for (auto* number : {&link.length, &link.mass, &link.com, &link.inertia, &link.inertia_com}) {
      if (*number) add(**number);
    }
  }
  if (rig.rod) add(rig.rod->mass_per_length, rig.rod->pivot_mass, rig.rod->tip_mass);
  for (Part& part : rig.parts) add(part.mass, part.place, part.inertia);
  for (Bearing& b : rig.bearings) {
    add(b.inner_diameter, b.ball_diameter, b.ball_mass, b.ball_inertia, b.cage_mass,
        b.cage_inertia);
  }
  return numbers;
}

}  // namespace

Body body_of(const Rig& rig, double length, double offset) {
  const Moments moments =
      rig.follows_length() ? moments_at(rig, length + offset) : moments_of(rig, 0);
  const double mass = moments.mass.value_or(NAN);
  double first = moments.first.value_or(NAN);
  double second = moments.second.value_or(NAN);
  if (!rig.follows_length() && offset != 0) {
    second += (2 * first + mass * offset) * offset;
    first += mass * offset;
  }
  return {mass, first / mass, second, std::sqrt(rig.gravity.value * first / second)};
}

std::optional<double> pivot_inertia(const Rig& rig) {
  if (rig.shape != Shape::none && !rig.links[0].mass) return std::nullopt;
  return moments_of(rig, 0).second;
}

std::optional<double> natural_frequency(const Rig& rig) {
  const Moments moments = moments_of(rig, 0);
  if (!moments.first || !moments.second) return std::nullopt;
  return std::sqrt(rig.gravity.value * *moments.first / *moments.second);
}

std::optional<TwoLinkConstants> two_link_constants(const Rig& rig) {
  const auto is_blank = [](const Link& link) {
    return !link.mass && !link.inertia && !link.inertia_com;
  };
  if (rig.parts.empty() && std::ranges::all_of(rig.links, is_blank)) return std::nullopt;
  const auto lacks = [&](std::string_view key) {
    return InputError(fmt::format(
        "rig '{}' lacks '{}': two links need length, mass and inertia (or inertia_com), each as "
        "[upper, lower], or else length and parts",
        rig.name, key));
  };
  if (rig.links.size() != 2 || !rig.links[0].length) throw lacks("length");
  const std::array links{moments_of(rig, 0), moments_of(rig, 1)};
  for (const Moments& link : links) {
    if (!link.mass || *link.mass <= 0) throw lacks("mass");
    if (!link.first) throw lacks("com");
    if (!link.second) throw lacks("inertia");
  }
  TwoLinkConstants k;
  k.gravity = rig.gravity.value;
  k.m1 = *links[0].mass;
  k.m2 = *links[1].mass;
  k.l1 = rig.links[0].length->value;
  k.d2 = *links[1].first / k.m2;
  k.a = *links[0].second + k.m2 * k.l1 * k.l1;
  k.b = *links[1].second;
  k.c = k.m2 * k.l1 * k.d2;
  k.g1 = k.gravity * (*links[0].first + k.m2 * k.l1);
  k.g2 = k.gravity * *links[1].first;
  if (k.a * k.b <= k.c * k.c) {
    refuse(
        "rig '{}' is impossible: a link's inertia about its joint must exceed mass × com². If "
        "'inertia' is about the centre of mass, call it 'inertia_com'",
        rig.name);
  }
  return k;
}

std::array<double, 2> small_swing_modes(const TwoLinkConstants& k) {
  // The roots in ω² of (G1 − ω² A)(G2 − ω² B) = ω⁴ C².
  const double determinant = k.a * k.b - k.c * k.c;
  const double middle = (k.a * k.g2 + k.b * k.g1) / (2 * determinant);
  const double spread = std::sqrt(middle * middle - k.g1 * k.g2 / determinant);
  const double turn = 2 * std::numbers::pi;
  return {std::sqrt(middle - spread) / turn, std::sqrt(middle + spread) / turn};
}

bool assumes_com(const Rig& rig) {
  const auto assumed = [](const Link& link) { return link.mass && link.length && !link.com; };
  return !rig.follows_length() && rig.parts.empty() && std::ranges::any_of(rig.links, assumed);
}

std::vector<Rig> perturbed(const Rig& rig, double share) {
  std::vector<Rig> all;
  Rig varied = rig;
  for (Uncertain* number : numbers_of(varied)) {
    if (number->sigma == 0) continue;
    const double value = number->value;
    number->value += share * number->sigma;
    all.push_back(varied);
    number->value = value;
  }
  return all;
}

}  // namespace pendula::model
