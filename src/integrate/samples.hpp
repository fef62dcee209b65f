#pragma once

#include <array>
#include <span>
#include <vector>

#include "recording/series.hpp"

namespace pendula::integrate {

/// A window of a recording, which must outlive it.
struct Samples {
  recording::Quantity quantity = recording::Quantity::angle;
  std::vector<double> time;  ///< from the window's first sample, where the initial state holds
  std::array<std::span<const double>, 2> value;
  std::array<std::span<const double>, 2> weight;  ///< empty if every weight is 1

  Samples(const recording::Series& series, std::size_t first, std::size_t last)
      : quantity(series.quantity) {
    time.reserve(last - first);
    for (std::size_t i = first; i < last; ++i) time.push_back(series.time[i] - series.time[first]);
    for (std::size_t link = 0; link < series.value.size(); ++link) {
      value.at(link) = std::span(series.value[link]).subspan(first, last - first);
      if (series.weight.empty()) continue;
      weight.at(link) = std::span(series.weight[link]).subspan(first, last - first);
    }
  }

  double weight_of(int link, std::size_t sample) const {
    return weight[link].empty() ? 1.0 : weight[link][sample];
  }
};

}  // namespace pendula::integrate
