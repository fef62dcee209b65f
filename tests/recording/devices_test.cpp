#include "swings.hpp"

namespace pendula::recording {
namespace {

using namespace test;

std::string positions(const Motion& motion, double up) {
  return rows(motion, [&](const State& state) {
    return fmt::format("{},{},{},", state.time, 3 + 0.4 * std::sin(state.angle),
                       2 - up * 0.4 * std::cos(state.angle));
  });
}

TEST(Tracker, PositionsGiveTheAngleWhicheverWayYPoints) {
  for (const double up : {1, -1}) {
    EXPECT_TRUE(holds(read_one(",mass A,,\nt,x,y,\n" + positions(clean, up)), clean, 1e-7));
    EXPECT_TRUE(holds(read_one(positions(clean, up)), clean, 1e-7));
  }
  const Motion high = simulate({.angle = 3.05});
  EXPECT_TRUE(holds(read_one("t,x,y\n" + positions(high, 1), {{"pivot", "3,2"}}), high));
}

/// The positions of a bob about the pivot (2, 0), with noise in their height.
std::string noisy_arc(double release, double sigma) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, sigma);
  return "t,x,y\n" + rows(simulate({.angle = release}), [&](const State& state) {
           return fmt::format("{},{},{}", state.time, 2 + std::sin(state.angle),
                              noise(random) - std::cos(state.angle));
         });
}

TEST(Tracker, AnArcTooShortForItsNoiseNeedsThePivot) {
  const std::string file = noisy_arc(0.04, 0.002);
  EXPECT_TRUE(refuses_file(file, {"--pivot"}));
  EXPECT_NEAR(read_one(file, {{"pivot", "2,0"}}).used.value[0][0], 0.04, 1e-3);
}

std::string in_pixels(const Motion& motion, double radius) {
  return "t,x,y\n" + rows(motion, [&](const State& state) {
           return fmt::format("{},{:.0f},{:.0f}", state.time,
                              668.4 + radius * std::sin(state.angle),
                              425.15 + radius * std::cos(state.angle));
         });
}

TEST(Tracker, ALongRestOnOnePixelDoesNotBendTheCircle) {
  const Motion motion = simulate({.angle = 0.28, .dry = 0.006, .duration = 90, .sample_rate = 30});
  for (const double radius : {255.14, 255.4, 379.1, 379.45, 557.8}) {
    const Recording found = read_one(in_pixels(motion, radius));
    EXPECT_NEAR(found.plan.pivot->back(), 425.15, 3 * radius * found.used.scale_sigma);
    EXPECT_LT(found.used.scale_sigma, 0.05);
    EXPECT_NEAR(found.used.rounding_step(0) * radius, 1, 0.05);
  }
}

TEST(Tracker, ATurnOnOnePixelHasNotFrozen) {
  const Motion motion =
      simulate({.angle = 0.5, .omega0 = 3.6, .viscous = 0.03, .duration = 90, .sample_rate = 30});
  for (const double radius : {150.2, 210.7, 269.8}) {
    EXPECT_FALSE(has_note(read_one(in_pixels(motion, radius)), Code::frozen)) << radius;
  }
}

TEST(Tracker, PositionsOffTheCircleAreLeftOutUnlessKeptOnRequest) {
  const auto is_lost = [](const State& state) { return state.time > 4 && state.time < 4.2; };
  const std::string file =
      "t,x,y\n" + rows(clean, [&](const State& state) {
        const double radius = is_lost(state) ? 0.6 : 0.4;
        return fmt::format("{},{},{}", state.time, 3 + radius * std::sin(state.angle),
                           2 - radius * std::cos(state.angle));
      });
  Motion rest = clean;
  std::erase_if(rest, is_lost);
  EXPECT_TRUE(holds(read_one(file), rest, 1e-7));
  EXPECT_TRUE(holds(read_one(file, {{"outliers", "keep"}}), clean, 1e-7));
}

