#include <utility>

#include "swings.hpp"

namespace pendula::recording {
namespace {

using namespace test;

const Motion plain = simulate({});

std::string with_angle(const Motion& motion, const std::function<double(double)>& reading) {
  return rows(motion, [&](const State& state) {
    return fmt::format("{},{}", state.time, reading(state.angle));
  });
}

std::string positions(const Motion& motion, double up) {
  return rows(motion, [&](const State& state) {
    return fmt::format("{},{},{},", state.time, 3 + 0.4 * std::sin(state.angle),
                       2 - up * 0.4 * std::cos(state.angle));
  });
}

TEST(Columns, ContentOutranksNames) {
  EXPECT_TRUE(holds(read_one("time,angle\n" + rows(plain, "{1},{0}\n")), plain));
  EXPECT_TRUE(holds(read_one("x,y\n" + rows(plain)), plain));
  EXPECT_TRUE(holds(read_one(rows(plain, "{4},{2},7,{0},{1}\n")), plain));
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

TEST(Times, LostDigitsAreRestoredIfTheSamplesAreEven) {
  for (const double rate : {24.0, 29.97, 60.0}) {
    Motion motion = simulate({.viscous = 0.02, .duration = 130, .sample_rate = rate});
    const std::string header = "time (s),angle (rad)\n";
    const Series used = read_one(header + rows(motion, "{0:.2E},{1}\n")).used;
    ASSERT_EQ(used.time.size(), motion.size());
    EXPECT_NEAR(used.time.back(), motion.back().time, 0.02);
    motion.erase(motion.begin() + 1500, motion.begin() + 1506);
    EXPECT_TRUE(refuses_file(header + rows(motion, "{0:.2E},{1}\n"), {"more digits"}));
  }
}

TEST(Times, IntervalsAreSummed) {
  Motion uneven = plain;
  std::erase_if(uneven, [](const State& state) { return std::lround(50 * state.time) % 7 == 3; });
  double last = -0.02;
  const std::string body = rows(uneven, [&](const State& state) {
    return fmt::format("{:.0f},{}", 1000 * (state.time - std::exchange(last, state.time)),
                       state.angle);
  });
  EXPECT_TRUE(holds(read_one("dt (ms),angle (rad)\n" + body), uneven));
  // A difference of times is empty in the first row.
  EXPECT_TRUE(holds(read_one("dt (ms),angle (rad)\n" + body.substr(body.find(','))), uneven));
}

TEST(Times, AHeaderMayGiveTheClocksTick) {
  const auto file = [](const std::string& name, double per_second, const Motion& motion = plain) {
    return name + ",angle (rad)\n" + rows(motion, [&](const State& state) {
             return fmt::format("{},{}", state.time * per_second, state.angle);
           });
  };
  const std::map<std::string, double> ticks{
      {"time (0.1 ms)", 1e4},    {"t [10 µs]", 1e5},     {"time_100us", 1e4},  {"t/10ms", 100},
      {"time (1/1024 s)", 1024}, {"time (1e-4 s)", 1e4}, {"time (1 ms)", 1e3}, {"time 2 (ms)", 1e3},
      {"time (30 s)", 1},        {"time (board)", 1e3},  {"Time 2 ms", 1e3},   {"t ± 0.01 s", 1},
      {"t (+/- 1 ms)", 1},       {"time 0.1 ms", 1e4}};
  for (const auto& [name, per_second] : ticks)
    EXPECT_TRUE(holds(read_one(file(name, per_second)), plain)) << name;
  for (const char* name : {"time (ms x 10)", "time (10^-4 s)", "time (ticks)"}) {
    EXPECT_TRUE(refuses_file(file(name, 1e4), {"--time-unit"})) << name;
    EXPECT_TRUE(holds(read_one(file(name, 1e4), {{"time_unit", "0.1ms"}}), plain)) << name;
  }
  const std::string cells = rows(plain, "{5}0 ms,{1}\n");
  EXPECT_TRUE(holds(read_one("time (0.1 ms),angle (rad)\n" + cells), plain));
  for (const double per_second : {1.0, 1e3})
    EXPECT_TRUE(refuses_file(file("time (20 ms)", per_second), {"interval", "--time-unit"}));
  EXPECT_TRUE(refuses_file(csv(plain), {"--time-unit", "0.1ms"}, {{"time_unit", "0ms"}}));
}

TEST(Times, ACountOfSamplesShowsWhereSomeWereLost) {
  Motion most = plain;
  most.erase(most.begin() + 70);
  const std::string body = rows(most, [](const State& state) {
    return fmt::format("{:.0f},{}", 50 * state.time, state.angle);
  });
  EXPECT_TRUE(holds(read_one("sample,angle\n" + body, {{"sample_rate", "50"}}), most));
}

TEST(Times, ATimeOfDayMayPassMidnightOrTheHour) {
  for (const auto& [before, after] : {std::pair{"23:59", "00:00"}, {"59", "00"}}) {
    const std::string body = rows(plain, [early = before, late = after](const State& state) {
      return fmt::format("{}:{:06.3f},{}", state.time < 4 ? early : late,
                         std::fmod(56 + state.time, 60), state.angle);
    });
    EXPECT_TRUE(holds(read_one("time,angle (rad)\n" + body), plain)) << before;
  }
}

TEST(Times, ThoseThatCannotBeReadAreNamed) {
  const std::string file = "time,angle (rad)\n" + rows(plain, "03/01/2024 10:00:{0:05.2f},{1}\n");
  EXPECT_TRUE(refuses_file(file, {"line 2", "'03/01/2024 10:00:00.00'"}));
  EXPECT_TRUE(holds(read_one(file, {{"sample_rate", "50"}}), plain));
}

TEST(Times, ASerialMonitorsClockServesForWantOfABetter) {
  const auto log = [](const char* format, double pace) {
    return rows(plain, [&](const State& state) {
      return fmt::format("09:41:{:06.3f} -> ", 20 + pace * state.time) +
             fmt::format(fmt::runtime(format), std::lround(1000 * state.time), state.angle);
    });
  };
  EXPECT_TRUE(holds(read_one("09:41:19.000 -> MPU6050 ready\n" + log("{1}", 1)), plain));
  EXPECT_TRUE(holds(read_one(log("{0},{1}", 1.01)), plain));
  EXPECT_TRUE(holds(read_one(log("{1}", 1) + "09:41:59.000 -> Done after 20 s\n"), plain));
}

TEST(Headers, LabelsAboveTheDataAreNoNumbers) {
  EXPECT_TRUE(holds(
      read_one(
          "MIN=0\t-2\nMAX=10\t2\nSCALE=2\t1\nDEC=2\t3\nDEF=\"Zeit\" t / s\t\"Winkel\" a / °\n" +
          rows(plain, "{0}\t{3}\n")),
      plain));
  EXPECT_TRUE(holds(read_one("Unnamed: 0,time,theta\n" + rows(plain, "{5},{0},{1}\n")), plain));
}

TEST(Columns, TwoSwingsAgainstOneTimeAreAskedAbout) {
  const std::string file =
      "t,left,right\n" + rows(plain, [](const State& state) {
        return fmt::format("{},{},{}", state.time, state.angle, std::cos(4.4 * state.time));
      });
  EXPECT_TRUE(refuses_file(file, {"'left'", "'right'", "--angle-column"}));
  EXPECT_TRUE(holds(read_one(file, {{"angle_column", "LEFT"}}), plain));
  EXPECT_TRUE(holds(read_one(file, {{"angle_column", "2"}}), plain));
}

TEST(Columns, AModelBesideItsMeasurementIsAskedAbout) {
  const Motion model = simulate({.viscous = 0.151});
  for (const double noise : {0.0, 0.001, 0.03}) {
    const Motion measured = noisy(plain, noise);
    std::string body;
    for (std::size_t i = 0; i < plain.size(); ++i)
      body += fmt::format("{},{},{}\n", plain[i].time, model[i].angle, measured[i].angle);
    for (const std::string header : {"t,model (rad),measured (rad)\n", "t,theta_fit,data\n",
                                     "t,angle filtered,angle raw\n", "t,model,measured\n"}) {
      EXPECT_TRUE(refuses_file(header + body, {"--angle-column"})) << header << noise;
      EXPECT_TRUE(
          holds(read_one(header + body, {{"angle_column", "3"}, {"angle_unit", "rad"}}), measured));
    }
  }
}

TEST(Columns, ACopyInAnotherUnitIsNoRival) {
  const Motion motion = noisy(plain, 0.002);
  for (const char* format : {"{0},{1},{3}\n", "{0},{1:.3f},{3:.1f}\n", "{0},{1:.4g},{3:.4g}\n"}) {
    EXPECT_TRUE(holds(read_one("t,angle (rad),angle (deg)\n" + rows(motion, format)), motion, 6e-4))
        << format;
  }
}

TEST(Tracker, PositionsGiveTheAngleWhicheverWayYPoints) {
  for (const double up : {1, -1}) {
    EXPECT_TRUE(holds(read_one(",mass A,,\nt,x,y,\n" + positions(plain, up)), plain, 1e-7));
    EXPECT_TRUE(holds(read_one(positions(plain, up)), plain, 1e-7));
  }
  const Motion high = simulate({.angle = 3.05});
  EXPECT_TRUE(holds(read_one("t,x,y\n" + positions(high, 1), {{"pivot", "3,2"}}), high));
}

TEST(Tracker, AnArcTooShortForItsNoiseNeedsThePivot) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 0.002);
  const std::string file = "t,x,y\n" + rows(simulate({.angle = 0.04}), [&](const State& state) {
                             return fmt::format("{},{},{}", state.time, 2 + std::sin(state.angle),
                                                noise(random) - std::cos(state.angle));
                           });
  EXPECT_TRUE(refuses_file(file, {"--pivot"}));
  EXPECT_NEAR(read_one(file, {{"pivot", "2,0"}}).used.value[0][0], 0.04, 1e-3);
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
  const std::string commented = "# scale_sigma = 0.02\n" + csv(plain);
  EXPECT_EQ(read_one(csv(plain)).used.scale_sigma, 0);
  EXPECT_EQ(read_one(commented).used.scale_sigma, 0.02);
  EXPECT_EQ(read_one(commented, {{"scale_sigma", "0.1"}}).used.scale_sigma, 0.1);
  EXPECT_TRUE(refuses_file("# scale_sigma = wide\n" + csv(plain), {"scale_sigma", "'wide'"}));
  const Scratch scratch;
  scratch.write("angles.csv.meta", "# One sigma.\nscale_sigma = 0.03\n");
  EXPECT_EQ(read({.files = {scratch.write("angles.csv", csv(plain))}}).at(0).used.scale_sigma,
            0.03);
  EXPECT_EQ(list_folder(scratch.path()).size(), 1U);
}

TEST(Tracker, AFittedPivotDoesNotLowerTheStatedUncertainty) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 0.001);
  const std::string file = "t,x,y\n" + rows(simulate({.angle = 0.15}), [&](const State& state) {
                             return fmt::format("{},{},{}", state.time, 2 + std::sin(state.angle),
                                                noise(random) - std::cos(state.angle));
                           });
  const double of_arc = read_one(file).used.scale_sigma;
  EXPECT_GT(of_arc, 0.005);
  EXPECT_EQ(read_one("# scale_sigma = 0.08\n" + file).used.scale_sigma, 0.08);
  EXPECT_EQ(read_one("# scale_sigma = 0.001\n" + file).used.scale_sigma, of_arc);
}

