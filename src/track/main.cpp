// pendula-track: the arguments, the progress and the summary.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <chrono>

#include "pendula/error.hpp"
#include "pendula/version.hpp"
#include "track/track.hpp"

namespace pendula::track {
namespace {

using Numbers = std::vector<double>;

/// What a flag's comma-separated numbers must be. A `count` of 0 allows any.
struct Rule {
  std::string_view words;
  std::size_t count = 1;
  bool whole = false;
  double least = -1e7;
  double most = 1e7;

  Numbers read(std::string_view flag, const std::string& text) const {
    Numbers values;
    bool valid = true;
    std::istringstream parts(text);
    for (std::string part; std::getline(parts, part, ',');) {
      double& value = values.emplace_back(gap);
      valid &= std::from_chars(part.data(), &part[part.size()], value).ptr == &part[part.size()];
      valid &= value >= least && value <= most && (!whole || value == std::floor(value));
    }
    if (valid && !values.empty() && (count == 0 || values.size() == count)) return values;
    throw InputError(fmt::format("{} {}: must be {}", flag, text, words));
  }
};

Channel channel_named(const std::string& name) {
  const auto* found = std::ranges::find(channel_names, name);
  if (found != channel_names.end()) return static_cast<Channel>(found - channel_names.begin());
  throw InputError(
      fmt::format("--markers {}: must be one of {}", name, fmt::join(channel_names, ", ")));
}

void declare(CLI::App& app, Options& options) {
  using Text = const std::string&;
  const auto flag = [&](const char* name, const char* value, const char* help, auto take) {
    return app.add_option(name)->description(help)->type_name(value)->each(take);
  };
  const auto numbers = [&](auto name, auto value, auto help, Rule rule, auto take) {
    return flag(name, value, help, [=](Text text) { take(rule.read(name, text)); });
  };
  flag("video", "FILE", "A local video of one link or two, filmed from the front", [&](Text text) {
    options.video = text;
  })->required();
  flag("--out", "DIR", "Where the results go; results/<name of the video> by default",
       [&](Text text) { options.destination.file = std::filesystem::path(text) / "angles.csv"; });
  numbers("--fps", "RATE", "Frames filmed a second; by default, what the file says",
          {"a number above 0", 1, false, 1e-9}, [&](const Numbers& v) { options.fps = v[0]; });
  flag("--markers", "KIND,...", "Of bright, dark, red, green, blue, yellow, cyan and magenta",
       [&](Text text) { options.channels.push_back(channel_named(text)); })
      ->delimiter(',')
      ->take_all();
  numbers("--links", "1|2", "The number of links; by default, as many as are found",
          {"1 or 2", 1, true, 1, 2}, [&](const Numbers& v) { options.links = v[0]; });
  numbers("--link", "N,N,...", "A link's markers, numbered as in tracks.png; upper link first",
          {"marker numbers, as in 1,2,3", 0, true},
          [&](const Numbers& v) { options.groups.emplace_back(v.begin(), v.end()); })
      ->take_all();
  numbers("--pivot", "X,Y", "Pixels from the top left, y down; by default, fitted",
          {"two numbers, as in 320,-40", 2},
          [&](const Numbers& v) { options.pivot = Point(v[0], v[1]); });
  numbers("--hanging-at", "S", "A time at which the pendulum hangs still, to take zero from",
          {"a time in seconds"}, [&](const Numbers& v) { options.hanging_at = v[0]; });
  numbers("--threads", "N", "By default, one for each core", {"from 1 to 64", 1, true, 1, 64},
          [&](const Numbers& v) { options.threads = static_cast<int>(v[0]); });
  app.add_flag("--annotate", options.annotate, "Also write annotated.mp4, with the markers drawn");
  app.add_flag("--force", options.destination.force,
               "Replace an earlier result, instead of keeping it");
  app.set_version_flag("--version", std::string("pendula-track ") + version);
  app.footer("Example:\n  pendula track swing.mp4 --out swing\n  pendula fit swing/angles.csv");
}

/// On a terminal, one line that is rewritten; in a log, a line now and then.
void show_progress(std::string_view stage, double share) {
  static std::chrono::steady_clock::time_point due;
  const auto now = std::chrono::steady_clock::now();
  if (now < due) return;
  const bool terminal = isatty(STDERR_FILENO) != 0;
  due = now + std::chrono::milliseconds(terminal ? 100 : 5000);
  // What is printed next starts at the left, and is longer than this line.
  fmt::print(stderr, "{:<10} {:3.0f}%{}", stage, 100 * share, terminal ? "\r" : "\n");
}

void print(const Result& result, const std::filesystem::path& folder) {
  constexpr double degrees = 180 / pi;
  const std::vector<Link>& links = result.linkage.links;
  const std::vector<double>& time = result.tracks.time;
  fmt::print("frames   {} over {:.2f} s\n", time.size(), time.back());
  if (result.capture_rate) {
    fmt::print("rate     {:g} frames a second, from the camera's tag\n", *result.capture_rate);
  }
  if (const double shift = result.camera.largest_shift(); shift > 0) {
    fmt::print("camera   moves by up to {:.1f} px, which is taken out\n", shift);
  }
  fmt::print("pivot    {:.1f},{:.1f} px\n", links[0].axis.real(), links[0].axis.imag());
  fmt::print("scale    ±{:.1f}%, with the pivot from {}\n", 100 * result.scale_sigma,
             result.pivot_source);
  for (std::size_t i = 0; i < links.size(); ++i) {
    std::vector<std::string> markers;
    for (const Marker& marker : links[i].markers) {
      const auto channel = static_cast<std::size_t>(result.appearances[marker.appearance].channel);
      markers.push_back(fmt::format("{} ({})", marker.number, channel_names[channel]));
    }
    fmt::print("link {}   marker{} {}\n", i + 1, markers.size() == 1 ? "" : "s",
               fmt::join(markers, ", "));
    const Angles& angles = result.tracks.links[i];
    fmt::print("         {} angles, {} gaps, sigma {:.3f}°, zero {:+.2f}° from the vertical\n",
               angles.measured(), time.size() - angles.measured(), angles.typical_sigma() * degrees,
               wrapped(result.zero.angles[i]) * degrees);
  }
  fmt::print("zero     {}\n", result.zero.source);
  for (const auto& file : result.files) fmt::print("wrote    {}\n", (folder / file).string());
  std::fflush(stdout);
  for (const std::string& warning : result.warnings) fmt::print(stderr, "warning: {}\n", warning);
}

void run(int argc, char** argv) {
  CLI::App app("Measures a pendulum's angles in a video, for pendula fit.", "pendula track");
  Options options;
  declare(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see `pendula track --help`", error.what()));
  }
  support::Destination& destination = options.destination;
  destination.chosen = !destination.file.empty();
  if (!destination.chosen) destination.file = "results" / options.video.stem() / "angles.csv";
  for (const char* flag : {"--fps", "--markers", "--links", "--link", "--pivot", "--hanging-at"}) {
    destination.variant += fmt::format("{};", fmt::join(app[flag]->results(), " "));
  }
  destination.notify = [](const std::string& note) { fmt::print(stderr, "{}\n", note); };
  print(track(options, show_progress), destination.file.parent_path());
}

}  // namespace
}  // namespace pendula::track

int main(int argc, char** argv) {
  try {
    pendula::track::run(argc, argv);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return dynamic_cast<const pendula::InputError*>(&error) != nullptr ? 2 : 1;
  }
}
