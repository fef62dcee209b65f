// The files that tracking leaves.
#include <fmt/format.h>

#include "track/output/encoder.hpp"
#include "track/track.hpp"

namespace pendula::track {
namespace {

std::string cell(double value, int decimals) {
  return std::isnan(value) ? "," : fmt::format(",{:.{}f}", value, decimals);
}

void write_angles(std::ostream& out, const Tracks& tracks) {
  out << (tracks.links.size() == 1
              ? "time (s),angle (rad),sigma (rad)\n"
              : "time (s),angle1 (rad),angle2 (rad),sigma1 (rad),sigma2 (rad)\n");
  for (std::size_t i = 0; i < tracks.time.size(); ++i) {
    out << fmt::format("{:.7f}", tracks.time[i]);
    for (const Angles& link : tracks.links) out << cell(link.value[i], 6);
    for (const Angles& link : tracks.links) out << cell(link.sigma[i], 6);
    out << '\n';
  }
}

std::vector<Marker> all_markers(const Linkage& linkage) {
  std::vector<Marker> markers;
  for (const Link& link : linkage.links)
    markers.insert(markers.end(), link.markers.begin(), link.markers.end());
  return markers;
}

void write_markers(std::ostream& out, const Result& result) {
  out << "time (s)";
  for (const Marker& marker : all_markers(result.linkage))
    out << fmt::format(",x{0} (px),y{0} (px)", marker.number);
  out << '\n';
  result.tracks.markers.for_each([&](const Detections& named) {
    out << fmt::format("{:.7f}", named.time);
    for (const Blob& blob : named.blobs) {
      out << (blob.area > 0 ? cell(blob.at.real(), 3) + cell(blob.at.imag(), 3) : ",,");
    }
    out << '\n';
  });
}

/// A frame, upright and in RGB, to draw on. A small video is enlarged to leave room for labels.
struct Canvas {
  double zoom;
  int pen;
  cv::Mat picture;

  Canvas(const Frame& frame, const View& view)
      : zoom(std::max(1, 1000 / std::max(view.width, view.height))),
        pen(1 + std::max(view.width, view.height) / 1200) {
    std::array planes{frame.luma, frame.red, frame.blue};
    for (cv::Mat& plane : planes) {
      cv::resize(plane.empty() ? cv::Mat1b(1, 1, 128) : cv::Mat1b(plane), plane, frame.luma.size());
    }
    cv::merge(planes, picture);
    cv::cvtColor(picture, picture, cv::COLOR_YCrCb2RGB);
    const auto stored = [&](Point p) { return view.stored(enlarged(p, 1 / zoom)); };
    const cv::Size even(2 * cvCeil(view.width * zoom / 2), 2 * cvCeil(view.height * zoom / 2));
    picture = resample(picture, even, stored(0), stored(1) - stored(0), stored({0, 1}) - stored(0));
  }

  cv::Point pixel(Point at) const {
    return {cvFloor((at.real() + 0.5) * zoom), cvFloor((at.imag() + 0.5) * zoom)};
  }

  static cv::Scalar colour_of(const Marker& marker) {
    constexpr std::array palette{0xffa000, 0x3cb4ff, 0x00d278, 0xff5ac8,
                                 0xf0e442, 0xff4632, 0xa082ff, 0x00e6e6};
    const int rgb = palette[(marker.number - 1) % palette.size()];
    return cv::Vec3i(rgb >> 16, rgb >> 8 & 255, rgb & 255);
  }

  void draw_marker(const Marker& marker, const Blob& blob) {
    if (blob.area == 0) return;
    const double radius = 1.3 * marker.radius() + 1;
    cv::circle(picture, pixel(blob.at), cvRound(radius * zoom), colour_of(marker), pen + 1,
               cv::LINE_AA);
    for (const int outline : {3, 0}) {
      cv::putText(picture, std::to_string(marker.number), pixel(blob.at + radius) + cv::Point(4, 6),
                  cv::FONT_HERSHEY_SIMPLEX, 0.6 * pen,
                  outline > 0 ? cv::Scalar() : colour_of(marker), pen + 1 + outline, cv::LINE_AA);
    }
  }

