#pragma once

#include <algorithm>
#include <cmath>

#include "recording/series.hpp"

namespace pendula::analysis {

/// How many samples come before a long tail at rest; all, if there is none. Such a tail tells no
/// model from another, so it must not count when a record is shared out into blocks.
inline std::size_t moving_samples(const recording::Series& data) {
  std::size_t end = 0;
  for (const std::vector<double>& link : data.value) {
    const auto [low, high] = std::ranges::minmax(link);
    const double band = 0.025 * std::min(high - low, 2.0);
    const auto moves = [&](double value) { return std::abs(value - link.back()) > band; };
    end = std::max<std::size_t>(end, link.rend() - std::find_if(link.rbegin(), link.rend(), moves));
  }
  const std::size_t all = data.time.size();
  return end == 0 || 10 * end > 9 * all ? all : end;
}

}  // namespace pendula::analysis
