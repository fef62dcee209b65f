// Each frame's blobs, kept in a temporary file so that memory does not grow with the video.
#pragma once

#include <cstdio>
#include <functional>

#include "track/detection/detector.hpp"

namespace pendula::track {

struct Detections {
  double time = 0;
  Blobs blobs;
};

/// Append all frames; then read them, as often as needed.
class Spool {
 public:
  void append(const Detections& frame) {
    const std::array<double, 2> header{frame.time, static_cast<double>(frame.blobs.size())};
    check(file_ && std::fwrite(&header, sizeof header, 1, file_.get()) == 1);
    for (const Blob& blob : frame.blobs)
      check(std::fwrite(&blob, sizeof blob, 1, file_.get()) == 1);
  }

  void for_each(const std::function<void(Detections&)>& use) const {
    check(file_ && std::fseek(file_.get(), 0, SEEK_SET) == 0);
    for (std::array<double, 2> header{}; std::fread(&header, sizeof header, 1, file_.get()) == 1;) {
      Detections frame{header[0], Blobs(static_cast<std::size_t>(header[1]))};
      for (Blob& blob : frame.blobs) check(std::fread(&blob, sizeof blob, 1, file_.get()) == 1);
      use(frame);
    }
  }

 private:
  static void check(bool succeeded) {
    if (!succeeded)
      throw std::system_error(errno, std::generic_category(), "cannot use a temporary file");
  }

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{std::tmpfile(), std::fclose};
};

}  // namespace pendula::track
