#include "swings.hpp"

namespace pendula::recording {
namespace {

using namespace test;

TEST(Faults, OutliersAreLeftOutUnlessKeptOnRequest) {
  Motion spoilt = noisy(clean, 0.002), rest = spoilt;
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
    Motion spoilt = noisy(clean, 0.002);
    for (const int i : {first, 200, 202, 300, 303}) spoilt[i].angle += 0.5;
    const Series used = read_one(csv(spoilt)).used;
    EXPECT_GE(used.time.size(), clean.size() - 10) << first;
    for (std::size_t i = 0; i < used.time.size(); ++i)
      EXPECT_NEAR(used.value[0][i], clean[std::lround(50 * used.time[i])].angle, 0.01) << first;
  }
}

TEST(Faults, OutliersAreFoundWhereOneSampleInTwelveIsOne) {
  for (unsigned seed = 1; seed <= 10; ++seed) {
    Motion spoilt = noisy(clean, 0.002, seed);
    Random random(seed);
    for (std::size_t i = 20; i < 480; i += std::lround(random.between(4, 26)))
      spoilt[i].angle += random.between(0.2, 0.8);
    const Series used = read_one(csv(spoilt)).used;
    EXPECT_GT(used.time.size(), 0.85 * clean.size()) << seed;
    for (std::size_t i = 0; i < used.time.size(); ++i)
      ASSERT_NEAR(used.value[0][i], clean[std::lround(50 * used.time[i])].angle, 0.01) << seed;
  }
}

TEST(Faults, NoneIsFoundInASlowlySampledSwingThatComesToRest) {
  Random random(1);
  for (unsigned seed = 1; seed <= 100; ++seed) {
    const Swing swing{.angle = random.between(0.5, 3),
                      .viscous = random.between(0.1, 1),
                      .dry = random.between(0.003, 0.03),
                      .duration = 60,
                      .sample_rate = random.between(3.7, 10)};
    const Motion motion = noisy(simulate(swing), random.between(1e-5, 1e-3), seed);
    EXPECT_FALSE(has_note(read_one(csv(motion)), Code::outliers)) << seed;
  }
}

TEST(Faults, ATrackersExcursionIsLeftOutAndNothingElse) {
  const Motion swing = noisy(simulate({.viscous = 0.05, .duration = 30}), 0.002);
  Random random(1);
  for (int draw = 0; draw < 60; ++draw) {
    const auto first = std::lround(random.between(50, 1300));
    const auto count = std::lround(random.between(6, 100));
    const double shift = (draw % 2 == 0 ? 1 : -1) * random.between(0.8, 2);
    Motion spoilt = swing, rest = swing;
    // It follows a reflection of the bob, or something that stands beyond the swing.
    for (State& state : std::span(spoilt).subspan(first, count))
      state.angle =
          draw % 4 < 2 ? state.angle + shift : 0.01 * state.angle + std::copysign(1.8, shift);
    rest.erase(rest.begin() + first, rest.begin() + first + count);
    EXPECT_TRUE(holds(read_one(csv(spoilt)), rest)) << draw;
  }
}

TEST(Faults, ATrackerThatStaysBehindUntilItLeapsBackIsLeftOut) {
  const Motion swing = simulate({.viscous = 0.05, .duration = 30});
  for (const int first : {200, 410, 620}) {
    Motion spoilt = swing;
    for (State& state : std::span(spoilt).subspan(first, 30)) state.angle = swing[first].angle;
    const Recording found = read_one(csv(noisy(spoilt, 0.002)));
    EXPECT_NEAR(std::ssize(found.used.time), std::ssize(swing) - 30, 1) << first;
  }
}

TEST(Faults, TheRestBeforeAKnockIsNoStallOfAGyroscope) {
  Motion motion = simulate({.angle = 0, .rate = 4, .duration = 30});
  motion.insert(motion.begin(), 50, State{});
  for (std::size_t i = 0; i < motion.size(); ++i) {
    motion[i].time = 0.02 * static_cast<double>(i);
    motion[i].angle = motion[i].rate;
  }
  const Recording found = read_one("time (s),gyro (rad/s)\n" + rows(noisy(motion, 0.005)));
  EXPECT_FALSE(has_note(found, Code::frozen));
  EXPECT_GE(found.used.time.front(), 1);
}

TEST(Faults, NeitherGapsNorLostPacketsEncloseAnExcursion) {
  const Motion swing = noisy(simulate({.omega0 = 9, .sample_rate = 1000}), 0.002);
  for (int first = 1000; first < 1700; first += 50) {
    Motion gaps = swing, packets = swing;
    for (const int at : {first + 400, first}) {
      gaps.erase(gaps.begin() + at, gaps.begin() + at + 200);
      packets.erase(packets.begin() + at, packets.begin() + at + 30);
    }
    for (std::size_t i = 0; i < packets.size(); ++i) packets[i].time = swing[i].time;
    EXPECT_FALSE(has_note(read_all(csv(gaps))[0], Code::outliers)) << first;
    EXPECT_FALSE(has_note(read_all(csv(packets))[0], Code::outliers)) << first;
  }
}

TEST(Faults, ARestAfterASpikeHasNotFrozen) {
  Motion motion = simulate({.dry = 0.03, .duration = 30});
  for (State& state : motion) state.angle = std::round(state.angle * 500) / 500;
  motion[1000].angle += 0.5;
  const Recording found = read_one(csv(motion));
  EXPECT_FALSE(has_note(found, Code::frozen));
  EXPECT_EQ(found.used.time.size(), motion.size() - 1);
}

TEST(Faults, SlightSpikesInALongRestAreNoSecondSwing) {
  const Motion motion = simulate({.angle = 0.25, .dry = 0.004, .duration = 120});
  for (unsigned seed = 1; seed <= 10; ++seed) {
    Motion spoilt = noisy(motion, 0.002, seed);
    Random random(seed);
    for (std::size_t i = 700; i < spoilt.size(); i += std::lround(random.between(10, 60)))
      spoilt[i].angle += random.between(0.01, 0.04);
    EXPECT_EQ(read_all(csv(spoilt)).size(), 1U) << seed;
  }
}

TEST(Faults, SlightOutliersAreOnlyNoted) {
  Motion spoilt = noisy(clean, 0.002);
  spoilt[200].angle += 0.06;
  const Recording found = read_one(csv(spoilt));
  EXPECT_TRUE(holds(found, spoilt));
  EXPECT_TRUE(has_note(found, Code::outliers));
}

TEST(Faults, ErrorCodesAreLeftOutWhereverTheyAre) {
  for (const double code : {-999.0, 9999.0, 400.0}) {
    Motion spoilt = noisy(clean, 0.002), rest;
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

TEST(Faults, AClipOfOnlyTheFirstPeakIsLeftOut) {
  Motion motion = simulate({.viscous = 0.3, .duration = 15, .sample_rate = 200});
  const double limit = 0.97 * std::ranges::min(motion, {}, &State::rate).rate;
  Motion rest = motion;
  std::erase_if(rest, [&](const State& state) { return state.rate <= limit; });
  for (State& state : motion) state.rate = std::max(state.rate, limit);
  const std::string file = "time (s),gyro (rad/s)\n" + rows(motion, "{0},{2}\n");
  EXPECT_LT(rest.size(), motion.size() - 10);
  EXPECT_EQ(read_one(file, {{"from", "0"}}).used.time.size(), rest.size());
}

TEST(Faults, AnExactHoldOrStopAtAnExtremeIsNoClip) {
  for (const double rate : {23.0, 50.0, 170.0, 1000.0}) {
    const Motion stuck = simulate({.dry = 0.55, .duration = 3, .sample_rate = rate});
    const Motion lifted =
        in_turn({by_hand(0, 1, 1, rate), by_hand(1, 1, 1, rate), simulate({.sample_rate = rate})});
    EXPECT_FALSE(has_note(read_one(csv(stuck)), Code::frozen)) << rate;
    EXPECT_FALSE(has_note(read_one(csv(lifted)), Code::frozen)) << rate;
  }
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
