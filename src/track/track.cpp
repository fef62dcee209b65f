#include "track/track.hpp"

#include <fmt/format.h>

namespace pendula::track {
namespace {

/// Fills in the detections, and returns the share of the frames that the camera's motion spoils.
double detect_all(const Options& options, Result& result, const Progress& progress) {
  Video video(options.video, options.threads);
  Detector detect(result.appearances, video.view());
  const double speed = video.frame_rate() / video.capture_rate().value_or(video.frame_rate());
  double frames = 0;
  double spoilt = 0;
  for (; const std::optional<Frame> frame = video.next(); ++frames) {
    const std::optional<Frame> steady = result.camera(*frame);
    result.detections.append({options.fps ? frames / *options.fps : speed * frame->time,
                              steady && !frame->damaged ? detect(*steady) : Blobs()});
    spoilt += steady ? 0 : 1;
    progress("tracking", video.share_done());
  }
  result.warnings = video.warnings();
  return spoilt / frames;
}

/// Whether each link turns against the one above by more than noise: what moves as one body is one
/// link. A lower link must also turn in the picture, which a shadow does not, and not point back
/// at the pivot, as it does when the two are taken in the wrong order.
bool is_articulated(const Linkage& linkage, const Motion& motion) {
  constexpr double least_travel = 8;  // in units of the markers' scatter
  std::vector<double> turn(motion.time.size());
  for (std::size_t k = 0; k < linkage.links.size(); ++k) {
    std::ranges::transform(motion.angle[k], turn, turn.begin(), std::minus{});
    const Link& link = linkage.links[k];
    if (spread_of(turn) * link.reach() < std::max(2.0, least_travel * link.scatter)) return false;
  }
  if (linkage.links.size() == 1 || spread_of(turn) > 1) return true;
  return spread_of(motion.angle[1]) > 0.4 * spread_of(motion.angle[0]) &&
         std::cos(median(turn)) > 0;
}

/// The misfit, raised by gaps and by a loose geometry; nothing for what is no pendulum.
std::optional<double> cost_of(const Linkage& linkage, const Tracks& tracks,
                              const Options& options) {
  constexpr double gap_cost = 0.15;  // so that a ball beats its highlight, which comes and goes
  const bool single = linkage.links.size() == 1;
  // Free swings in real clips stay below 0.2, and chance above 0.5. The upper link of two is not
  // free, so one that is asked for alone may fit worse.
  const double largest_misfit = options.links == 1 && single ? 0.7 : 0.3;
  const Motion motion(tracks);
  const Link& upper = linkage.links.front();
  if (tracks.coverage() < (single ? 0.1 : 0.4) || !is_articulated(linkage, motion))
    return std::nullopt;
  const double unexplained = misfit(motion) / tracks.coverage();
  if (unexplained > largest_misfit) return std::nullopt;
  return unexplained + gap_cost * (1 - tracks.coverage()) + upper.scatter / upper.reach();
}

/// Puts the best linkage in the result: two links before one, and then the lower cost. They come in
/// order of how well their markers stand out, so a later one must be clearly better.
void choose_linkage(const std::vector<std::vector<int>>& sets, const Options& options,
                    Result& result) {
  constexpr double clearly_better = 0.6;
  constexpr double convincing_cost = 0.01;  // as a clean track of a free swing has
  double least = 1;
  const auto accept = [&](Linkage linkage) {
    const std::size_t offered = linkage.unexplained ? 0 : linkage.links.size();
    for (; std::ssize(linkage.links) >= options.links.value_or(1); linkage.links.pop_back()) {
      Tracks tracks = follow(linkage, result.detections);
      const std::optional<double> cost = cost_of(linkage, tracks, options);
      if (!cost) continue;
      if (std::pair(result.linkage.links.size(), *cost) <
          std::pair(linkage.links.size(), clearly_better * least)) {
        result.linkage = linkage;
        result.tracks = std::move(tracks);
        least = *cost;
      }
      return linkage.links.size() == offered;
    }
    return false;
  };
  for (const std::vector<int>& set : sets) {
    const auto radius_of = [&](int index) { return result.appearances[index].radius; };
    const double radius = radius_of(std::ranges::min(set, {}, radius_of));
    discover(key_frames(result.detections, set, radius), radius, options.pivot, accept);
    if (least < convincing_cost) break;
  }
}

/// Tries each kind of spot that moves against the equation of motion. Throws InputError, with the
/// cause, if nothing swings as a pendulum does.
Result find_pendulum(const Options& options, const Progress& progress) {
  bool shaken = false;
  bool moving = false;
  // Frames that are cheap to reach nearly always show the markers. The others cost two more passes.
  for (const bool thorough : {false, true}) {
    // Decoding threads would run ahead, only to be flushed at each seek.
    Video video(options.video, thorough ? options.threads : 1);
    const std::vector<Frame> samples = sample_frames(video, thorough);
    Result result{Stabiliser(samples)};
    std::vector<Frame> steady;
    for (const Frame& sample : samples) {
      if (const std::optional<Frame> frame = result.camera.single(sample)) steady.push_back(*frame);
    }
    // Once the background has been seen to move, frames that show too little of it prove nothing.
    if (shaken && result.camera.is_blind()) break;
    shaken = 4 * steady.size() < 3 * samples.size();
    if (shaken || steady.empty()) continue;
    const auto sets = select_appearances(steady, options.channels, result.appearances);
    if (sets.empty()) continue;
    moving = true;
    shaken = detect_all(options, result, progress) > 0.25;
    if (!shaken) choose_linkage(sets, options, result);
    if (!result.linkage.links.empty()) return result;
  }
  if (shaken)
    options.refuse("the camera moves by more than a hand's tremor; put it on a tripod or a table");
  if (!moving) {
    options.refuse(fmt::format(
        "no markers found; a marker or a bob must be a compact spot that moves, and is {}",
        options.channels.empty() ? "brighter, darker or more colourful than what surrounds it"
                                 : "of a kind given with --markers"));
  }
  options.refuse(fmt::format(
      "no markers found that swing as {} about {}. Film at least two whole swings from the front, "
      "with a steady camera; --markers can say what to look for",
      options.links == 2 ? "two links" : "a pendulum",
      options.pivot ? "the given --pivot" : "a fixed pivot"));
}

void add_warnings(const Options& options, Result& result) {
  const auto warn = [&](bool applies, const std::string& text) {
    if (applies) result.warnings.push_back(text);
  };
  const std::vector<Link>& links = result.linkage.links;
  warn(result.scale_sigma > 0.03,
       fmt::format("the arc is short, so the pivot, and with it the scale of all angles, is "
                   "uncertain by {:.1f}%; give --pivot X,Y if you know it",
                   100 * result.scale_sigma));
  warn(links.size() == 2 && links[1].axis_sigma > 0.01 * links[1].reach(),
       fmt::format("the links bend little, so the joint is uncertain by {:.1f} px; a marker on it "
                   "would help",
                   links.back().axis_sigma));
  warn(links.back().axis_assumed,
       "the links bend too little to show their joint; it is taken to be at the upper link's last "
       "marker");
  warn(result.tracks.coverage() < 0.9,
       fmt::format(
           "{:.0f}% of the frames are gaps: they show too few markers, or the camera has moved",
           100 * (1 - result.tracks.coverage())));
  const Link& loosest = *std::ranges::max_element(links, {}, &Link::scatter);
  warn(loosest.scatter > std::max(0.5, 0.005 * loosest.reach()),
       fmt::format("the markers stray {:.1f} px from a rigid link; the camera may move, or look "
                   "from the side",
                   loosest.scatter));
  warn(result.linkage.unexplained && !options.links && options.groups.empty(),
       "something else that looks like a marker moves, but not as a second link; it is left out");
}

}  // namespace

Result track(const Options& options, const Progress& progress) {
  if (options.threads > 0) cv::setNumThreads(options.threads);
  Video video(options.video, 1);
  const std::optional<Frame> first = video.next();
  if (!first) options.refuse("no frame of the video can be decoded");
  if (!options.fps && !video.is_timed()) {
    options.refuse("this kind of file holds no true frame times; give the rate with --fps RATE");
  }
  std::vector<std::string> files{"angles.csv", "angles.csv.meta", "markers.csv", "tracks.png"};
  if (options.annotate) files.emplace_back("annotated.mp4");
  support::Destination destination = options.destination;
  destination.source = support::crc_of_file(options.video).text();
  destination.inputs = {options.video};
  support::Outputs outputs(destination, files);

  Result result = find_pendulum(options, progress);
  if (!options.fps) result.capture_rate = video.capture_rate();
  place_pivot(options, video.view(), result);
  Tracks& tracks = result.tracks;
  if (options.links == 1) result.linkage.links.resize(1);
  if (!options.groups.empty()) regroup(result.linkage, options.groups);
  if (options.links || !options.groups.empty()) tracks = follow(result.linkage, result.detections);
  result.zero = options.hanging_at ? zero_at(tracks, *options.hanging_at) : find_zero(tracks);
  for (std::size_t i = 0; i < tracks.links.size(); ++i) {
    for (double& angle : tracks.links[i].value) angle -= result.zero.angles[i];
    unwrap(tracks.time, tracks.links[i].value);
  }
  add_warnings(options, result);
  write_results(options, *first, video, result, outputs, progress);
  result.files = files;
  return result;
}

}  // namespace pendula::track
