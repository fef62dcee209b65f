#include "recording/alignment.hpp"
#include "recording/calibration.hpp"
#include "swings.hpp"

namespace pendula::recording {
namespace {

using namespace test;

/// Two equal point masses on equal rods, as lines of time, upper angle and lower angle.
std::vector<std::array<double, 3>> double_drop(double a = 2.2, double b = 2.9) {
  std::vector<std::array<double, 3>> states;
  double a_rate = 0, b_rate = 0;
  constexpr double step = 1e-4, gravity = 49;
  for (int i = 0; i < 200'000; ++i) {
    if (i % 50 == 0) states.push_back({i * step, a, b});
    const double c = std::cos(a - b), s = std::sin(a - b);
    const double upper = -s * b_rate * b_rate - 2 * gravity * std::sin(a) - 0.8 * a_rate;
    const double lower = s * a_rate * a_rate - gravity * std::sin(b) - 0.1 * b_rate;
    a += step * (a_rate += step * (upper - c * lower) / (2 - c * c));
    b += step * (b_rate += step * (2 * lower - c * upper) / (2 - c * c));
  }
  return states;
}

TEST(TwoLinks, RelativeWrappedAndSeparateFilesGiveTheSameAngles) {
  std::string absolute, relative, upper, lower;
  for (const auto& [time, a, b] : double_drop()) {
    absolute += fmt::format("{},{},{}\n", time, a, b);
    relative += fmt::format("{},{},{}\n", time, std::remainder(a + pi, 2 * pi),
                            std::remainder(b - a, 2 * pi));
    upper += fmt::format("{},{}\n", time, a * degrees);
    lower += fmt::format("{};{}\n", b * degrees, time);
  }
  const Recording expected = read_one(absolute, {}, {.links = 2});
  EXPECT_EQ(expected.used.time.size(), 4000U);
  EXPECT_FALSE(expected.plan.relative.value());
  const Scratch scratch;
  const Source pair{.files = {scratch.write("a.csv", upper), scratch.write("b.csv", lower)},
                    .links = 2};
  for (const Recording& found : {read_one(relative, {}, {.links = 2}), read(pair).at(0)}) {
    ASSERT_EQ(found.used.time, expected.used.time);
    for (std::size_t i = 0; i < 4000; i += 37) {
      EXPECT_NEAR(found.used.value[0][i], expected.used.value[0][i], 1e-9);
      EXPECT_NEAR(found.used.value[1][i], expected.used.value[1][i], 1e-9);
    }
  }
  scratch.write("b.csv.meta", "scale_sigma = 0.03\n");
  EXPECT_EQ(read(pair).at(0).used.scale_sigma, 0.03);
  scratch.write("a.csv.meta", "scale_sigma = 0.01\n");
  EXPECT_EQ(read(pair).at(0).used.scale_sigma, 0.03);
  EXPECT_TRUE(refuses([] { read_all(csv(simulate({})), {}, {.links = 2}); }, {"two angles"}));
  EXPECT_TRUE(refuses_file("t,angle1 (rad),angle2 (rad)\n" + absolute, {"two links"}));
}

/// The rig of double_drop().
model::Rig point_masses() {
  const model::Link link{.length = model::Uncertain{9.81 / 49},
                         .mass = model::Uncertain{1},
                         .com = model::Uncertain{9.81 / 49},
                         .inertia_com = model::Uncertain{0}};
  return {.links{link, link}};
}

testing::AssertionResult holds_drop(const Recording& found,
                                    const std::vector<std::array<double, 3>>& drop,
                                    double tolerance) {
  if (found.used.time.size() != drop.size()) return testing::AssertionFailure() << describe(found);
  for (std::size_t i = 0; i < drop.size(); ++i) {
    for (std::size_t link = 0; link < 2; ++link) {
      const double miss = std::remainder(found.used.value[link][i] - drop[i][1 + link], 2 * pi);
      if (!(std::abs(miss) < tolerance)) return testing::AssertionFailure() << describe(found);
    }
  }
  return testing::AssertionSuccess();
}

TEST(TwoLinks, TheRigSettlesTheOrderAndASmallSwingsAngles) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 5e-4);
  const std::string header = "time (s),angle1 (rad),angle2 (rad)\n";
  for (const double size : {0.15, 1.0}) {
    auto drop = double_drop(size, -0.3 * size);
    drop.resize(1200);
    std::array<std::string, 4> files;
    for (const auto& [time, exact_a, exact_b] : drop) {
      const double a = exact_a + noise(random), b = exact_b + noise(random);
      files[0] += fmt::format("{},{},{}\n", time, a, b);
      files[1] += fmt::format("{},{},{}\n", time, a, b - a);
      files[2] += fmt::format("{},{},{}\n", time, b, a);
      files[3] += fmt::format("{},{},{}\n", time, b - a, a);
    }
    for (const std::string& file : files)
      EXPECT_TRUE(
          holds_drop(read_one(header + file, {}, {.links = 2}, point_masses()), drop, 0.003))
          << size;
    EXPECT_TRUE(holds_drop(
        read_one("t,bottom (rad),top (rad)\n" + files[2], {{"angles", "absolute"}}, {.links = 2}),
        drop, 0.003));
    EXPECT_TRUE(holds_drop(read_one("t,theta2 (rad),theta1 (rad)\n" + files[2],
                                    {{"angles", "absolute"}}, {.links = 2}),
                           drop, 0.003));
    if (size < 1) {
      EXPECT_TRUE(refuses([&] { read_all(header + files[1], {}, {.links = 2}); }, {"--angles"}));
      model::Rig unlike = point_masses();
      unlike.gravity.value = 100;
      EXPECT_TRUE(has_note(read_one(header + files[1], {}, {.links = 2}, unlike), Code::angles));
    }
  }
}

