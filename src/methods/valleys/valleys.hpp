// Salamon et al., 5.1: each run's valley in a plane of two parameters, and where the valleys cross.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "problem/findings.hpp"
#include "search/sweep/grid.hpp"
#include "search/sweep/sweep.hpp"

namespace pendula::methods {

/// Fills `distances` with those of one of the surface's runs, at consecutive nodes from `first`,
/// which counts along Surface::listed if that has any. Each node is read once, in order, in slabs
/// of a few megabytes.
using ReadDistances =
    std::function<void(std::size_t run, std::size_t first, std::span<double> distances)>;

/// The lowest point of a cut across the trough, placed between the grid's nodes.
struct FloorPoint {
  double x = 0;
  double y = 0;
  double distance = 0;
  std::size_t node = 0;  ///< the cut's lowest node
};

/// A run's main trough, and its line y = slope · x + intercept.
struct Valley {
  std::string run;
  double slope = 0;
  double intercept = 0;
  double width = 0;         ///< along y, where the distance is twice that at the lowest point
  double straightness = 0;  ///< 1 − (the floor's spread across the line / along it)²
  std::vector<FloorPoint> floor;
};

struct Crossing {
  std::string first;  ///< the two runs
  std::string second;
  double x = 0;
  double y = 0;
  double angle = 0;      ///< between the lines, in degrees, with the grid drawn as a square
  double objective = 0;  ///< of all runs, integrated at `point`; NaN if that failed
  problem::Point point;
};

struct Valleys {
  std::string x;  ///< the axes' names
  std::string y;
  std::vector<Valley> lines;        ///< a run with no trough in the grid has a warning instead
  std::vector<Crossing> crossings;  ///< the best first; at most 120
  problem::Findings findings;       ///< the same as the tables of docs/methods.md, and warnings
};

/// `axes` names x and y; if it is empty, they are the grid's first two. Further axes are minimised
/// over. Throws InputError unless there are two such axes, of three points or more.
Valleys find_valleys(const search::Surface& surface, const search::Grid& grid,
                     const std::vector<std::string>& axes, const ReadDistances& read,
                     tasks::Runner& runner);

}  // namespace pendula::methods
