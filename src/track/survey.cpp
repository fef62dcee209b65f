#include "track/survey.hpp"

namespace pendula::track {
namespace {

constexpr double faintest_marker = 16;  // levels of brightness

struct Spot {
  Point at;
  double radius = 0;
  double contrast = 0;
  double merit = 0;
  Cut cut = Cut::low;
};

/// What one channel shows at one scale: the moving spots of each frame, best first.
struct Candidate {
  Channel channel;
  std::vector<std::vector<Spot>> spots;

  /// The median of a property of each frame's best spot. A hand that leaves has no say in it.
  double typical(double Spot::*property) const {
    std::vector<double> values;
    for (const std::vector<Spot>& frame : spots) {
      if (!frame.empty()) values.push_back(frame.front().*property);
    }
    if (property == &Spot::merit) values.resize(spots.size());
    return median(values);
  }
  double merit() const { return typical(&Spot::merit); }
  Look look() const {
    return {channel, std::max(1.5, typical(&Spot::radius)), typical(&Spot::contrast), cut()};
  }

  /// Blur hides a rod or a shadow in the fast frames, so a third of the frames decide.
  Cut cut() const {
    for (const Cut special : {Cut::neck, Cut::high}) {
      const auto needs = [&](const std::vector<Spot>& frame) {
        return !frame.empty() && frame.front().cut == special;
      };
      if (3 * std::ranges::count_if(spots, needs) >= std::ssize(spots)) return special;
    }
    return Cut::low;
  }