TEST(TwoLinks, NoFitSettlesTheAnglesOfASmallSwing) {
  for (const double size : {0.05, 0.1, 0.2}) {
    std::string file = "time (s),angle1 (rad),angle2 (rad)\n";
    for (const auto& [time, a, b] : double_drop(size, -0.3 * size))
      file += fmt::format("{},{},{}\n", time, a, b);
    EXPECT_TRUE(refuses([&] { read_all(file, {}, {.links = 2}); }, {"--angles"})) << size;
  }
}

TEST(TwoLinks, PositionsMayComeInEitherOrderFromACameraOnItsSide) {
  auto drop = double_drop();
  drop.resize(800);
  for (const double roll : {0.0, pi / 2, -pi / 2}) {
    std::string file = "t,x2,y2,x1,y1\n";
    for (const auto& [time, a, b] : drop) {
      const double x = std::sin(a + roll), y = -std::cos(a + roll);
      file += fmt::format("{},{},{},{},{}\n", time, x + std::sin(b + roll), y - std::cos(b + roll),
                          x, y);
    }
    // Which way is positive is the camera's choice.
    Recording found = read_one(file, {}, {.links = 2});
    if (std::abs(std::remainder(found.used.value[0][0] - 2.2, 2 * pi)) > 1) {
      for (std::vector<double>& angles : found.used.value)
        std::ranges::transform(angles, angles.begin(), std::negate());
    }
    EXPECT_TRUE(holds_drop(found, drop, 1e-5)) << roll;
  }
}

TEST(TwoLinks, PositionsAtWhichATrackerSlippedAreLeftOut) {
  auto drop = double_drop();
  drop.resize(800);
  std::string file = "t,x1,y1,x2,y2\n";
  auto rest = drop;
  rest.clear();
  for (std::size_t i = 0; i < drop.size(); ++i) {
    const auto& [time, a, b] = drop[i];
    const double x = std::sin(a), y = -std::cos(a);
    const bool slipped = i % 40 == 20;
    file +=
        fmt::format("{},{},{},{},{}\n", time, x, slipped ? 5 : y, x + std::sin(b), y - std::cos(b));
    if (!slipped) rest.push_back(drop[i]);
  }
  EXPECT_TRUE(holds_drop(read_one(file, {}, {.links = 2}), rest, 1e-5));
}

TEST(TwoLinks, ALinkThatSpinsIsAnAngleAndNoClock) {
  std::string file = "frame,angle1 (rad),angle2 (rad)\n";
  for (int i = 0; i < 400; ++i)
    file += fmt::format("{},{},{}\n", i, 0.3 * std::sin(0.07 * i), 0.2 * i);
  EXPECT_TRUE(refuses([&] { read_all(file, {}, {.links = 2}); }, {"--sample-rate"}));
  const Recording found =
      read_one(file, {{"sample_rate", "100"}, {"angles", "absolute"}}, {.links = 2});
  EXPECT_EQ(found.plan.angle_column.value(), "angle1 (rad),angle2 (rad)");
}

