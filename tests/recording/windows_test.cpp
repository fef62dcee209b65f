#include "swings.hpp"

namespace pendula::recording {
namespace {

using namespace test;

/// A pendulum and a sensor, drawn from the whole range of ordinary ones.
struct Draw : Random {
  explicit Draw(unsigned seed) : Random(seed) {
    swing.omega0 = between(2.5, 12);
    const double period = 2 * pi / swing.omega0;
    swing.angle = between(0.05, 3) * (seed % 2 == 0 ? 1 : -1);
    swing.viscous = swing.omega0 * between(0.002, 0.15);
    swing.dry = seed % 3 == 0 ? std::min(std::abs(swing.angle), 1.0) * between(0.002, 0.02) : 0;
    swing.sample_rate = between(8, 150) / period;
    swing.duration = between(5, 25) * period;
    noise = seed % 5 == 0 ? 0 : std::abs(swing.angle) * between(2e-4, 8e-3);
  }

  Swing swing;
  double noise = 0;
};

constexpr unsigned draws = 60;

TEST(Windows, AFreeSwingKeepsEverySample) {
  for (unsigned seed = 0; seed < draws; ++seed) {
    Draw draw(seed);
    Motion motion = noisy(simulate(draw.swing), draw.noise, seed);
    EXPECT_TRUE(holds(read_one(csv(motion), {}, {.from_rest = true}), motion)) << seed;
    motion.erase(motion.begin(),
                 motion.begin() + static_cast<int>(draw.between(0.5, 7) * draw.swing.sample_rate /
                                                   draw.swing.omega0));
    const Recording midway = read_one(csv(motion));
    EXPECT_EQ(midway.used.time.size(), motion.size()) << seed;
    EXPECT_FALSE(has_note(midway, Code::outliers)) << seed;
  }
}

TEST(Windows, AVibrationIsNoHand) {
  for (unsigned seed = 0; seed < draws; ++seed) {
    Random random(seed);
    Motion motion = simulate({.angle = 0.8,
                              .omega0 = 5,
                              .viscous = 0.1,
                              .dry = 0.004,
                              .duration = 30,
                              .sample_rate = 100});
    const double size = random.between(0.004, 0.015), frequency = random.between(20, 60);
    for (State& state : motion) state.angle += size * std::sin(frequency * state.time);
    const std::vector<Recording> found = read_all(csv(noisy(motion, 5e-4, seed)));
    ASSERT_EQ(found.size(), 1U) << seed;
    EXPECT_GT(found[0].used.time.back(), 25) << seed;  // the swing is then down to 0.05 rad
  }
}

TEST(Windows, ATinySwingIsNotTakenForHeld) {
  for (const double angle : {1e-4, 1e-3, 5e-3}) {
    const Motion motion = simulate({.angle = angle});
    EXPECT_TRUE(holds(read_one(csv(motion)), motion)) << angle;
    EXPECT_TRUE(holds(read_one(csv(motion), {}, {.from_rest = true}), motion)) << angle;
  }
}

TEST(Windows, AnyHonestSwingKeepsEverySample) {
  for (unsigned seed = 0; seed < 150; ++seed) {
    Random random(seed);
    Swing swing{.angle = random.between(0.1, 3), .omega0 = random.between(1, 30)};
    const double period = 2 * pi / swing.omega0;
    swing.viscous =
        swing.omega0 * (seed % 4 == 0 ? random.between(0.3, 5) : random.between(1e-4, 0.3));
    swing.dry = seed % 3 == 0 ? std::sin(swing.angle) * random.between(1e-3, 0.3) : 0;
    swing.sample_rate = random.between(12, 200) / period;
    swing.duration = random.between(4, 80) * period;
    const double noise = seed % 7 == 0 ? 0 : random.between(1e-4, 3e-3);
    const Motion motion = noisy(simulate(swing), noise, seed);
    EXPECT_TRUE(holds(read_one(csv(motion)), motion)) << seed;
  }
}

TEST(Windows, AHoldBeforeAFewTurnsOrACreepIsLeftOut) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    Random random(seed);
    Swing swing{.angle = random.between(0.3, 2), .sample_rate = 100};
    (seed % 2 == 0 ? swing.dry : swing.viscous) =
        seed % 2 == 0 ? std::sin(swing.angle) * random.between(0.2, 0.35) : random.between(6, 15);
    const Motion hand = in_turn({by_hand(seed % 3 == 0 ? 0 : swing.angle, swing.angle, 1, 100),
                                 by_hand(swing.angle, swing.angle, random.between(0.7, 3), 100)});
    const Motion motion = noisy(in_turn({hand, simulate(swing)}), 0.001, seed);
    const double release = motion[hand.size()].time;
    EXPECT_NEAR(read_one(csv(motion)).used.time.front(), release + 0.25, 0.25) << seed;
    EXPECT_NEAR(read_one(csv(motion), {}, {.from_rest = true}).used.time.front(), release, 0.04)
        << seed;
  }
}