TEST(Tracker, PositionsInTwoUnitsAreRefused) {
  const std::string body = rows(plain, [](const State& state) {
    return fmt::format("{},{},{}", state.time, 10 * std::sin(state.angle),
                       -100 * std::cos(state.angle));
  });
  EXPECT_TRUE(refuses_file("t,x (cm),y (mm)\n" + body, {"'x (cm)'", "one unit"}));
}

TEST(Tracker, LostAndFrozenFramesAreLeftOut) {
  std::string file = ",protractor A,,\nt,θ,frame,\n";
  Motion seen;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const bool lost = i >= 50 && i<55, frozen = i> 200 && i < 230;
    const double angle = plain[frozen ? 200 : i].angle * degrees - 90;
    file += fmt::format("{},{},{},\n", plain[i].time, lost ? "" : fmt::to_string(angle), i);
    if (!lost && !frozen) seen.push_back(plain[i]);
  }
  const Recording found = read_one(file);
  EXPECT_TRUE(holds(found, seen));
  EXPECT_TRUE(has_note(found, Code::frozen));
  EXPECT_EQ(read_one(file, {{"frozen", "keep"}, {"from", "0"}}).used.time.size(), plain.size() - 5);
}

TEST(Loggers, RunsSideBySideAreSeparateRecordings) {
  const Motion second = simulate({.angle = 0.5, .duration = 6});
  std::string body;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    body += fmt::format("{},{},{},", plain[i].time, plain[i].angle, plain[i].rate);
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
    EXPECT_TRUE(holds(runs[0], plain));
    EXPECT_TRUE(holds(runs[1], second));
    EXPECT_TRUE(holds(read_one(header + body, {{"swing", "2"}}), second));
  }
}