TEST(TwoLinks, EachReleaseBeginsARun) {
  for (const double lift : {1.0, 3.0}) {
    auto first = double_drop(1.2, 0.4), second = double_drop(-1.5, -2);
    first.resize(900);
    second.resize(1200);
    const Motion upper = by_hand(first.back()[1], -1.5, lift, 200),
                 lower = by_hand(first.back()[2], -2, lift, 200);
    std::string file = "time (s),angle1 (rad),angle2 (rad)\n";
    for (const auto& [time, a, b] : first) file += fmt::format("{},{},{}\n", time, a, b);
    for (std::size_t i = 0; i < upper.size(); ++i)
      file += fmt::format("{},{},{}\n", 4.5 + upper[i].time, upper[i].angle, lower[i].angle);
    for (const auto& [time, a, b] : second)
      file += fmt::format("{},{},{}\n", 4.5 + lift + time, a, b);
    const std::vector<Recording> runs = read_all(file, {}, {.links = 2});
    ASSERT_EQ(runs.size(), 2U) << lift;
    EXPECT_NEAR(runs[0].used.time.back(), 4.2, 0.3) << lift;
    EXPECT_NEAR(runs[1].used.time.front(), 4.8 + lift, 0.3) << lift;
  }
}

TEST(TwoLinks, ACatchEndsTheRunAndWhatTheHandThenDoesIsNone) {
  for (const std::size_t caught : {1210, 1350, 1480}) {
    auto drop = double_drop(1.6, 2);
    drop.resize(caught);
    const auto [end, a, b] = drop.back();
    for (const double share : {1, 0}) {  // it holds them there, or lets them down
      const Motion upper = in_turn(
                       {by_hand(a, share * a, 1, 200), by_hand(share * a, share * a, 2, 200)}),
                   lower = in_turn(
                       {by_hand(b, share * b, 1, 200), by_hand(share * b, share * b, 2, 200)});
      std::string file = "time (s),angle1 (rad),angle2 (rad)\n";
      for (const auto& [time, first, second] : drop)
        file += fmt::format("{},{},{}\n", time, first, second);
      for (std::size_t i = 1; i < upper.size(); ++i) {
        const double tremor = 1e-3 * std::sin(9 * upper[i].time);
        file += fmt::format("{},{},{}\n", end + upper[i].time, upper[i].angle + tremor,
                            lower[i].angle + tremor);
      }
      EXPECT_NEAR(read_one(file, {}, {.links = 2}).used.time.back(), end - 0.4, 0.4)
          << caught << share;
    }
  }
}

/// With the rows' times at 200 Hz, whatever they were, and with 1 mrad of noise.
Recording read_noisy_drop(const auto& drop, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> noise(0, 1e-3);
  std::string file = "time (s),angle1 (rad),angle2 (rad)\n";
  for (int i = 0; i < std::ssize(drop); ++i) {
    const double a = drop[i][1] + noise(random), b = drop[i][2] + noise(random);
    file += fmt::format("{},{},{}\n", i * 0.005, a, b);
  }
  return read_one(file, {{"angles", "absolute"}}, {.links = 2});
}

TEST(TwoLinks, ABriefHoldAtTheStartIsLeftOutAndADropThatBeginsAtItsReleaseIsWhole) {
  Random random(1);
  for (unsigned seed = 0; seed < 20; ++seed) {
    const double upper = random.between(0.5, 2.6), lower = random.between(0.3, 2.6);
    const auto held = std::lround(random.between(8, 100));
    auto drop = double_drop(upper, lower);
    drop.resize(1200);
    EXPECT_EQ(read_noisy_drop(drop, seed).used.time.front(), 0) << seed;
    drop.insert(drop.begin(), held, drop.front());
    EXPECT_NEAR(read_noisy_drop(drop, seed).used.time.front(), 0.005 * held + 0.3, 0.05) << seed;
  }
}

TEST(TwoLinks, AnExcursionIsLeftOutHoweverManyTurnsTheLinkMakes) {
  const auto drop = double_drop(2.6, 2.9);
  const std::size_t whole = read_noisy_drop(drop, 1).used.time.size();
  for (const int first : {400, 700, 1000}) {
    auto spoilt = drop;
    for (auto& row : std::span(spoilt).subspan(first, 20)) row[2] += 0.9;
    EXPECT_EQ(read_noisy_drop(spoilt, 1).used.time.size(), whole - 20) << first;
  }
}

