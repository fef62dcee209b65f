#include "store/shards/format_one.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "problem/variations.hpp"
#include "problem/weights.hpp"

namespace pendula::store {
namespace {

/// Equal shares of a stretch without long gaps, of four samples or more.
void add_format_one_segments(const std::vector<double>& time, const problem::Segment& stretch,
                             double longest, std::vector<problem::Segment>& segments) {
  const double start = time[stretch.first];
  const double duration = time[stretch.last - 1] - start;
  const double count = std::max(1.0, std::ceil(duration / longest));
  const auto slot = [&](std::size_t i) { return std::floor((time[i] - start) / duration * count); };
  segments.push_back(stretch);
  for (std::size_t i = stretch.first + 1; i + 4 <= stretch.last; ++i) {
    if (i - segments.back().first < 4 || slot(i) == slot(segments.back().first)) continue;
    segments.back().last = i;
    segments.push_back({stretch.run, i, stretch.last});
  }
}

std::size_t format_one_tile_size(const problem::Spec& spec) {
  if (spec.solver.solver != integrate::Solver::simd) return 64;
  if (spec.family().has_ratios) return 768;
  double seconds = 1;
  for (const problem::Run& run : spec.runs) seconds += run.data.time.back() - run.data.time.front();
  return std::clamp<std::size_t>(std::bit_floor(static_cast<std::size_t>(2.5e5 / seconds)), 512,
                                 16384);
}

/// The results of the stage `name`, if it came next after `history`; which then takes them in. A
/// key was the checksum of a stage's name and size, and of all that was gathered before it.
std::vector<tasks::Payload> next_stage(ShardSet& shards, const std::string& name,
                                       std::uint64_t& history) {
  for (const auto& [key, record] : shards.stages()) {
    if (shard_checksum(tasks::pack(name, shards.extent(key)), history) != key) continue;
    history = key;
    std::vector<tasks::Payload> results;
    for (std::size_t task = 0; task < shards.extent(key); ++task) {
      const auto payload = shards.take({key, task});
      if (!payload) return {};
      history = shard_checksum(results.emplace_back(*payload), history);
    }
    return results;
  }
  return {};
}

problem::Problem with_axes(problem::Spec spec, const search::Grid& grid) {
  for (const search::Axis& axis : grid.axes) {
    spec = with_setting(std::move(spec), axis.name, {.value = axis.values[0], .fixed = true});
  }
  return {spec, format_one_segments(spec)};
}

/// A sweep began with the stages "starts" and "polish". The latter had a task for each surface
/// that needed a fit, which gave its optimum and the point from which a robust loss took weights.
std::vector<search::Surface> format_one_surfaces(ShardSet& shards,
                                                 const std::vector<problem::Spec>& specs,
                                                 const search::Grid& grid) {
  std::uint64_t history = 0;
  next_stage(shards, "starts", history);
  const std::vector<tasks::Payload> fits = next_stage(shards, "polish", history);
  auto fit = fits.begin();
  std::vector<search::Surface> surfaces;
  for (const problem::Spec& spec : specs) {
    problem::Problem problem = with_axes(spec, grid);
    if (std::ranges::all_of(problem.parameters(), [](auto& p) { return p.fixed || p.given; })) {
      surfaces.push_back({problem, problem.values()});
      continue;
    }
    if (fit == fits.end()) return {};
    problem::Point optimum, anchor;
    std::vector<int> levels;
    double unused = 0;
    tasks::Unpacker{*fit++}(optimum, levels, unused, unused, unused, anchor);
    const problem::Problem fitted(spec, format_one_segments(spec));
    if (optimum.size() != fitted.parameters().size()) return {};
    if (spec.loss != problem::Loss::squared) {
      problem = with_axes(reweighted(fitted, anchor, fitted.calibrate({&anchor, 1})), grid);
    }
    surfaces.push_back({problem, transfer(fitted, optimum, problem)});
  }
  return surfaces;
}

}  // namespace

std::vector<problem::Segment> format_one_segments(const problem::Spec& spec) {
  std::vector<problem::Segment> segments;
  for (std::size_t run = 0; run < spec.runs.size(); ++run) {
    const std::vector<double>& time = spec.runs[run].data.time;
    if (spec.family().has_omega0) segments.push_back({run, 0, time.size()});
    for (std::size_t first = 0, i = 1; spec.family().has_ratios && i <= time.size(); ++i) {
      if (i < time.size() && time[i] - time[i - 1] <= spec.segment / 2) continue;
      add_format_one_segments(time, {run, first, i}, spec.segment, segments);
      first = i;
    }
  }
  return segments;
}

std::vector<SavedTiles> format_one_tiles(ShardSet& shards, const std::vector<problem::Spec>& specs,
                                         const std::vector<search::Surface>& surfaces,
                                         const search::Grid& grid, bool per_run) {
  if (std::ranges::count(shards.origins(), 1, &Origin::format) == 0) return {};
  SavedTiles saved{.surfaces = format_one_surfaces(shards, specs, grid)};
  if (saved.surfaces.empty()) saved.surfaces = surfaces;
  for (std::size_t i = 0; i < specs.size(); ++i)
    saved.surfaces[i].tile_size = format_one_tile_size(specs[i]);
  const std::vector<NodeRange> tiles = saved.tiles(grid);
  // These stages have no names, so the tiles are known by their size.
  std::vector<SavedTiles> found;
  for (const auto& [key, record] : shards.stages()) {
    const std::size_t last = shards.extent(key) - 1;
    if (!record.name.empty() || last >= tiles.size() || !shards.holds({key, last})) continue;
    const std::size_t arrays = search::payload_arrays(specs[tiles[last].surface], per_run);
    const auto payload = shards.take({key, last});
    if (payload && payload->size() != 1 + arrays * tiles[last].count) continue;
    found.push_back({key, saved.surfaces});
  }
  return found;
}

}  // namespace pendula::store
