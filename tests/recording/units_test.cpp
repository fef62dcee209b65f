#include "swings.hpp"

namespace pendula::recording {
namespace {

using namespace test;

TEST(Units, UnlabelledAnglesAreReadRightlyOrAskedAbout) {
  for (const double amplitude : {1.0, 2.0, 3.0, 5.0, 20.0, 60.0, 120.0, 175.0}) {
    for (const std::string format : {"{0},{1}\n", "{0},{3}\n"}) {
      const Motion motion =
          noisy(simulate({.angle = amplitude / degrees, .duration = 20}), amplitude * 2e-5);
      if (amplitude < 4 && format == "{0},{3}\n") {
        EXPECT_TRUE(refuses_file(rows(motion, format), {"--angle-unit"})) << amplitude;
      } else {
        EXPECT_TRUE(holds(read_one(rows(motion, format)), motion)) << amplitude << format;
      }
    }
  }
}

TEST(Units, TheRivalThatFitsClearlyBetterWins) {
  for (const Swing& swing :
       {Swing{.angle = 1.6, .viscous = 0, .dry = 0.08}, Swing{.angle = 0.9, .viscous = 1.2},
        Swing{.angle = 2.5 / degrees}, Swing{.angle = 8 / degrees, .viscous = 1}}) {
    const Motion motion = noisy(simulate(swing), 1e-3 * swing.angle);
    EXPECT_TRUE(holds(read_one("t,theta\n" + rows(motion, "{0},{3}\n")), motion)) << swing.angle;
    EXPECT_TRUE(holds(read_one("t,theta\n" + rows(motion)), motion)) << swing.angle;
  }
  // At a steady amplitude the period shows nothing.
  EXPECT_TRUE(refuses_file("t,theta\n" + rows(noisy(simulate({.angle = 0.7, .viscous = 0}), 0.01)),
                           {"--angle-unit"}));
}

TEST(Units, AnySwingWithoutAUnitIsReadRightlyOrAskedAbout) {
  unsigned asked = 0;
  constexpr unsigned count = 60;
  for (unsigned seed = 0; seed < count; ++seed) {
    Random random(seed);
    Swing swing{.angle = random.between(0.1, 3), .omega0 = random.between(2, 15)};
    const double period = 2 * pi / swing.omega0;
    swing.viscous = swing.omega0 * random.between(0.005, 0.3);
    swing.dry = seed % 3 == 0 ? std::sin(swing.angle) * random.between(1e-3, 0.05) : 0;
    swing.sample_rate = random.between(12, 100) / period;
    swing.duration = random.between(6, 80) * period;
    const Motion motion = noisy(simulate(swing), random.between(2e-4, 2e-3), seed);
    try {
      EXPECT_TRUE(holds(read_one(rows(motion, seed % 2 == 0 ? "{0},{1}\n" : "{0},{3}\n")), motion))
          << seed;
    } catch (const InputError&) {
      ++asked;
    }
  }
  EXPECT_LE(asked, count / 20);
}

TEST(Units, AnyAngleOverAnyTimeIsARate) {
  const std::map<std::string, double> per_radian_a_second{
      {"omega (rev/s)", 0.5 / pi}, {"omega (mrad/s)", 1e3},
      {"w [rad/ms]", 1e-3},        {"w (deg/min)", 60 * degrees},
      {"w (rad.s-1)", 1},          {"w (°·s⁻¹)", degrees},
      {"deg_per_sec", degrees},    {"gyro (mdps)", 1e3 * degrees}};
  for (const auto& unit : per_radian_a_second) {
    const Recording found =
        read_one("t (s)," + unit.first + "\n" + rows(clean, [&](const State& state) {
                   return fmt::format("{},{}", state.time, unit.second * state.rate);
                 }));
    EXPECT_EQ(found.used.quantity, Quantity::rate) << unit.first;
    EXPECT_TRUE(holds(found, clean)) << unit.first;
  }
}

TEST(Units, RarerUnitsAreNotTakenForDegreesOrRadians) {
  const auto file = [](const std::string& unit, double per_radian) {
    return "t (s),angle (" + unit + ")\n" + rows(clean, [&](const State& state) {
             return fmt::format("{},{}", state.time, per_radian * state.angle);
           });
  };
  EXPECT_TRUE(holds(read_one(file("gon", 200 / pi)), clean));
  EXPECT_TRUE(holds(read_one(file("π rad", 1 / pi)), clean));
  EXPECT_TRUE(holds(read_one(file("mdeg", 1e3 * degrees)), clean));
  EXPECT_TRUE(refuses_file(file("0.1 deg", degrees), {"--angle-unit counts:N"}));
  for (const std::string name : {"theta_10.1deg", "angle ± 0.1°"})
    EXPECT_TRUE(holds(read_one("t," + name + "\n" + rows(clean, "{0},{3}\n")), clean)) << name;
  EXPECT_TRUE(holds(read_one(file("arcmin", 60 * degrees)), clean));
  // What the brackets hold may be a remark, or a unit that the period then belies.
  EXPECT_TRUE(holds(read_one(file("filtered", degrees)), clean));
  EXPECT_TRUE(refuses_file(file("a.u.", 20), {"--angle-unit"}));
  for (const std::string name : {"speed (counts/s)", "velocity (px/s)", "Voltage"})
    EXPECT_TRUE(refuses_file("t (s)," + name + "\n" + rows(clean, "{0},{2}\n"), {"counts:N"}))
        << name;
}

TEST(Units, AHeaderThatTheNumbersBelieIsAskedAbout) {
  EXPECT_TRUE(
      refuses_file("t,angle (rad)\n" + rows(clean, "{0},{3}\n"), {"says rad", "--angle-unit"}));
  EXPECT_TRUE(refuses_file("t,angle (deg)\n" + rows(clean), {"says deg", "--angle-unit"}));
  EXPECT_TRUE(refuses_file("t,x (m)\n" + rows(clean), {"not in a unit of angle"}));
  EXPECT_TRUE(has_note(read_one(rows(clean), {{"angle_unit", "deg"}}), Code::angle_unit));
}

TEST(Units, TurnsOverTheTopAreNotTakenForDegrees) {
  const Motion whirl = simulate({.angle = 0, .rate = 20, .duration = 3});
  EXPECT_TRUE(refuses_file(rows(whirl), {}));
  EXPECT_TRUE(holds(read_one(csv(whirl), {{"turns", "0"}}), whirl));
}

TEST(Zero, TopsTurnsAndWrapsAreUndone) {
  const std::vector<std::function<double(double)>> sensors{
      [](double angle) { return angle + pi; },
      [](double angle) { return angle - 6 * pi; },
      [](double angle) { return std::remainder(angle + pi, 2 * pi); },
      [](double angle) { return std::fmod(angle + 20 * pi, 2 * pi); },
      [](double angle) { return std::fmod(angle * degrees + 3600, 360); },
      [](double angle) { return angle * degrees + 900; },
  };
  Motion gapped = simulate({.angle = 2.6});
  gapped.erase(gapped.begin() + 100, gapped.begin() + 135);
  for (const Motion& motion :
       {clean, gapped, simulate({.angle = 0, .rate = 12, .viscous = 0.3, .duration = 15})}) {
    Motion expected = motion;
    for (State& state : expected)
      state.angle -= 2 * pi * std::round(motion.back().angle / (2 * pi));
    for (std::size_t k = 0; k < sensors.size(); ++k) {
      EXPECT_TRUE(holds(read_one(with_angle(motion, sensors[k])), expected)) << k;
    }
  }
}

TEST(Zero, OnlyAPlainlyArbitraryOffsetIsTakenOff) {
  EXPECT_NEAR(
      read_one(with_angle(clean, [](double angle) { return angle + 0.03; })).used.value[0][0], 1.03,
      1e-12);
  const std::string zeroed_at_release = with_angle(clean, [](double angle) { return angle - 1; });
  EXPECT_TRUE(holds(read_one(zeroed_at_release), clean, 1e-3));
  EXPECT_TRUE(holds(read_one(zeroed_at_release, {{"zero", "-1"}}), clean));
}

}  // namespace
}  // namespace pendula::recording
