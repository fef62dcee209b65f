// The main trough of one run's surface, which is reduced as it is read to straight cuts across a
// plane of two axes.
#pragma once

#include <Eigen/Core>
#include <array>
#include <cmath>
#include <optional>

#include "methods/valleys/valleys.hpp"

namespace pendula::methods {

/// The least distance over the further axes, and where it is. Infinite if every trajectory failed.
struct Cell {
  double distance = HUGE_VAL;
  std::size_t node = 0;
};

/// Parallel cuts, each with every value of the axis that it runs across.
struct Cuts {
  std::vector<double> places;  ///< of the cuts, rising; not all of a very long axis
  std::vector<double> across;  ///< rising
  std::vector<Cell> cells;
  double typical = 0;  ///< the median distance, over the nodes that an adaptive map has too

  std::span<const Cell> cut(std::size_t index) const {
    return std::span(cells).subspan(index * across.size(), across.size());
  }
};

/// An axis's values, rising and without repeats.
std::vector<double> distinct_values(const search::Axis& axis);

inline constexpr std::size_t most_cells = 1 << 21;

/// The cuts at values of x, and those at values of y. Each set has about `budget` cells at most.
/// `read` counts along the `listed` nodes, if there are any.
std::array<Cuts, 2> read_cuts(const search::Grid& grid, std::size_t x, std::size_t y,
                              std::size_t run, const ReadDistances& read,
                              std::size_t budget = most_cells,
                              std::span<const std::size_t> listed = {});

/// A valley, with its line in a form that may also be vertical.
struct Trough {
  Valley valley;
  Eigen::Array2d centre{0, 0};
  Eigen::Array2d direction;  ///< of length 1, with the grid drawn as a unit square
  Eigen::Array2d extent;     ///< of the grid
  Eigen::Array2d corner;     ///< the grid's least x and y

  /// How far a point lies to the right of the line, in that square.
  double across(const Eigen::Array2d& point) const {
    const Eigen::Array2d away = (point - centre) / extent;
    return away[0] * direction[1] - away[1] * direction[0];
  }
};

/// From the cuts of read_cuts(). Nothing if fewer than three cuts have the floor between their
/// ends.
std::optional<Trough> find_trough(const std::array<Cuts, 2>& sets);

}  // namespace pendula::methods
