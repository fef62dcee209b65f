#include "swings.hpp"

namespace pendula::recording {
namespace {

using namespace test;

TEST(Times, LostDigitsAreRestoredIfTheSamplesAreEven) {
  for (const double rate : {24.0, 29.97, 60.0}) {
    Motion motion = simulate({.viscous = 0.02, .duration = 130, .sample_rate = rate});
    const std::string header = "time (s),angle (rad)\n";
    const Series used = read_one(header + rows(motion, "{0:.2E},{1}\n")).used;
    ASSERT_EQ(used.time.size(), motion.size());
    EXPECT_NEAR(used.time.back(), motion.back().time, 0.008);
    EXPECT_TRUE(used.has_inexact_times);
  }
  EXPECT_FALSE(read_one(csv(clean)).used.has_inexact_times);
}

TEST(Times, RoundedOnesPlaceEachRowToWithinAnIntervalBesideLostRows) {
  for (const double rate : {24.0, 29.97, 60.0}) {
    SCOPED_TRACE(rate);
    Motion motion = simulate({.viscous = 0.02, .duration = 130, .sample_rate = rate});
    for (const auto& [from, to] : {std::pair{110.2, 110.7}, {62.0, 62.03}, {40.0, 40.25}}) {
      const auto is_lost = [from = from, to = to](const State& state) {
        return from <= state.time && state.time < to;
      };
      std::erase_if(motion, is_lost);
    }
    const std::string text = "time (s),angle (rad)\n" + rows(motion, "{0:.2E},{1}\n");
    const Series used =
        read_one(text, {{"from", "0"}, {"zero", "bottom"}, {"outliers", "keep"}}).used;
    EXPECT_GT(used.time.size(), 0.97 * static_cast<double>(motion.size()));
    for (std::size_t i = 0; i < used.time.size(); ++i) {
      const auto original = std::ranges::find(motion, used.value[0][i], &State::angle);
      ASSERT_NE(original, motion.end());
      ASSERT_NEAR(used.time[i], original->time, 1 / rate);
    }
  }
}

TEST(Times, LostDigitsAreRestoredWhereTheSwingHasBecomeSmall) {
  const Motion motion = simulate({.viscous = 0.4, .duration = 30, .sample_rate = 30});
  EXPECT_EQ(read_one("time (s),angle (rad)\n" + rows(motion, "{0:.2E},{1}\n")).used.time.size(),
            motion.size());
}

TEST(Times, IntervalsAreSummed) {
  Motion uneven = clean;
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
  const auto file = [](const std::string& name, double per_second, const Motion& motion = clean) {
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
    EXPECT_TRUE(holds(read_one(file(name, per_second)), clean)) << name;
  for (const char* name : {"time (ms x 10)", "time (10^-4 s)", "time (ticks)"}) {
    EXPECT_TRUE(refuses_file(file(name, 1e4), {"--time-unit"})) << name;
    EXPECT_TRUE(holds(read_one(file(name, 1e4), {{"time_unit", "0.1ms"}}), clean)) << name;
  }
  const std::string cells = rows(clean, "{5}0 ms,{1}\n");
  EXPECT_TRUE(holds(read_one("time (0.1 ms),angle (rad)\n" + cells), clean));
  for (const double per_second : {1.0, 1e3})
    EXPECT_TRUE(refuses_file(file("time (20 ms)", per_second), {"interval", "--time-unit"}));
  EXPECT_TRUE(refuses_file(csv(clean), {"--time-unit", "0.1ms"}, {{"time_unit", "0ms"}}));
}

TEST(Times, ACountOfSamplesShowsWhereSomeWereLost) {
  Motion most = clean;
  most.erase(most.begin() + 70);
  const std::string body = rows(most, [](const State& state) {
    return fmt::format("{:.0f},{}", 50 * state.time, state.angle);
  });
  EXPECT_TRUE(holds(read_one("sample,angle\n" + body, {{"sample_rate", "50"}}), most));
}

TEST(Times, ATimeOfDayMayPassMidnightOrTheHour) {
  for (const auto& [before, after] : {std::pair{"23:59", "00:00"}, {"59", "00"}}) {
    const std::string body = rows(clean, [early = before, late = after](const State& state) {
      return fmt::format("{}:{:06.3f},{}", state.time < 4 ? early : late,
                         std::fmod(56 + state.time, 60), state.angle);
    });
    EXPECT_TRUE(holds(read_one("time,angle (rad)\n" + body), clean)) << before;
  }
}

TEST(Times, ThoseThatCannotBeReadAreNamed) {
  const std::string file = "time,angle (rad)\n" + rows(clean, "03/01/2024 10:00:{0:05.2f},{1}\n");
  EXPECT_TRUE(refuses_file(file, {"line 2", "'03/01/2024 10:00:00.00'"}));
  EXPECT_TRUE(holds(read_one(file, {{"sample_rate", "50"}}), clean));
}

TEST(Times, ASerialMonitorsClockServesForWantOfABetter) {
  const auto log = [](const char* format, double pace) {
    return rows(clean, [&](const State& state) {
      return fmt::format("09:41:{:06.3f} -> ", 20 + pace * state.time) +
             fmt::format(fmt::runtime(format), std::lround(1000 * state.time), state.angle);
    });
  };
  EXPECT_TRUE(holds(read_one("09:41:19.000 -> MPU6050 ready\n" + log("{1}", 1)), clean));
  EXPECT_TRUE(holds(read_one(log("{0},{1}", 1.01)), clean));
  EXPECT_TRUE(holds(read_one(log("{1}", 1) + "09:41:59.000 -> Done after 20 s\n"), clean));
}

}  // namespace
}  // namespace pendula::recording