TEST(TwoLinks, NoiseDoesNotHideTheHoldBeforeASmallSwing) {
  constexpr int held = 300;  // samples, which are 1.5 s
  auto drop = double_drop(0.15, 0.1);
  drop.resize(1200);
  drop.insert(drop.begin(), held, drop.front());
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    std::normal_distribution<double> noise(0, 3e-3);
    std::array<std::string, 2> files;
    for (int i = 0; i < std::ssize(drop); ++i) {
      const double a = drop[i][1] + noise(random), b = drop[i][2] + noise(random);
      files[0] += fmt::format("{},{},{}\n", i * 0.005, a, b);
      if (i >= held) files[1] += fmt::format("{},{},{}\n", (i - held) * 0.005, a, b);
    }
    const auto first_used = [](const std::string& rows) {
      const std::string header = "time (s),angle1 (rad),angle2 (rad)\n";
      return read_one(header + rows, {{"angles", "absolute"}}, {.links = 2}).used.time.front();
    };
    EXPECT_NEAR(first_used(files[0]), 1.75, 0.2) << seed;
    EXPECT_EQ(first_used(files[1]), 0) << seed;
  }
}

TEST(Calibration, AFolderOrATableScalesVolts) {
  const Scratch scratch, other;
  for (const int turns : {-1, 0, 2}) {
    scratch.write(fmt::format("{:+}.csv", turns),
                  fmt::format("{}\n{}\n", 2.51 - 0.5 * turns, 2.49 - 0.5 * turns));
  }
  const Motion motion = simulate({});
  const std::string volts =
      "t,signal (V)\n" + rows(motion, [](const State& state) {
        return fmt::format("{},{}", state.time, 2.5 - 0.5 * state.angle / (2 * pi));
      });
  EXPECT_TRUE(refuses_file(volts, {"--calibration"}));
  for (const auto& path :
       {scratch.path(), other.write("line.csv", "turns,volts\n-1,3\n0,2.5\n2,1.5\n")}) {
    EXPECT_NEAR(calibrate(path).per_turn, -0.5, 1e-12);
    EXPECT_TRUE(holds(read_one(volts, {{"calibration", path.string()}}), motion));
  }
  EXPECT_TRUE(refuses([&] { calibrate(other.path()); }, {"line.csv", "named by its turns"}));
}

TEST(Calibration, TheScatterOfItsReadingsIsTheScalesUncertainty) {
  const Scratch scratch;
  const std::string volts = "t,signal (V)\n" + rows(clean, [](const State& state) {
                              return fmt::format("{},{}", state.time, state.angle / pi);
                            });
  const auto sigma_from = [&](const std::string& table) {
    const std::string path = scratch.write("line.csv", "turns,volts\n" + table).string();
    return read_one(volts, {{"calibration", path}}).used.scale_sigma;
  };
  // The residuals are ±0.02 and 0, so s² is 0.0016 / 3, and Σx² is 10. Student's t is 3.31
  // at 95.4%.
  const double expected = std::sqrt(0.0016 / 3 / 10) / 2 * 3.31 / 2;
  EXPECT_NEAR(sigma_from("-2,-3.98\n-1,-2.02\n0,0\n1,1.98\n2,4.02\n"), expected, 0.06 * expected);
  EXPECT_EQ(sigma_from("0,0\n1,2\n"), 0);
}

TEST(Alignment, FindsTheLagAndTheSenseOfAnotherSensor) {
  const Motion fast = simulate({.duration = 15, .sample_rate = 300});
  Motion camera;
  for (std::size_t i = 703; i < fast.size(); i += 10)
    camera.push_back({fast[i].time, 0.02 - fast[i].angle});
  const Recording encoder = read_one(csv(fast));
  const Alignment found = align(read_one(csv(noisy(camera, 0.005))), encoder);
  EXPECT_NEAR(found.lag, 703.0 / 300, 1e-3);
  EXPECT_EQ(found.sign, -1);
  EXPECT_NEAR(found.offset, 0.02, 1e-3);
  EXPECT_NEAR(found.rms, 0.005, 5e-4);
  EXPECT_TRUE(
      refuses([&] { align(read_one(csv(simulate({.omega0 = 8}))), encoder); }, {"same motion"}));
}