/// The first `cycles` of a swing without friction, which end at its release angle.
Motion kept_up(Swing swing, int cycles) {
  swing.viscous = swing.dry = 0;
  swing.duration = cycles * 4 * std::comp_ellint_1(std::sin(swing.angle / 2)) / swing.omega0;
  Motion motion = simulate(swing);
  motion.pop_back();
  return motion;
}

TEST(Windows, ADrivenStartIsLeftOut) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const Swing swing{.angle = random.between(0.2, 2),
                      .viscous = random.between(0.03, 0.3),
                      .duration = 30,
                      .sample_rate = random.between(15, 100)};
    const Motion driven = kept_up(swing, static_cast<int>(random.between(5, 25)));
    const Series used = read_one(csv(noisy(in_turn({driven, simulate(swing)}), 0.001, seed))).used;
    EXPECT_NEAR(used.time.front(), driven.back().time + 2, 2) << seed;
    EXPECT_GT(used.time.back(), driven.back().time + 29.9) << seed;
  }
}

TEST(Windows, ASwingThatGrowsIsRefused) {
  EXPECT_TRUE(
      refuses_file(csv(simulate({.angle = 0.5, .viscous = -0.01, .duration = 25})), {"drives"}));
}

TEST(Windows, PumpingByHandIsLeftOut) {
  const Motion pumped = simulate({.angle = 0.1, .viscous = -0.5, .duration = 8});
  const Motion free =
      simulate({.angle = pumped.back().angle, .rate = pumped.back().rate, .duration = 30});
  const Motion motion = in_turn({{pumped.begin(), pumped.end() - 1}, free});
  EXPECT_NEAR(read_one(csv(noisy(motion, 0.001))).used.time.front(), 8.8, 0.8);
}

TEST(Windows, TheFallOfADrivesBeatIsNoDecay) {
  for (const double duration : {14, 17, 20}) {
    Motion motion = simulate({.angle = 0.3, .viscous = 0, .duration = duration});
    for (State& state : motion) state.angle *= std::sin(pi * state.time / 24);
    EXPECT_TRUE(refuses_file(csv(motion), {"drives"})) << duration;
  }
}

TEST(Windows, AHandNearEitherEndIsLeftOut) {
  for (unsigned seed = 1; seed <= 20; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Motion false_start = simulate({.duration = random.between(0.7, 2.5)});
    const Motion hands = in_turn({by_hand(0, 1, 1), by_hand(1, 1, 1), false_start,
                                  by_hand(false_start.back().angle, 1, random.between(1, 2))});
    const Motion swing = in_turn({hands, simulate({.duration = random.between(14, 16)})});
    const Motion motion = in_turn({swing, by_hand(swing.back().angle, 1, random.between(1, 2))});
    const Series used = read_one(csv(noisy(motion, 0.002, seed))).used;
    EXPECT_NEAR(used.time.front(), hands.back().time + 1, 1);
    EXPECT_NEAR(used.time.back(), swing.back().time - 1, 1.02);
  }
}

TEST(Windows, APushOrALiftBeforeAFewTurnsIsLeftOutOfAnglesAndOfRates) {
  const Swing pushed{.angle = 0, .rate = 4, .viscous = 3.5, .duration = 6};
  const Swing lifted{.angle = 0.8, .viscous = 3.5, .duration = 6};
  const Motion still = by_hand(0, 0, 1);
  for (const Motion& motion :
       {in_turn({still, still, still, simulate(pushed)}),
        in_turn({still, by_hand(0, 0.8, 1), by_hand(0.8, 0.8, 1), simulate(lifted)})}) {
    EXPECT_NEAR(read_one(csv(noisy(motion, 0.001))).used.time.front(), 3.25, 0.25);
    const std::string rates = rows(motion, [](const State& state) {
      return fmt::format("{},{}", state.time, state.rate + 0.03);
    });
    EXPECT_NEAR(read_one("time (s),rate (rad/s)\n" + rates).used.time.front(), 3.25, 0.25);
  }
}