TEST(Tracker, TheOriginIsThePivotIfTheSwingFitsBestAboutIt) {
  const Motion motion = simulate({.angle = 0.35, .viscous = 0.06, .duration = 30});
  const auto file = [&](double stretch, double above) {
    return "t,x,y\n" + rows(motion, [&](const State& state) {
             const double length = 0.4 * (1 + stretch * state.angle * state.angle);
             return fmt::format("{},{},{}", state.time, length * std::sin(state.angle),
                                -above - length * std::cos(state.angle));
           });
  };
  EXPECT_TRUE(holds(read_one(file(0.2, 0)), motion));
  EXPECT_TRUE(holds(read_one(file(0, 0.2)), motion, 1e-6));
}

TEST(Tracker, TheScalesUncertaintyComesFromAFlagACommentOrAFileBeside) {
  const std::string commented = "# scale_sigma = 0.02\n" + csv(clean);
  EXPECT_EQ(read_one(csv(clean)).used.scale_sigma, 0);
  EXPECT_EQ(read_one(commented).used.scale_sigma, 0.02);
  EXPECT_EQ(read_one(commented, {{"scale_sigma", "0.1"}}).used.scale_sigma, 0.1);
  EXPECT_TRUE(refuses_file("# scale_sigma = wide\n" + csv(clean), {"scale_sigma", "'wide'"}));
  const Scratch scratch;
  scratch.write("angles.csv.meta", "# One sigma.\nscale_sigma = 0.03\n");
  EXPECT_EQ(read({.files = {scratch.write("angles.csv", csv(clean))}}).at(0).used.scale_sigma,
            0.03);
  EXPECT_EQ(list_folder(scratch.path()).size(), 1U);
}

TEST(Tracker, AFittedPivotDoesNotLowerTheStatedUncertainty) {
  const std::string file = noisy_arc(0.15, 0.001);
  const double of_arc = read_one(file).used.scale_sigma;
  EXPECT_GT(of_arc, 0.005);
  EXPECT_EQ(read_one("# scale_sigma = 0.08\n" + file).used.scale_sigma, 0.08);
  EXPECT_EQ(read_one("# scale_sigma = 0.001\n" + file).used.scale_sigma, of_arc);
}

TEST(Tracker, PositionsInTwoUnitsAreRefused) {
  const std::string body = rows(clean, [](const State& state) {
    return fmt::format("{},{},{}", state.time, 10 * std::sin(state.angle),
                       -100 * std::cos(state.angle));
  });
  EXPECT_TRUE(refuses_file("t,x (cm),y (mm)\n" + body, {"'x (cm)'", "one unit"}));
}

TEST(Tracker, LostAndFrozenFramesAreLeftOut) {
  std::string file = ",protractor A,,\nt,θ,frame,\n";
  Motion seen;
  for (std::size_t i = 0; i < clean.size(); ++i) {
    const bool lost = i >= 50 && i<55, frozen = i> 200 && i < 230;
    const double angle = clean[frozen ? 200 : i].angle * degrees - 90;
    file += fmt::format("{},{},{},\n", clean[i].time, lost ? "" : fmt::to_string(angle), i);
    if (!lost && !frozen) seen.push_back(clean[i]);
  }
  const Recording found = read_one(file);
  EXPECT_TRUE(holds(found, seen));
  EXPECT_TRUE(has_note(found, Code::frozen));
  EXPECT_EQ(read_one(file, {{"frozen", "keep"}, {"from", "0"}}).used.time.size(), clean.size() - 5);
}

TEST(Loggers, RunsSideBySideAreSeparateRecordings) {
  const Motion second = simulate({.angle = 0.5, .duration = 6});
  std::string body;
  for (std::size_t i = 0; i < clean.size(); ++i) {
    body += fmt::format("{},{},{},", clean[i].time, clean[i].angle, clean[i].rate);
    body += i < second.size() ? rows({second[i]}, "{0},{1},{2}\n") : ",,\n";
  }
  for (const std::string header :
       {"\"Time (s) Run #1\",\"Angle (rad) Run #1\",\"Angular Velocity (rad/s) Run #1\",\"Time (s) "
        "Run #2\","
        "\"Angle (rad) Run #2\",\"Angular Velocity (rad/s) Run #2\"\n",
        "Run 1: Time (s),Run 1: Angle (rad),Run 1: Velocity (rad/s),Latest: Time (s),Latest: Angle "
        "(rad),"
        "Latest: Velocity (rad/s)\n",
        "Run #1,,,Run #2,,\nTime (s),Angle (rad),w,Time (s),Angle (rad),w\n"}) {
    const std::vector<Recording> runs = read_all(header + body);
    ASSERT_EQ(runs.size(), 2U) << header;
    EXPECT_EQ(runs[0].name, "swing_run1");
    EXPECT_TRUE(holds(runs[0], clean));
    EXPECT_TRUE(holds(runs[1], second));
    EXPECT_TRUE(holds(read_one(header + body, {{"swing", "2"}}), second));
  }
}

