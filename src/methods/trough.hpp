// The main trough of one run's surface.
#pragma once

#include <array>
#include <optional>

#include "methods/cuts.hpp"
#include "methods/valleys.hpp"

namespace pendula::methods {

/// A valley, with its line in a form that may also be vertical.
struct Trough {
  Valley valley;
  std::array<double, 2> centre{};
  std::array<double, 2> direction{};  ///< of length 1, with the grid drawn as a unit square
  std::array<double, 2> extent{};     ///< of the grid
};

/// From the cuts of read_cuts(). Nothing if fewer than three cuts have the floor between their
/// ends.
std::optional<Trough> find_trough(const std::array<Cuts, 2>& sets);

}  // namespace pendula::methods