TEST(Windows, ARegularTremorBeforeAFewTurnsIsNoSwing) {
  Motion hold = by_hand(0.4, 0.4, 3);
  for (State& state : hold) state.angle += 0.012 * std::sin(3 * pi * state.time);
  const Motion motion = in_turn({by_hand(0, 0.4, 1), hold, simulate({.angle = 0.4, .viscous = 4})});
  EXPECT_GT(read_one(csv(noisy(motion, 2e-4))).used.time.back(), 13);
}

TEST(Windows, ASmallSwingBeforeALiftIsNoTremor) {
  const Motion swing = simulate({.angle = 0.08, .viscous = 0.25, .duration = 40});
  const Motion motion = in_turn({swing, by_hand(0, 1.5, 1.5), by_hand(1.5, 1.5, 2.5)});
  const Series used = read_one(csv(noisy(motion, 2e-4))).used;
  EXPECT_EQ(used.time.front(), 0);
  EXPECT_LT(used.time.back(), 40);
}

TEST(Windows, AKnockOrALostFrameDividesTheSwing) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    Random random(seed);
    Swing swing{.angle = random.between(0.5, 1.2),
                .viscous = 0.03,
                .duration = random.between(8, 20),
                .sample_rate = 30};
    Motion before = simulate(swing);
    const double kick = seed % 2 == 0 ? 5 * swing.angle * random.between(0.15, 0.3) : 0;
    swing.angle = before.back().angle;
    swing.rate = before.back().rate + kick;
    before.resize(before.size() - (kick == 0 ? 2 : 1));
    const std::vector<Recording> runs =
        read_all(csv(noisy(in_turn({before, simulate(swing)}), 0.001, seed)));
    // A knock that makes the swing larger is a release, and what came before it is left out.
    ASSERT_LE(runs.size(), 2U) << seed;
    EXPECT_NEAR(runs.back().used.time.front(), before.back().time + 2.2, 2.2) << seed;
    if (runs.size() == 2 || kick == 0) {
      EXPECT_NEAR(runs[0].used.time.back(), before.back().time - 2.2, 2.2) << seed;
    }
  }
}

TEST(Windows, ATrackersSlipsLeaveNoScrapsOfRuns) {
  Motion motion =
      noisy(simulate({.angle = 0.5, .viscous = 0.03, .duration = 40, .sample_rate = 30}), 0.002);
  for (const int first : {301, 454, 607, 760}) {
    for (int k = 0; k < 12; ++k) motion[first + k].angle *= 1 - 0.9 * std::sin(pi * k / 12);
  }
  for (const Recording& run : read_all(csv(motion))) EXPECT_GT(run.used.time.size(), 200U);
}

TEST(Windows, APitchIsUsedOnceItNoLongerFolds) {
  for (const double angle : {1.9, 2.5}) {
    const Motion motion = simulate({.angle = angle, .duration = 20});
    Motion pitch = motion;
    for (State& state : pitch) state.angle = std::asin(std::sin(state.angle));
    const Recording found = read_one(csv(pitch));
    EXPECT_GT(found.used.time.size(), 500U);
    EXPECT_TRUE(holds(found, {motion.end() - std::ssize(found.used.time), motion.end()}));
  }
}

TEST(Windows, ALiftByHandIsLeftOut) {
  for (unsigned seed = 0; seed < draws; ++seed) {
    Draw draw(seed);
    const Swing& swing = draw.swing;
    const double period = 2 * pi / swing.omega0;
    const Motion hand = in_turn(
        {by_hand(0, 0, period * draw.between(0.4, 4), swing.sample_rate),
         by_hand(0, swing.angle, period * draw.between(0.7, 3), swing.sample_rate),
         by_hand(swing.angle, swing.angle, period * draw.between(0.4, 4), swing.sample_rate)});
    const Motion motion = in_turn({hand, simulate(swing)});
    const double release = motion[hand.size()].time;
    const std::string file = csv(noisy(motion, draw.noise, seed));
    const Series used = read_one(file).used;
    EXPECT_GT(used.time.front(), release) << seed;
    EXPECT_LT(used.time.front(), release + 1.1 * period) << seed;
    EXPECT_EQ(used.time.back(), motion.back().time) << seed;
    const double slack =
        (std::abs(swing.angle) > 2.5 ? 0.1 : 0.02) * period + 1 / swing.sample_rate;
    EXPECT_NEAR(read_one(file, {}, {.from_rest = true}).used.time.front(), release, slack) << seed;
  }
}

TEST(Windows, AHoldFromTheFirstSampleIsLeftOut) {
  const std::string file = csv(noisy(in_turn({by_hand(1, 1, 0.5), simulate({})}), 0.002));
  EXPECT_NEAR(read_one(file).used.time.front(), 0.85, 0.021);
  EXPECT_NEAR(read_one(file, {}, {.from_rest = true}).used.time.front(), 0.5, 0.021);
}

