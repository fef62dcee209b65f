// The geometry alone, on blobs that no picture was needed for.
#include <gtest/gtest.h>

#include <random>

#include "support/errors.hpp"
#include "track/linkage/tracking.hpp"

namespace pendula::track {
namespace {

constexpr double marker_radius = 4;

/// Two links with markers in random places, that turn over and over at unrelated rates.
struct RandomRig {
  explicit RandomRig(unsigned seed) : random(seed), pivot(uniform(200, 400), uniform(200, 400)) {
    for (std::vector<Point>& link : places) {
      for (int m = 0; m < 3; ++m)
        link.emplace_back(35 * (m + 1) + uniform(0, 12), uniform(-25, 25));
    }
  }

  double uniform(double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  }

  static std::array<double, 2> turns(double time) {
    return {2 * std::sin(3 * time), 9 * std::sin(1.3 * time) + 2 * time};
  }

  Point position(std::size_t marker, double time) const {
    const auto [upper, lower] = turns(time);
    if (marker < 3) return pivot + places[0][marker] * std::polar(1.0, upper);
    return pivot + std::polar(130.0, upper) + places[1][marker - 3] * std::polar(1.0, lower);
  }

  /// In any order, beside one that is fixed and one that is anywhere; one marker may be hidden.
  Spool detect() {
    Spool spool;
    for (int frame = 0; frame < 240; ++frame) {
      Detections detections{frame / 60.0};
      const auto add = [&](Point at) {
        detections.blobs.push_back({at + Point(uniform(-0.1, 0.1), uniform(-0.1, 0.1)), 50, 100});
      };
      const std::size_t hidden = random() % 9;
      for (std::size_t m = 0; m < 6; ++m) {
        if (m != hidden) add(position(m, detections.time));
      }
      add({20, 20});
      add({uniform(0, 600), uniform(0, 600)});
      std::ranges::shuffle(detections.blobs, random);
      spool.append(detections);
    }
    return spool;
  }

  std::mt19937 random;
  Point pivot;
  std::array<std::vector<Point>, 2> places;
};

Linkage linkage_of(Spool& spool) {
  Linkage found;
  discover(key_frames(spool, {0}, marker_radius), marker_radius, std::nullopt,
           [&](const Linkage& linkage) {
             if (linkage.links.size() > found.links.size()) found = linkage;
             return found.links.size() == 2;
           });
  return found;
}

TEST(Linkage, IsRecoveredFromUnnamedBlobsAndNamesEachOfThem) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    RandomRig rig(seed);
    Spool spool = rig.detect();
    const Linkage linkage = linkage_of(spool);
    ASSERT_EQ(linkage.links.size(), 2U);
    EXPECT_LT(length(linkage.links[0].axis - rig.pivot), 0.05);
    EXPECT_NEAR(length(linkage.links[1].axis), 130, 0.1);

    Tracks tracks = follow(linkage, spool);
    ASSERT_EQ(tracks.links[1].measured(), 240U);
    const std::vector<double>& lower = tracks.links[1].value;
    EXPECT_NEAR(lower.front() - lower.back(), RandomRig::turns(tracks.time.back())[1], 0.01);
    tracks.markers.for_each([&](const Detections& named) {
      ASSERT_EQ(named.blobs.size(), 6U);
      for (std::size_t m = 0; m < 6; ++m) {
        if (named.blobs[m].area == 0) continue;
        ASSERT_LT(length(named.blobs[m].at - rig.position(m, named.time)), marker_radius);
      }
    });
  }
}

TEST(Linkage, RefusesGroupsThatContradictTheMotion) {
  Spool spool = RandomRig(1).detect();
  Linkage linkage = linkage_of(spool);
  EXPECT_TRUE(test::refuses([&] { regroup(linkage, {{1, 2}, {3, 4}}); }, {"marker 3", "link 1"}));
  EXPECT_TRUE(test::refuses([&] { regroup(linkage, {{1, 1}}); }, {"marker 1", "twice"}));
  EXPECT_TRUE(test::refuses([&] { regroup(linkage, {{1}, {4}, {5}}); }, {"3 times"}));
}

TEST(TurnEstimate, AveragesThePairsAndReportsTheirSpread) {
  const Link link{{}, {{{50, 0}, 0, 50, 100}, {{-50, 0}, 0, 50, 100}}, 3, 0.2};
  const Blobs blobs{{std::polar(50.0, 1.01), 50, 100}, {std::polar(50.0, 0.99 + pi), 50, 100}};
  const auto mean = estimate_turn(link, {{}, 1, {0, 1}, 2}, blobs);
  ASSERT_TRUE(mean);
  EXPECT_NEAR(mean->angle, 1, 1e-9);
  EXPECT_GT(mean->sigma, 0.007);
  EXPECT_LT(mean->sigma, 0.01);
}

TEST(TurnEstimate, GivesNothingForALoneMarkerThatIsHalfHidden) {
  const Link link{{}, {{{50, 0}, 0, 50, 100}}, 3, 0.2};
  EXPECT_TRUE(estimate_turn(link, {{}, 0, {0}, 1}, {{{50, 0}, 50, 100}}));
  EXPECT_FALSE(estimate_turn(link, {{}, 0, {0}, 1}, {{{50, 0}, 25, 100}}));
}

TEST(Unwrap, CountsTheTurnsThatAGapHides) {
  std::vector<double> time;
  std::vector<double> angle;
  for (int i = 0; i < 30; ++i) {
    time.push_back(0.01 * i);
    angle.push_back(i > 10 && i < 20 ? gap : wrapped(0.5 * i));
  }
  unwrap(time, angle);
  EXPECT_NEAR(angle.back(), 14.5, 1e-9);
}

}  // namespace
}  // namespace pendula::track
