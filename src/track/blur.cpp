#include "track/blur.hpp"

namespace pendula::track {
namespace {

struct Passage {
  Point at;
  double haste = 0;  ///< the squared rate, over the highest
};

/// A few thousand frames of the swing, without those in which the bob is held or at rest.
std::vector<Passage> passages_of(Tracks& tracks) {
  const std::vector<double>& angle = tracks.links.front().value;
  const std::size_t stride = 1 + angle.size() / 4000;
  std::vector<Passage> passages;
  std::vector<double> hastes;
  tracks.markers.rewind();
  Sighting named;
  for (std::size_t i = 0; i + 1 < angle.size() && tracks.markers.read(named); ++i) {
    if (i == 0 || i % stride != 0 || std::isnan(angle[i - 1] + angle[i] + angle[i + 1])) continue;
    const double rate = (angle[i + 1] - angle[i - 1]) / (tracks.time[i + 1] - tracks.time[i - 1]);
    passages.push_back({named.blobs.front().at, square(rate)});
    hastes.push_back(square(rate));
  }
  const double highest = quantile(hastes, 0.99) + 1e-12;
  for (Passage& passage : passages) passage.haste /= highest;
  std::erase_if(passages, [](const Passage& passage) { return passage.haste < 1e-3; });
  return passages;
}

}  // namespace

void allow_for_blur(Link& link, Tracks& tracks) {
  constexpr double independent_frames = 100;
  const std::vector<Passage> passages = passages_of(tracks);
  if (passages.size() < 30) return;
  const double weight = std::min(1.0, independent_frames / static_cast<double>(passages.size())) /
                        square(link.scatter);
  const double likely_pull = 0.05 * std::sqrt(link.markers.front().area / pi) + 0.2;  // pixels
  double radius = link.reach();
  double pull = 0;
  for (int pass = 0; pass < 4; ++pass) {
    LeastSquares problem(4);
    problem.add(std::array{0.0, 0.0, 0.0, 1.0}, -pull, 1 / square(likely_pull));
    for (const auto& [at, haste] : passages) {
      const Point out = (at - link.axis) / length(at - link.axis);
      const double miss = length(at - link.axis) - radius - pull * haste;
      problem.add(std::array{out.real(), out.imag(), 1.0, haste}, miss,
                  weight / (1 + square(miss / (3 * link.scatter))));
    }
    const std::vector<double> step = problem.solve();
    link.axis += Point(step[0], step[1]);
    radius += step[2];
    pull += step[3];
  }
  link.markers.front().place = radius + pull / 3;
  link.scatter = std::max(link.scatter, std::abs(pull) / 4);
}

}  // namespace pendula::track