  /// Drops each spot for which `other` has one in the same frame that `explains` it.
  void forget(const Candidate& other, bool (*explains)(const Spot& known, const Spot& spot)) {
    for (std::size_t i = 0; i < spots.size(); ++i) {
      std::erase_if(spots[i], [&](const Spot& spot) {
        return std::ranges::any_of(other.spots[i],
                                   [&](const Spot& known) { return explains(known, spot); });
      });
    }
  }
};

bool is_same_marker(const Spot& known, const Spot& spot) {
  return known.merit > 0.4 * spot.merit && length(spot.at - known.at) < spot.radius + known.radius;
}

bool has_glint(const Spot& ball, const Spot& glint) {
  return ball.cut != Cut::neck && ball.merit > 0.5 * glint.merit &&
         ball.radius > 3 * glint.radius && length(glint.at - ball.at) < ball.radius;
}

bool moves(const Peak& peak, std::span<const Field> fields, double radius) {
  std::size_t absent = 0;
  for (const Field& field : fields) {
    const Peak there = field.probe(peak.x, peak.y, radius);
    if (there.prominence() < 0.4 * peak.prominence()) ++absent;
  }
  return 4 * absent >= fields.size();
}

/// Cuts low, unless that fails or takes in something that pulls the centroid aside.
std::optional<Spot> spot_at(const Field& field, const Peak& peak, double radius) {
  constexpr double smallest_with_neck = 3.5;  // samples; below it, a kink in a string would pass
  Cut cut = Cut::low;
  std::optional<Blob> blob = measure(field, peak, radius, cut);
  if (!blob && radius >= smallest_with_neck) {
    cut = Cut::neck;
    blob = measure(field, peak, radius, cut);
  }
  if (!blob || cut == Cut::low) {
    const std::optional<Blob> high = measure(field, peak, radius, Cut::high);
    if (!blob || (high && length(high->at - blob->at) > 0.5 + 0.12 * std::sqrt(blob->area / pi))) {
      cut = Cut::high;
      blob = high;
    }
  }
  if (!blob) return std::nullopt;
  const double size = std::sqrt(blob->area / pi);
  // Of two that stand out alike, the larger gives the surer centroid.
  return Spot{blob->at, size, blob->strength, peak.prominence() * std::pow(size / 4, 0.1), cut};
}

std::vector<Spot> moving_spots(const Field& field, std::span<const Field> fields, Channel channel,
                               double radius, double least_merit) {
  constexpr std::size_t most_spots = 12;
  constexpr std::size_t most_attempts = 100;
  const double threshold = least_merit / worth(channel);
  std::vector<Peak> peaks = field.peaks(radius, static_cast<int>(threshold), field);
  std::erase_if(peaks, [&](const Peak& peak) { return peak.prominence() < threshold; });
  std::ranges::stable_sort(peaks, std::greater{}, &Peak::prominence);
  std::vector<Spot> spots;
  std::vector<Point> tried;
  for (const Peak& peak : peaks) {
    const Point at(peak.x, peak.y);
    if (std::ranges::any_of(tried, [&](Point p) { return length(at - p) < 2 * radius; })) continue;
    if (spots.size() == most_spots || tried.size() == most_attempts) break;
    tried.push_back(at);
    if (!moves(peak, fields, radius)) continue;
    if (const std::optional<Spot> spot = spot_at(field, peak, radius)) {
      spots.emplace_back(*spot).merit *= worth(channel);
    }
  }
  return spots;
}

std::vector<Field> fields_of(const std::vector<Frame>& frames, Channel channel) {
  std::vector<Field> fields;
  fields.reserve(frames.size());
  for (const Frame& frame : frames) fields.emplace_back(frame, channel);
  return fields;
}

std::vector<Candidate> candidates_of(const std::vector<Frame>& frames,
                                     std::span<const Channel> channels) {
  const int side = std::min(frames.front().luma.width, frames.front().luma.height);
  std::vector<Candidate> candidates;
  double least_merit = faintest_marker;
  for (const Channel channel : channels) {
    if (is_colour(channel) && frames.front().blue.data == nullptr) continue;
    const std::vector<Field> fields = fields_of(frames, channel);
    const double smallest = std::max(1.5, side / 500.0 / fields.front().step());
    for (int scale = 10; scale >= 0; --scale) {
      const double radius = smallest * std::pow(1.5, scale);
      if (radius * fields.front().step() > side / 7.0) continue;
      Candidate candidate{channel};
      for (const Field& field : fields) {
        candidate.spots.push_back(moving_spots(field, fields, channel, radius, least_merit));
      }
      if (candidate.merit() < least_merit) continue;
      least_merit = std::max(least_merit, 0.25 * candidate.merit());
      candidates.push_back(std::move(candidate));
    }
  }
  for (Candidate& candidate : candidates) {
    for (const Candidate& other : candidates) {
      if (candidate.channel == Channel::bright && other.channel != Channel::bright) {
        candidate.forget(other, has_glint);
      }
    }
  }
  std::erase_if(candidates, [](const Candidate& one) { return one.merit() < faintest_marker; });
  return candidates;
}

/// The best candidate's look, and those that show strong spots which it misses.
std::vector<Look> complementary_looks(std::vector<Candidate> candidates) {
  constexpr std::size_t most_looks = 4;
  constexpr double darkest_shadow = 80;
  std::vector<Look> looks;
  double least_merit = faintest_marker;
  while (looks.size() < most_looks && !candidates.empty()) {
    const Candidate best = *std::ranges::max_element(candidates, {}, &Candidate::merit);
    if (best.merit() < least_merit) break;
    least_merit = std::max(least_merit, 0.35 * best.merit());
    looks.push_back(best.look());
    for (Candidate& candidate : candidates) candidate.forget(best, is_same_marker);
    std::erase_if(candidates, [&](const Candidate& other) {
      const double ratio = other.look().radius / looks.back().radius;
      return (other.channel == best.channel && ratio > 0.6 && ratio < 1.6) ||
             (other.channel == Channel::dark && other.merit() < darkest_shadow);
    });
  }
  return looks;
}

}  // namespace

std::vector<Frame> sample_frames(Video& video, bool thorough) {
  constexpr int count = 12;
  const double duration = video.duration() > 0 ? video.duration() : 10;
  const double spacing = (thorough ? 0.95 : 0.7) * duration / count;
  const double patience = thorough ? duration : std::min(0.4 * spacing, 0.4);
  if (!thorough) video.skim();
  std::vector<Frame> frames;
  std::optional<Frame> frame = video.next();
  for (int i = 1; i <= count && frame; ++i) {
    // Uneven steps cannot fall in with the swing's period.
    const double jitter = std::fmod(i * i * std::numbers::phi, 1.0) - 0.5;
    const double target = (i + 0.6 * jitter) * spacing;
    double until = std::min(target, frame->time + patience * (1 + jitter));
    if (video.skip_towards(target) && !thorough) until = 0;
    do {
      frame = video.next();
    } while (frame && frame->time < until);
    if (frame) frames.push_back(*frame);
  }
  return frames;
}

std::vector<std::vector<Look>> survey(const std::vector<Frame>& frames,
                                      std::span<const Channel> channels) {
  using enum Channel;
  constexpr std::array every{red, green, blue, yellow, cyan, magenta, bright, dark};
  constexpr std::size_t most_sets = 3;
  if (frames.empty()) return {};
  std::vector<Candidate> candidates = candidates_of(frames, channels.empty() ? every : channels);
  std::vector<std::vector<Look>> sets;
  while (sets.size() < most_sets && !candidates.empty()) {
    sets.push_back(complementary_looks(candidates));
    for (Look& look : sets.back()) look.backdrop = Field::lowest(fields_of(frames, look.channel));
    const Channel leading = sets.back().front().channel;
    std::erase_if(candidates, [&](const Candidate& other) { return other.channel == leading; });
  }
  return sets;
}

}  // namespace pendula::track