TEST(Loggers, ATiltedGyroscopeGivesTheRateAboutThePivot) {
  const Recording found = read_one(
      "\"Time (s)\",\"Gyroscope x (rad/s)\",\"Gyroscope y (rad/s)\",\"Gyroscope z "
      "(rad/s)\",\"Absolute (rad/s)\"\n" +
      rows(plain, [](const State& state) {
        return fmt::format("{:E},{:E},0,{:E},{:E}", state.time, -0.6 * state.rate, 0.8 * state.rate,
                           std::abs(state.rate));
      }));
  EXPECT_EQ(found.used.quantity, Quantity::rate);
  EXPECT_TRUE(holds(found, plain, 1e-5));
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
    const std::string file = rows(plain, [&](const State& state) {
      return fmt::format(
          "{},{}",
          static_cast<std::uint32_t>(4'294'966'000 + std::llround(state.time * per_second)),
          static_cast<std::uint16_t>(std::lround(state.angle / (2 * pi) * 4000)));
    });
    EXPECT_TRUE(refuses_file(file, {"--angle-unit counts:N"}));
    EXPECT_TRUE(holds(read_one(file, {{"angle_unit", "counts:4000"}}), plain, pi / 4000));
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
  Motion most = plain;
  most.erase(most.begin() + 70);
  const std::string file = "frame,angle\n" + rows(most, [](const State& state) {
                             return fmt::format("{:.0f},{}", 50 * state.time, state.angle);
                           });
  EXPECT_TRUE(refuses_file(file, {"--sample-rate"}));
  EXPECT_TRUE(refuses_file("t,angle\n" + rows(simulate({.sample_rate = 480}), "{4},{1}\n"),
                           {"--sample-rate"}));
  EXPECT_TRUE(holds(read_one(file, {{"sample_rate", "50"}}), most));
}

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
        read_one("t (s)," + unit.first + "\n" + rows(plain, [&](const State& state) {
                   return fmt::format("{},{}", state.time, unit.second * state.rate);
                 }));
    EXPECT_EQ(found.used.quantity, Quantity::rate) << unit.first;
    EXPECT_TRUE(holds(found, plain)) << unit.first;
  }
}