  /// The pivot as a cross, and each link as a line from its axis to its markers.
  void draw_links(const Linkage& linkage, const Blobs& named) {
    const cv::Scalar magenta(255, 0, 255);
    Point axis = linkage.links.front().axis;
    cv::drawMarker(picture, pixel(axis), magenta, cv::MARKER_TILTED_CROSS, 24 * pen, pen);
    auto blob = named.begin();
    for (const Link& link : linkage.links) {
      Point alignment;
      for (const Marker& marker : link.markers) {
        if (blob->area > 0) {
          cv::line(picture, pixel(axis), pixel(blob->at), magenta, pen, cv::LINE_AA);
          alignment += (blob->at - axis) * std::conj(marker.place);
        }
        ++blob;
      }
      axis += linkage.links.back().axis * std::polar(1.0, std::arg(alignment));
    }
  }
};

/// Draws every marker's path, and its number where it is first seen.
void write_picture(const std::filesystem::path& file, Canvas canvas, const Result& result) {
  constexpr std::size_t most_dots = 3000;  // for each marker: more would hide the frame
  const std::size_t stride = 1 + result.tracks.time.size() / most_dots;
  const std::vector<Marker> markers = all_markers(result.linkage);
  Blobs earliest(markers.size());
  std::size_t frame = 0;
  result.tracks.markers.for_each([&](const Detections& named) {
    if (frame == 0) canvas.draw_links(result.linkage, named.blobs);
    for (std::size_t m = 0; m < markers.size(); ++m) {
      if (earliest[m].area == 0) earliest[m] = named.blobs[m];
      if (named.blobs[m].area == 0 || frame % stride != 0) continue;
      cv::circle(canvas.picture, canvas.pixel(named.blobs[m].at), canvas.pen,
                 Canvas::colour_of(markers[m]), cv::FILLED);
    }
    ++frame;
  });
  for (std::size_t m = 0; m < markers.size(); ++m) canvas.draw_marker(markers[m], earliest[m]);
  Encoder png(file, canvas.picture.size());
  png.add(canvas.picture);
  png.finish();
}

/// The video again, steadied, with the links and the markers drawn in.
void write_annotated(Encoder mp4, Video video, Result& result, const Progress& progress) {
  const std::vector<Marker> markers = all_markers(result.linkage);
  result.tracks.markers.for_each([&](const Detections& named) {
    const std::optional<Frame> frame = video.next();
    if (!frame) return;
    Canvas canvas(result.camera(*frame).value_or(*frame), video.view());
    canvas.draw_links(result.linkage, named.blobs);
    for (std::size_t m = 0; m < markers.size(); ++m) canvas.draw_marker(markers[m], named.blobs[m]);
    mp4.add(canvas.picture, frame->time);
    progress("annotating", video.share_done());
  });
  mp4.finish();
}

}  // namespace

void write_results(const Options& options, const Frame& first, const Video& video, Result& result,
                   support::Outputs& outputs, const Progress& progress) {
  outputs.write("angles.csv", [&](std::ostream& out) { write_angles(out, result.tracks); });
  outputs.write("angles.csv.meta", fmt::format("scale_sigma = {:.4f}\n", result.scale_sigma));
  outputs.write("markers.csv", [&](std::ostream& out) { write_markers(out, result); });
  const Canvas canvas(result.camera.single(first).value_or(first), video.view());
  write_picture(outputs.drafts() / "tracks.png", canvas, result);
  if (options.annotate) {
    write_annotated({outputs.drafts() / "annotated.mp4", canvas.picture.size(), video.frame_rate()},
                    Video(options.video, options.threads), result, progress);
  }
  outputs.commit();
}

}  // namespace pendula::track