TEST(Loggers, ATiltedGyroscopeGivesTheRateAboutThePivot) {
  const Recording found = read_one(
      "\"Time (s)\",\"Gyroscope x (rad/s)\",\"Gyroscope y (rad/s)\",\"Gyroscope z "
      "(rad/s)\",\"Absolute (rad/s)\"\n" +
      rows(clean, [](const State& state) {
        return fmt::format("{:E},{:E},0,{:E},{:E}", state.time, -0.6 * state.rate, 0.8 * state.rate,
                           std::abs(state.rate));
      }));
  EXPECT_EQ(found.used.quantity, Quantity::rate);
  EXPECT_TRUE(holds(found, clean, 1e-5));
}

TEST(Loggers, AGyroscopesBiasDoesNotTiltItsAxis) {
  const Motion small = simulate({.angle = 0.05});
  const std::string body = rows(small, [](const State& state) {
    return fmt::format("{},{},{},0", state.time, state.rate,
                       0.15 + 1e-4 * std::sin(7 * state.time));
  });
  EXPECT_TRUE(holds(read_one("t (s),gx (rad/s),gy (rad/s),gz (rad/s)\n" + body), small, 1e-4));
}

TEST(Microcontroller, CountsNeedTheirScaleAndTimesDoNot) {
  for (const double per_second : {1e3, 1e6}) {
    // Both counters run over.
    const std::string file = rows(clean, [&](const State& state) {
      return fmt::format(
          "{},{}",
          static_cast<std::uint32_t>(4'294'966'000 + std::llround(state.time * per_second)),
          static_cast<std::uint16_t>(std::lround(state.angle / (2 * pi) * 4000)));
    });
    EXPECT_TRUE(refuses_file(file, {"--angle-unit counts:N"}));
    EXPECT_TRUE(holds(read_one(file, {{"angle_unit", "counts:4000"}}), clean, pi / 4000));
  }
}

TEST(Microcontroller, ARowForEachStepIsReadFromTheRelease) {
  const Motion fine =
      in_turn({by_hand(0, 0.01, 0.1, 1e4), by_hand(0.01, 1, 1, 1e4), by_hand(1, 1, 3, 1e4),
               simulate({.duration = 8, .sample_rate = 1e4})});
  std::string file = "micros,count\n0,0\n";
  long last = 0;
  for (const State& state : fine) {
    const long count = std::lround(state.angle / (2 * pi) * 2400);
    if (count != last) file += fmt::format("{},{}\n", std::lround((30 + state.time) * 1e6), count);
    last = count;
  }
  for (const bool from_rest : {false, true}) {
    const Recording found =
        read_one(file, {{"angle_unit", "counts:2400"}}, {.from_rest = from_rest});
    EXPECT_GE(found.used.time.front(), 34.09);
    EXPECT_LT(found.used.time.front(), from_rest ? 34.13 : 34.5);
    EXPECT_GT(found.used.time.back(), 42.05);
  }
}

TEST(Microcontroller, FrameNumbersAreNotSeconds) {
  Motion most = clean;
  most.erase(most.begin() + 70);
  const std::string file = "frame,angle\n" + rows(most, [](const State& state) {
                             return fmt::format("{:.0f},{}", 50 * state.time, state.angle);
                           });
  EXPECT_TRUE(refuses_file(file, {"--sample-rate"}));
  EXPECT_TRUE(refuses_file("t,angle\n" + rows(simulate({.sample_rate = 480}), "{4},{1}\n"),
                           {"--sample-rate"}));
  EXPECT_TRUE(holds(read_one(file, {{"sample_rate", "50"}}), most));
}

}  // namespace
}  // namespace pendula::recording