TEST(Alignment, PicksTheRightOneOfManySwingsThatAreAlike) {
  const Motion whole =
      simulate({.angle = 0.1, .viscous = 0.05, .duration = 120, .sample_rate = 200});
  const Recording encoder = read_one(csv(whole));
  Random random(2);
  for (int trial = 0; trial < 5; ++trial) {
    const auto first = static_cast<std::size_t>(random.between(100, 10'000));
    Motion camera;
    for (std::size_t i = first; i < first + 12'000; i += 7) camera.push_back(whole[i]);
    EXPECT_NEAR(align(read_one(csv(noisy(camera, 0.001))), encoder).lag, whole[first].time, 2e-3);
  }
}

/// A minute of a swing at 200 Hz, from sample `first` on, as a camera with this gain sees it.
Recording filmed(const Motion& whole, std::size_t first, double gain, const Typed& options = {}) {
  Motion camera;
  for (std::size_t i = first; i < first + 12'000; i += 7)
    camera.push_back({whole[i].time, gain * whole[i].angle});
  return read_one(csv(noisy(camera, 2e-4, first)), options);
}

TEST(Alignment, ThePeriodPicksAWideSwingWhateverTheScale) {
  const Motion whole =
      simulate({.angle = 1.2, .viscous = 0.004, .duration = 90, .sample_rate = 200});
  const Recording encoder = read_one(csv(noisy(whole, 2e-4)));
  for (const double gain : {1.0, 0.98, -1.01})
    EXPECT_NEAR(align(filmed(whole, 3001, gain), encoder).lag, 15.005, 2e-3) << gain;
}

TEST(Alignment, SwingsTooAlikeAreRefusedUnlessTheScalesAreExact) {
  const Motion whole =
      simulate({.angle = 0.1, .viscous = 0.005, .duration = 90, .sample_rate = 200});
  for (const double gain : {1.0, 1.01}) {
    EXPECT_TRUE(refuses([&] { align(filmed(whole, 3001, gain), read_one(csv(whole))); },
                        {"fit alike", "release", "--scale-sigma 0"}));
  }
  const Typed exact{{"scale_sigma", "0"}};
  const Alignment found = align(filmed(whole, 3001, 1, exact), read_one(csv(whole), exact));
  EXPECT_NEAR(found.lag, 15.005, 2e-3);
  EXPECT_FALSE(found.by_shape);
}

TEST(Alignment, ARecordedReleaseSettlesIt) {
  const Motion whole =
      in_turn({by_hand(0.1, 0.1, 3, 200),
               simulate({.angle = 0.1, .viscous = 0.005, .duration = 70, .sample_rate = 200})});
  const Alignment found = align(filmed(whole, 201, 1.03), read_one(csv(whole)));
  EXPECT_NEAR(found.lag, 1.005, 2e-3);
  EXPECT_TRUE(found.by_shape);
}

TEST(Measured, MyersDropsBeginJustAfterTheirReleases) {
  PENDULA_NEEDS_RECORDINGS();
  for (const auto& [trial, release] :
       {std::pair{"trial1", 5.01}, {"trial2", 4.94}, {"trial3", 4.66}}) {
    const auto folder = recordings() / "myers-double" / trial;
    const std::vector<Recording> drops = read(
        {.files = {folder / "DPmean_data_RB0.csv", folder / "DPmean_data_RB1.csv"}, .links = 2});
    ASSERT_EQ(drops.size(), 1U);
    EXPECT_NEAR(drops[0].used.time.front(), release + 0.3, 0.15);
    EXPECT_NEAR(drops[0].used.time.back(), 74, 1.5);
  }
}

TEST(Measured, MyersEncoderAgreesWithTheVideo) {
  PENDULA_NEEDS_RECORDINGS();
  const auto folder = recordings() / "myers-double" / "trial1";
  EXPECT_NEAR(calibrate(folder / "calibration").per_turn, 0.6240, 5e-5);
  const Source encoder{.files = {folder / "encoder_data_trial1.mat"},
                       .options = options_of({{"time_file", folder / "encoder_time_trial1.mat"},
                                              {"calibration", folder / "calibration"}})};
  const Alignment found =
      align(read({.files = {folder / "DPmean_data_RB0.csv"}}).at(0), read(encoder).at(0));
  EXPECT_NEAR(found.lag, 1.14, 0.002);
  EXPECT_LT(found.rms * degrees, 1.5);
  EXPECT_EQ(found.samples, 38'827U);
}

}  // namespace
}  // namespace pendula::recording
