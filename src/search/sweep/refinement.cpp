#include "search/sweep/refinement.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

namespace pendula::search {
namespace {

// Along a flat valley nearly every cell may hold the least value, and none much less than another.
// Only so many are refined, those with the lowest bounds, which keeps the work in proportion to the
// length of the axes.
constexpr std::size_t most_in_a_section = 12;
constexpr std::size_t most_in_the_grid = 1 << 15;

}  // namespace

std::size_t coarse_spacing(const Grid& grid, std::size_t axis) {
  const std::size_t most_intervals = grid.varied() > 3 ? 16 : 32;  // under 10⁵ nodes in all
  return std::bit_ceil((grid.axes[axis].values.size() + most_intervals - 2) / most_intervals);
}

const SparseMap::Entry* SparseMap::find(std::size_t node) const {
  const auto found = std::ranges::lower_bound(entries, node, {}, &Entry::node);
  return found != entries.end() && found->node == node ? &*found : nullptr;
}

Refinement::Refinement(const Grid& grid, std::size_t series, std::size_t width,
                       std::span<const double> seed)
    : grid_(grid), series_(series), map_{width} {
  std::size_t stride = grid.nodes();
  for (std::size_t a = 0; a < grid.axes.size(); ++a) {
    const std::vector<double>& values = grid.axes[a].values;
    strides_.push_back(stride /= values.size());
    spacings_.push_back(coarse_spacing(grid, a));
    if (seed.empty()) continue;
    const auto away = [&](double value) { return std::abs(value - seed[a]); };
    seed_.push_back(std::ranges::min_element(values, {}, away) - values.begin());
  }
}

std::size_t Refinement::index_of(std::size_t node, std::size_t axis) const {
  return node / strides_[axis] % grid_.axes[axis].values.size();
}

std::size_t Refinement::beside(std::size_t node, std::size_t axis, bool above) const {
  const std::size_t index = index_of(node, axis), spacing = spacings_[axis];
  const std::size_t other = above ? std::min(index + spacing, grid_.axes[axis].values.size() - 1)
                                  : (std::max<std::size_t>(index, 1) - 1) / spacing * spacing;
  return node - index * strides_[axis] + other * strides_[axis];
}

std::vector<std::size_t> Refinement::around(std::vector<std::size_t> nodes) const {
  for (std::size_t a = 0; a < strides_.size(); ++a) {
    for (std::size_t i = nodes.size(); i-- > 0;) {
      nodes.insert(nodes.end(), {beside(nodes[i], a, false), beside(nodes[i], a, true)});
    }
    std::ranges::sort(nodes);
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  }
  std::erase_if(nodes, [&](std::size_t node) { return map_.find(node) != nullptr; });
  return nodes;
}

void Refinement::add(std::span<const std::size_t> nodes, std::span<const double> arrays) {
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    map_.entries.push_back({nodes[i], map_.entries.size()});
    for (std::size_t k = 0; k < map_.width; ++k)
      map_.values.push_back(arrays[k * nodes.size() + i]);
    for (std::size_t series = 0; series < series_; ++series) {
      const Least own{std::pow(arrays[series * nodes.size() + i], 2), nodes[i]};
      const auto offer = [&](const Section& section) {
        const auto [least, is_new] = least_.try_emplace(section, own);
        if (!is_new &&
            std::tie(own.square, own.node) >= std::tie(least->second.square, least->second.node))
          return;
        least->second = own;
        moved_.insert(section);
      };
      if (std::isnan(own.square)) continue;
      for (std::size_t a = 0; a < strides_.size(); ++a) offer({series, a, index_of(nodes[i], a)});
      if (series == 0) offer({0, strides_.size(), 0});
    }
  }
}

std::vector<std::size_t> Refinement::promising() const {
  const std::size_t axes = strides_.size();
  std::map<Section, std::set<std::pair<double, std::size_t>>> lowest_bounds;
  std::vector<std::array<const SparseMap::Entry*, 2>> sides(axes);
  std::vector<double> falls(axes);  // of the tangent, over half a spacing
  for (const SparseMap::Entry& entry : map_.entries) {
    for (std::size_t a = 0; a < axes; ++a) {
      for (const bool above : {false, true}) {
        const SparseMap::Entry* side = map_.find(beside(entry.node, a, above));
        sides[a][above] = side && !std::isnan(map_.value(*side, 0)) ? side : &entry;
      }
    }
    for (std::size_t series = 0; series < series_; ++series) {
      const auto square = [&](const SparseMap::Entry* at) {
        return std::pow(map_.value(*at, series), 2);
      };
      if (std::isnan(square(&entry))) continue;
      for (std::size_t a = 0; a < axes; ++a) {
        const bool central = sides[a][0] != &entry && sides[a][1] != &entry;
        falls[a] = spacings_[a] == 1
                       ? 0
                       : std::abs(square(sides[a][1]) - square(sides[a][0])) / (central ? 4 : 2);
      }
      const double bound = square(&entry) - std::accumulate(falls.begin(), falls.end(), 0.0);
      const auto offer = [&](const Section& section, double its_bound, std::size_t most) {
        if (its_bound > least_.at(section).square) return;
        auto& kept = lowest_bounds[section];
        kept.emplace(its_bound, entry.node);
        if (kept.size() > most) kept.erase(std::prev(kept.end()));
      };
      for (std::size_t a = 0; a < axes; ++a) {
        offer({series, a, index_of(entry.node, a)}, bound + falls[a], most_in_a_section);
      }
      if (series == 0) offer({0, axes, 0}, bound, most_in_the_grid);
    }
  }
  std::vector<std::size_t> nodes;
  for (const auto& [section, kept] : lowest_bounds) {
    for (const auto& [bound, node] : kept) nodes.push_back(node);
  }
  for (const auto& [section, least] : least_) nodes.push_back(least.node);
  return nodes;
}

std::vector<std::size_t> Refinement::next() {
  std::vector<std::size_t> nodes;
  if (map_.entries.empty()) {
    nodes.push_back(0);
    for (std::size_t a = 0; a < strides_.size(); ++a) {
      for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (const std::size_t above = beside(nodes[i], a, true); above != nodes[i])
          nodes.push_back(above);
      }
    }
    std::ranges::sort(nodes);
    return nodes;
  }
  const auto added = map_.entries.begin() + static_cast<std::ptrdiff_t>(sorted_);
  std::ranges::sort(added, map_.entries.end(), {}, &SparseMap::Entry::node);
  std::ranges::inplace_merge(map_.entries, added, {}, &SparseMap::Entry::node);
  sorted_ = map_.entries.size();

  // A lattice is finished when every floor has all its neighbours.
  for (const Section& section : std::exchange(moved_, {})) nodes.push_back(least_.at(section).node);
  nodes = around(std::move(nodes));
  while (nodes.empty() && std::ranges::max(spacings_) > 1) {
    nodes = promising();
    for (std::size_t& spacing : spacings_) spacing = std::max<std::size_t>(1, spacing / 2);
    if (!seed_.empty()) nodes.push_back(0);
    for (std::size_t a = 0; a < seed_.size(); ++a) {
      nodes.back() += seed_[a] / spacings_[a] * spacings_[a] * strides_[a];
    }
    nodes = around(std::move(nodes));
  }
  return nodes;
}

}  // namespace pendula::search
