// An analogue sensor's scale, from its readings at known whole turns.
#pragma once

#include <filesystem>
#include <vector>

namespace pendula::recording {

/// The least-squares line `reading = zero + per_turn * turns`.
struct Calibration {
  struct Point {
    double turns = 0;
    double reading = 0;
  };
  double per_turn = 0;
  double zero = 0;            ///< the reading when hanging
  double rms = 0;             ///< of the points about the line, in radians
  double scale_sigma = 0;     ///< of `per_turn`, relative; 0 from two points, which show no error
  std::vector<Point> points;  ///< by rising turns
};

/// Reads a folder of files named by their turns (`-1.mat`, `0.csv`, `+1.npy`), each holding
/// readings at rest; or one table whose rows are turns and a reading.
Calibration calibrate(const std::filesystem::path& path);

}  // namespace pendula::recording