TEST(Units, RarerUnitsAreNotTakenForDegreesOrRadians) {
  const auto file = [](const std::string& unit, double per_radian) {
    return "t (s),angle (" + unit + ")\n" + rows(plain, [&](const State& state) {
             return fmt::format("{},{}", state.time, per_radian * state.angle);
           });
  };
  EXPECT_TRUE(holds(read_one(file("gon", 200 / pi)), plain));
  EXPECT_TRUE(holds(read_one(file("π rad", 1 / pi)), plain));
  EXPECT_TRUE(holds(read_one(file("mdeg", 1e3 * degrees)), plain));
  EXPECT_TRUE(refuses_file(file("0.1 deg", degrees), {"--angle-unit counts:N"}));
  for (const std::string name : {"theta_10.1deg", "angle ± 0.1°"})
    EXPECT_TRUE(holds(read_one("t," + name + "\n" + rows(plain, "{0},{3}\n")), plain)) << name;
  EXPECT_TRUE(holds(read_one(file("arcmin", 60 * degrees)), plain));
  // What the brackets hold may be a remark, or a unit that the period then belies.
  EXPECT_TRUE(holds(read_one(file("filtered", degrees)), plain));
  EXPECT_TRUE(refuses_file(file("a.u.", 20), {"--angle-unit"}));
  for (const std::string name : {"speed (counts/s)", "velocity (px/s)", "Voltage"})
    EXPECT_TRUE(refuses_file("t (s)," + name + "\n" + rows(plain, "{0},{2}\n"), {"counts:N"}))
        << name;
}

