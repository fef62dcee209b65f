// From a video to the angles that `pendula fit` reads.
#pragma once

#include "pendula/error.hpp"
#include "support/outputs.hpp"
#include "track/swing/dynamics.hpp"
#include "track/video/stabiliser.hpp"

namespace pendula::track {

struct Options {
  std::filesystem::path video;
  support::Destination destination;      ///< of angles.csv
  std::optional<double> fps;             ///< the rate of filming, in place of the file's times
  std::vector<Channel> channels;         ///< empty: any
  std::optional<int> links;              ///< 1 or 2
  std::vector<std::vector<int>> groups;  ///< each link's markers, by number
  std::optional<Point> pivot;
  std::optional<double> hanging_at;  ///< s
  bool annotate = false;
  int threads = 0;  ///< 0 lets the libraries choose

  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError(video.string() + ": " + cause);
  }
};

/// What is known of the pendulum in a video. The search for it fills in the first part.
struct Result {
  Stabiliser camera;
  std::vector<Appearance> appearances;
  Spool detections;
  Linkage linkage;
  Tracks tracks;
  std::vector<std::string> warnings;

  std::optional<double> capture_rate;  ///< where the times follow the camera's tag
  std::string pivot_source;
  double scale_sigma = 0;  ///< relative
  Zero zero;
  std::vector<std::string> files;
};

/// Hears the name of a stage, and the share of it that is done.
using Progress = std::function<void(std::string_view, double)>;

/// Improves the pivot where the arc leaves it in doubt, and says how much doubt is left. Throws
/// InputError if that is too much.
void place_pivot(const Options& options, const View& view, Result& result);

/// Writes the files that docs/video.md describes. `first` is the video's first frame.
void write_results(const Options& options, const Frame& first, const Video& video, Result& result,
                   support::Outputs& outputs, const Progress& progress);

/// Tracks the video and writes the results. Throws InputError for a file that cannot be decoded or
/// shows no pendulum, and then writes none.
Result track(const Options& options, const Progress& progress);

}  // namespace pendula::track