TEST(Windows, ABalanceAtTheTopIsLeftOutAndAWideSwingShowsItsUnit) {
  Random random(5);
  for (unsigned seed = 1; seed <= 12; ++seed) {
    SCOPED_TRACE(seed);
    const double top = pi - random.between(1e-3, 0.3), hold = random.between(0.5, 3);
    const Motion swing = simulate({.angle = top, .viscous = random.between(0.02, 0.2)});
    const Motion motion = noisy(in_turn({by_hand(top, top, hold), swing}), 0.002, seed);
    const Series used = read_one("t,theta\n" + rows(motion, "{0},{1}\n")).used;
    EXPECT_GT(used.time.front(), hold);
    EXPECT_NEAR(used.value[0].front(), 0, 0.3);
    EXPECT_NEAR(used.value[0].back(), motion.back().angle, 1e-9);
    const Series rates = read_one("t,omega\n" + rows(motion, "{0},{2}\n")).used;
    EXPECT_NEAR(rates.value[0].back(), motion.back().rate, 1e-9);
  }
}

TEST(Windows, TurnsOverTheTopAreNoBalance) {
  const Motion motion = simulate({.angle = 0, .rate = 14, .duration = 20});
  EXPECT_EQ(read_one(csv(motion)).used.time.size(), motion.size());
}

TEST(Windows, AFewTurnsByHandBeforeALongSwingAreNoRun) {
  const Motion wiggle = simulate({.angle = 0.15, .duration = 3.1});
  const Motion motion = in_turn({wiggle, by_hand(wiggle.back().angle, 1, 1.5), by_hand(1, 1, 1),
                                 simulate({.viscous = 0.05, .duration = 40})});
  EXPECT_NEAR(read_one(csv(noisy(motion, 0.002))).used.time.front(), 6, 0.4);
}

TEST(Windows, AStartInMotionIsNoRelease) {
  for (const Swing& swing : {Swing{.angle = 0, .rate = 4}, {.rate = 2}, {.rate = -2}}) {
    EXPECT_TRUE(refuses([&] { read_all(csv(simulate(swing)), {}, {.from_rest = true}); },
                        {"in motion", "first_sample"}));
  }
}

TEST(Windows, EachOfSeveralSwingsIsARun) {
  const Motion first = simulate({.viscous = 0.4}), second = simulate({.angle = -0.7}),
               third = simulate({.angle = 0.3});
  const Motion motion =
      in_turn({first, by_hand(first.back().angle, -0.7, 1), by_hand(-0.7, -0.7, 1), second,
               by_hand(second.back().angle, 0.3, 1), by_hand(0.3, 0.3, 2), third});
  const std::vector<Recording> runs = read_all(csv(noisy(motion, 0.002)));
  ASSERT_EQ(runs.size(), 3U);
  const std::vector<double> releases{0, 12.02, 25.04};
  for (std::size_t k = 0; k < 3; ++k) {
    EXPECT_EQ(runs[k].name, fmt::format("swing_{}", k + 1));
    EXPECT_NEAR(runs[k].used.time.front(), releases[k] + 0.2, 0.201);
    EXPECT_NEAR(runs[k].used.time.back(), releases[k] + 9, 1.001);
  }
}

TEST(Windows, AClockThatStartsAgainBeginsAnotherRun) {
  const std::vector<Recording> runs =
      read_all(csv(simulate({})) + csv(simulate({.angle = 0.4, .duration = 8})));
  ASSERT_EQ(runs.size(), 2U);
  EXPECT_TRUE(holds(runs[0], simulate({})));
  EXPECT_EQ(runs[1].used.time.size(), 401U);
}

TEST(Windows, ACatchAtTheEndIsLeftOut) {
  const Motion swing = simulate({.viscous = 0.05});
  const Motion motion = in_turn({swing, by_hand(swing.back().angle, 0, 0.4), by_hand(0, 0, 4)});
  EXPECT_NEAR(read_one(csv(noisy(motion, 0.002))).used.time.back(), 9.2, 0.81);
}

TEST(Windows, GivenEndsAreIncludedAndCountFromTheFirstSample) {
  Motion late = simulate({});
  for (State& state : late) state.time += 1.7e9;
  const Recording found = read_one(csv(late), {{"from", "1.1"}, {"to", "7.3"}});
  EXPECT_EQ(found.used.time.size(), 311U);
  EXPECT_EQ(found.left_out.time.size(), 190U);
}

}  // namespace
}  // namespace pendula::recording