TEST(Units, AHeaderThatTheNumbersBelieIsAskedAbout) {
  EXPECT_TRUE(
      refuses_file("t,angle (rad)\n" + rows(plain, "{0},{3}\n"), {"says rad", "--angle-unit"}));
  EXPECT_TRUE(refuses_file("t,angle (deg)\n" + rows(plain), {"says deg", "--angle-unit"}));
  EXPECT_TRUE(refuses_file("t,x (m)\n" + rows(plain), {"not in a unit of angle"}));
  EXPECT_TRUE(has_note(read_one(rows(plain), {{"angle_unit", "deg"}}), Code::angle_unit));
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
       {plain, gapped, simulate({.angle = 0, .rate = 12, .viscous = 0.3, .duration = 15})}) {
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
      read_one(with_angle(plain, [](double angle) { return angle + 0.03; })).used.value[0][0], 1.03,
      1e-12);
  const std::string zeroed_at_release = with_angle(plain, [](double angle) { return angle - 1; });
  EXPECT_TRUE(holds(read_one(zeroed_at_release), plain, 1e-3));
  EXPECT_TRUE(holds(read_one(zeroed_at_release, {{"zero", "-1"}}), plain));
}

TEST(Faults, OutliersAreLeftOutUnlessKeptOnRequest) {
  Motion spoilt = noisy(plain, 0.002), rest = spoilt;
  for (const int i : {402, 401, 400, 251, 100}) {
    spoilt[i].angle += i == 100 ? -0.2 : 1.5;
    rest.erase(rest.begin() + i);
  }
  const Recording kept = read_one(csv(spoilt), {{"outliers", "keep"}});
  EXPECT_TRUE(holds(kept, spoilt));
  EXPECT_TRUE(has_note(kept, Code::outliers));
  EXPECT_TRUE(holds(read_one(csv(spoilt)), rest));
}

TEST(Faults, OutliersAreFoundAtTheEndsAndCloseTogether) {
  for (const int first : {0, 1, 2, 498, 499, 500}) {
    Motion spoilt = noisy(plain, 0.002);
    for (const int i : {first, 200, 202, 300, 303}) spoilt[i].angle += 0.5;
    const Series used = read_one(csv(spoilt)).used;
    EXPECT_GE(used.time.size(), plain.size() - 10) << first;
    for (std::size_t i = 0; i < used.time.size(); ++i)
      EXPECT_NEAR(used.value[0][i], plain[std::lround(50 * used.time[i])].angle, 0.01) << first;
  }
}

TEST(Faults, SlightOutliersAreOnlyNoted) {
  Motion spoilt = noisy(plain, 0.002);
  spoilt[200].angle += 0.06;
  const Recording found = read_one(csv(spoilt));
  EXPECT_TRUE(holds(found, spoilt));
  EXPECT_TRUE(has_note(found, Code::outliers));
}

TEST(Faults, ErrorCodesAreLeftOutWhereverTheyAre) {
  for (const double code : {-999.0, 9999.0, 400.0}) {
    Motion spoilt = noisy(plain, 0.002), rest;
    for (std::size_t i = 0; i < spoilt.size(); ++i) {
      const bool lost = i == 0 || i % 37 == 5 || (i > 300 && i < 320) || i == 500;
      if (lost) spoilt[i].angle = code / degrees;
      if (!lost) rest.push_back(spoilt[i]);
    }
    EXPECT_TRUE(holds(read_one(rows(spoilt, "{0},{3}\n")), rest)) << code;
  }
}

TEST(Faults, WhatAGyroscopeClipsIsLeftOut) {
  const Motion motion = simulate({.duration = 15, .sample_rate = 100});
  Motion clipped = motion, rest;
  for (State& state : clipped) state.rate = std::clamp(state.rate, -3.5, 3.5);
  std::ranges::copy_if(motion, std::back_inserter(rest),
                       [](const State& state) { return std::abs(state.rate) < 3.5; });
  const Recording found = read_one("time (s),gyro (rad/s)\n" + rows(clipped, "{0},{2}\n"));
  EXPECT_GT(found.used.time.size(), 1000U);
  EXPECT_TRUE(holds(found, {rest.end() - std::ssize(found.used.time), rest.end()}));
}

TEST(Weights, AreInverseDeviationsWithAnRmsOfOne) {
  const std::string file =
      "t,angle,std\n" + rows(simulate({.duration = 9.98}), [](const State& state) {
        return fmt::format("{},{},{}", state.time, state.angle, state.time < 5 ? 0.01 : 0.02);
      });
  EXPECT_TRUE(read_one(file).used.weight.empty());
  const std::vector<double> weight = read_one(file, {{"sigma_column", "std"}}).used.weight.at(0);
  EXPECT_NEAR(weight.front(), std::sqrt(1.6), 1e-12);
  EXPECT_NEAR(weight.back(), std::sqrt(0.4), 1e-12);
}

}  // namespace
}  // namespace pendula::recording
