#include "search/sweep/grid.hpp"

#include <algorithm>

#include "support/refusal.hpp"

namespace pendula::search {

std::size_t Grid::nodes() const {
  // A node's number must also be exact as a double, and its bytes must be countable.
  constexpr double most = 0x1p53;
  double count = 1;
  for (const Axis& axis : axes) count *= static_cast<double>(axis.values.size());
  if (count > most) {
    refuse("the grid has {:.3g} nodes, too large for any disk", count);
  }
  return static_cast<std::size_t>(count);
}

std::size_t Grid::varied() const {
  return std::ranges::count_if(axes, [](const Axis& axis) { return axis.values.size() > 1; });
}

std::vector<std::size_t> Grid::indices(std::size_t node) const {
  std::vector<std::size_t> result(axes.size());
  for (std::size_t a = axes.size(); a-- > 0;) {
    result[a] = node % axes[a].values.size();
    node /= axes[a].values.size();
  }
  return result;
}

std::vector<double> Grid::coordinates(std::size_t node) const {
  const std::vector<std::size_t> at = indices(node);
  std::vector<double> result(axes.size());
  for (std::size_t a = 0; a < axes.size(); ++a) result[a] = axes[a].values[at[a]];
  return result;
}

void Grid::advance(std::vector<std::size_t>& its_indices,
                   std::vector<double>& its_coordinates) const {
  for (std::size_t a = axes.size(); a-- > 0;) {
    if (++its_indices[a] == axes[a].values.size()) its_indices[a] = 0;
    its_coordinates[a] = axes[a].values[its_indices[a]];
    if (its_indices[a] != 0) return;
  }
}

}  // namespace pendula::search
