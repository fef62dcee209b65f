#include "swings.hpp"

namespace pendula::recording {
namespace {

using namespace test;

TEST(Columns, ContentOutranksNames) {
  EXPECT_TRUE(holds(read_one("time,angle\n" + rows(clean, "{1},{0}\n")), clean));
  EXPECT_TRUE(holds(read_one("x,y\n" + rows(clean)), clean));
  EXPECT_TRUE(holds(read_one(rows(clean, "{4},{2},7,{0},{1}\n")), clean));
}

TEST(Columns, ALoneCoordinateIsNotTakenForTheAngle) {
  const Motion motion = noisy(simulate({.angle = 0.5, .viscous = 0.06, .duration = 30}), 0.001);
  for (const double radius : {0.4, 2.0, 25.0, 100.0, 300.0}) {
    const std::string body =
        with_angle(motion, [&](double angle) { return radius * std::sin(angle); });
    for (const std::string header : {"t,x\n", "time,displacement\n", ""})
      EXPECT_TRUE(refuses_file(header + body, {"--angle-unit"})) << radius << header;
  }
  EXPECT_TRUE(holds(read_one("t,x\n" + rows(motion, "{0},{3}\n")), motion));
  // So small a swing does not show its scale, and only the heading speaks against it.
  const Motion small = noisy(simulate({.angle = 0.08}), 0.001);
  EXPECT_TRUE(refuses_file("t,x\n" + rows(small), {"position", "--angle-unit"}));
  EXPECT_TRUE(holds(read_one("x,y\n" + rows(small)), small));
  EXPECT_TRUE(holds(read_one("t,x\n" + rows(small), {{"angle_column", "x"}}), small));
}

TEST(Columns, ASpoiltFirstSampleThatPassesForTheHeaderIsNamed) {
  std::string file = "angle (deg)\nERR\n";
  for (int i = 1; i < 500; ++i)
    file += fmt::format("{}\n", 50 * std::exp(-i / 1e3) * std::cos(i / 10.0));
  EXPECT_TRUE(refuses_file(file, {"'err'", "--angle-unit"}, {{"sample_rate", "50"}}));
}

TEST(Columns, WhatIsNoSwingIsNamedWhateverTheFlags) {
  const Motion motion =
      simulate({.angle = 0.4, .viscous = 0.03, .duration = 30, .sample_rate = 200});
  const std::string gate = rows(noisy(motion, 0.001), [](const State& state) {
    return fmt::format(
        "{},{}", state.time,
        3.3 / (1 + std::exp(10 - 200 * std::abs(state.angle))) + 0.01 * std::abs(state.angle));
  });
  const std::string speed = rows(motion, [](const State& state) {
    return fmt::format("{},{}", state.time, std::abs(state.rate));
  });
  std::string peaks;
  for (int k = 0; k < 250; ++k)
    peaks += fmt::format("{},{}\n", 0.45 * k, 0.7 * std::exp(-0.03 * k));
  for (const Typed& options : {Typed{}, Typed{{"angle_unit", "rad"}}}) {
    EXPECT_TRUE(refuses_file(gate, {"light gate"}, options));
    EXPECT_TRUE(refuses_file(speed, {"without its sign"}, options));
    EXPECT_TRUE(refuses_file(peaks, {"peaks"}, options));
    EXPECT_TRUE(refuses_file(rows(noisy(by_hand(0.2, 0.2, 20), 0.01)), {"noise"}, options));
  }
}

TEST(Columns, ASwitchOfFiveVoltsIsNoAngleThatWraps) {
  Motion gate = simulate({.angle = 0.3, .viscous = 0.1, .duration = 40, .sample_rate = 30});
  for (State& state : gate) state.angle = std::abs(state.angle) > 0.02 ? 5 : 0;
  EXPECT_TRUE(refuses_file(csv(noisy(gate, 0.02)), {"light gate"}));
}

TEST(Columns, LeapsAcrossGapsAreNoPulses) {
  Motion packets = simulate({.viscous = 0.005, .duration = 60});
  std::erase_if(packets, [](const State& state) { return std::fmod(state.time + 0.01, 2.6) > 2; });
  EXPECT_TRUE(holds(read_one(csv(packets)), packets));
}

TEST(Headers, LabelsAboveTheDataAreNoNumbers) {
  EXPECT_TRUE(holds(
      read_one(
          "MIN=0\t-2\nMAX=10\t2\nSCALE=2\t1\nDEC=2\t3\nDEF=\"Zeit\" t / s\t\"Winkel\" a / °\n" +
          rows(clean, "{0}\t{3}\n")),
      clean));
  EXPECT_TRUE(holds(read_one("Unnamed: 0,time,theta\n" + rows(clean, "{5},{0},{1}\n")), clean));
}

TEST(Columns, TwoSwingsAgainstOneTimeAreAskedAbout) {
  const std::string file =
      "t,left,right\n" + rows(clean, [](const State& state) {
        return fmt::format("{},{},{}", state.time, state.angle, std::cos(4.4 * state.time));
      });
  EXPECT_TRUE(refuses_file(file, {"'left'", "'right'", "--angle-column"}));
  EXPECT_TRUE(holds(read_one(file, {{"angle_column", "LEFT"}}), clean));
  EXPECT_TRUE(holds(read_one(file, {{"angle_column", "2"}}), clean));
}

TEST(Columns, AModelBesideItsMeasurementIsAskedAbout) {
  const Motion model = simulate({.viscous = 0.151});
  for (const double noise : {0.0, 0.001, 0.03}) {
    const Motion measured = noisy(clean, noise);
    std::string body;
    for (std::size_t i = 0; i < clean.size(); ++i)
      body += fmt::format("{},{},{}\n", clean[i].time, model[i].angle, measured[i].angle);
    for (const std::string header : {"t,model (rad),measured (rad)\n", "t,theta_fit,data\n",
                                     "t,angle filtered,angle raw\n", "t,model,measured\n"}) {
      EXPECT_TRUE(refuses_file(header + body, {"--angle-column"})) << header << noise;
      EXPECT_TRUE(
          holds(read_one(header + body, {{"angle_column", "3"}, {"angle_unit", "rad"}}), measured));
    }
  }
}

TEST(Columns, ACopyInAnotherUnitIsNoRival) {
  const Motion motion = noisy(clean, 0.002);
  for (const char* format : {"{0},{1},{3}\n", "{0},{1:.3f},{3:.1f}\n", "{0},{1:.4g},{3:.4g}\n"}) {
    EXPECT_TRUE(holds(read_one("t,angle (rad),angle (deg)\n" + rows(motion, format)), motion, 6e-4))
        << format;
  }
}

}  // namespace
}  // namespace pendula::recording
