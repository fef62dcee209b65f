// Each frame's blobs, kept in a temporary file so that memory does not grow with the video.
#pragma once

#include <cstdio>

#include "track/detect.hpp"

namespace pendula::track {

struct Sighting {
  double time = 0;
  std::vector<Blob> blobs;
};

/// Append all frames; then read them, as often as needed, with `rewind` and `read`.
class Spool {
 public:
  Spool();

  void append(const Sighting& sighting);
  void rewind();
  bool read(Sighting& sighting);

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  std::unique_ptr<std::FILE, Close> file_;
};

}  // namespace pendula::track
