#include "driver/jobs/kept_tiles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <memory>

#include "driver/jobs/runner.hpp"
#include "parallel/dispatch.hpp"
#include "pendula/error.hpp"
#include "search/sweep/tiling.hpp"
#include "store/shards/format_one.hpp"

namespace pendula::driver {
namespace {

using store::NodeRange;
using store::SavedTiles;

constexpr std::size_t checked_tiles = 4;  // of each surface

/// Two releases may each miss the exact angle by their estimate of the error, and that by a little.
constexpr double error_margin = 4;

/// An error in a rate is ω0 times that in the angle; this is the ω0 of a pendulum of 1 cm.
constexpr double fastest_swing = 30;

/// The most that the runs' distances change together, if every angle does by 1 rad.
double distance_per_radian(const problem::Spec& spec) {
  double sum = 0;
  for (const problem::Run& run : spec.runs) {
    const recording::Series& data = run.data;
    double squares = data.weight.empty() ? static_cast<double>(data.time.size()) * spec.links : 0;
    for (const std::vector<double>& weights : data.weight) {
      for (const double weight : weights) squares += weight * weight;
    }
    sum += std::sqrt(squares) * (data.quantity == recording::Quantity::rate ? fastest_swing : 1);
  }
  return sum;
}

/// Computes the tile's first node again, and its best, which is the most sensitive to what is held.
bool reproduces(const search::Surface& surface, const search::Grid& grid, const NodeRange& tile,
                const search::TileValues& values) {
  const problem::Spec& spec = surface.problem.spec();
  const std::span<const double> saved = std::span(values.arrays).first(tile.count);
  const std::size_t best = std::ranges::min_element(saved) - saved.begin();
  return std::ranges::all_of(std::array<std::size_t, 2>{0, best}, [&](std::size_t node) {
    const std::array point{surface.at(grid, grid.coordinates(tile.first + node))};
    const problem::Steps steps = surface.problem.calibrate(point);
    const double now = surface.problem.evaluate(point, steps)[0].objective;
    const double error = std::max({integrate::tolerance(spec.solver), values.error, steps.error});
    // A trajectory that failed in either release says nothing of the others.
    return !(std::abs(search::as_distance(spec, now) - search::as_distance(spec, saved[node])) >
             error_margin * error * distance_per_radian(spec));
  });
}

/// The saved stages that agree with the surfaces, as a source of this release's tiles.
class KeptTiles {
 public:
  KeptTiles(store::ShardSet& shards, const std::vector<problem::Spec>& specs,
            const search::Grid& grid, bool per_run)
      : shards_(shards), grid_(grid) {
    for (const problem::Spec& spec : specs)
      arrays_.push_back(search::payload_arrays(spec, per_run));
  }

  /// Checks a few of the saved tiles, spread over each surface.
  bool agree(const SavedTiles& saved, const std::vector<search::Surface>& surfaces) {
    std::vector<std::vector<std::size_t>> tasks(surfaces.size());
    for (std::size_t task = 0; task < saved.tiles.size(); ++task) {
      if (shards_.holds({saved.stage, task})) tasks[saved.tiles[task].surface].push_back(task);
    }
    for (const std::vector<std::size_t>& held : tasks) {
      for (std::size_t i = 0; i < held.size(); i += 1 + (held.size() - 1) / checked_tiles) {
        const NodeRange& tile = saved.tiles[held[i]];
        const auto values = load({{saved.stage, held[i]}, tile});
        if (!values) continue;
        if (values->arrays.size() != arrays_[tile.surface] * tile.count ||
            !reproduces(surfaces[tile.surface], grid_, tile, *values)) {
          return false;
        }
      }
    }
    return true;
  }

  /// Returns how many nodes that adds.
  std::size_t add(const SavedTiles& saved) {
    std::size_t nodes = 0;
    for (std::size_t task = 0; task < saved.tiles.size(); ++task) {
      const NodeRange& tile = saved.tiles[task];
      const Source source{{saved.stage, task}, tile};
      if (!shards_.holds(source.key)) continue;
      if (sources_.emplace(std::pair(tile.surface, tile.first), source).second) nodes += tile.count;
    }
    return nodes;
  }

  bool holds(const NodeRange& tile) const { return !cover(tile).empty(); }

  std::optional<tasks::Payload> take(const NodeRange& tile) {
    const std::size_t arrays = arrays_[tile.surface];
    search::TileValues values{.arrays = std::vector<double>(arrays * tile.count)};
    for (const Source& source : cover(tile)) {
      const NodeRange& range = source.range;
      const std::optional<search::TileValues> saved = load(source);
      if (!saved) return std::nullopt;
      values.error = std::max(values.error, saved->error);
      const std::size_t first = std::max(tile.first, range.first);
      const std::size_t end = std::min(tile.first + tile.count, range.first + range.count);
      for (std::size_t array = 0; array < arrays; ++array) {
        std::copy_n(&saved->arrays[array * range.count + first - range.first], end - first,
                    &values.arrays[array * tile.count + first - tile.first]);
      }
    }
    return tasks::pack(values);
  }

 private:
  struct Source {
    store::TaskKey key;
    NodeRange range;
  };

  std::optional<search::TileValues> load(const Source& source) {
    const std::optional<tasks::Payload> payload = shards_.take(source.key);
    if (!payload) return std::nullopt;
    // A stage of format 1 has no name, and its tasks are an error and the arrays without a length.
    if (shards_.stages().at(source.key.stage).name.empty()) {
      return search::TileValues{.error = payload->front(),
                                .arrays{payload->begin() + 1, payload->end()}};
    }
    auto values = tasks::unpack<search::TileValues>(*payload);
    std::ifstream file(shards_.surface_file(), std::ios::binary);
    for (const auto& [address, crc] : std::exchange(values.written, {})) {
      values.arrays.resize(values.arrays.size() + source.range.count);
      const auto bytes = std::as_writable_bytes(std::span(values.arrays).last(source.range.count));
      file.seekg(static_cast<std::streamoff>(address))
          .read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
      support::Crc found;
      found.add(bytes);
      if (found != crc) return std::nullopt;
    }
    values.arrays.resize(
        std::min(values.arrays.size(), arrays_[source.range.surface] * source.range.count));
    return values;
  }

  /// The saved tiles that hold all of these nodes; none if any is missing.
  std::vector<Source> cover(const NodeRange& tile) const {
    std::vector<Source> found;
    for (std::size_t node = tile.first; node < tile.first + tile.count;) {
      const auto after = sources_.upper_bound({tile.surface, node});
      if (after == sources_.begin()) return {};
      const auto& [key, range] = found.emplace_back(std::prev(after)->second);
      const std::size_t end = range.first + range.count;
      if (range.surface != tile.surface || end <= node || !shards_.holds(key)) return {};
      node = end;
    }
    return found;
  }

  store::ShardSet& shards_;
  const search::Grid& grid_;
  std::vector<std::size_t> arrays_;                                ///< of each surface's tiles
  std::map<std::pair<std::size_t, std::size_t>, Source> sources_;  ///< by surface and first node
};

/// Every saved stage of tiles. One that does not fit the study has no tiles.
std::vector<SavedTiles> saved_stages(store::ShardSet& shards,
                                     const std::vector<problem::Spec>& specs,
                                     const search::Grid& grid, bool per_run) {
  std::vector<SavedTiles> stages = store::format_one_tiles(shards, specs, grid, per_run);
  for (const auto& [key, record] : shards.stages()) {
    if (record.description.empty() || shards.extent(key) == 0) continue;
    SavedTiles& saved = stages.emplace_back();
    try {
      saved = store::read_tiles(record.description, specs, grid);
    } catch (const InputError&) {
      saved.tiles.clear();
    }
    saved.stage = key;
  }
  return stages;
}

void hold_as_saved(std::vector<search::Surface>& surfaces, const SavedTiles& saved) {
  for (std::size_t i = 0; i < surfaces.size(); ++i) {
    surfaces[i].problem = saved.surfaces[i].problem;
    surfaces[i].held = saved.surfaces[i].held;
  }
}

/// On rank 0. If there are saved surfaces to go on with, it takes them and returns their
/// description.
tasks::Payload choose_surfaces(std::vector<search::Surface>& surfaces,
                               const std::vector<problem::Spec>& specs, const search::Grid& grid,
                               bool per_run, Job& job) {
  store::ShardSet& shards = job.checkpoints().shards();
  const auto kept = std::make_shared<KeptTiles>(shards, specs, grid, per_run);
  const std::vector<SavedTiles> stages = saved_stages(shards, specs, grid, per_run);
  const auto sound = std::ranges::find_if(stages, [&](const SavedTiles& saved) {
    return !saved.surfaces.empty() && kept->agree(saved, saved.surfaces);
  });
  if (sound != stages.end()) hold_as_saved(surfaces, *sound);
  store::TileSizes sizes;
  for (const search::Surface& surface : surfaces)
    sizes.push_back(search::Tiling(surface, grid).count(0));
  tasks::Payload description = store::describe_tiles(surfaces, sizes, specs);

  std::size_t nodes = 0;
  bool rejected = false;
  for (const SavedTiles& saved : stages) {
    if (saved.stage == described_key(description)) continue;  // it resumes as it is
    const bool agrees = !saved.tiles.empty() && kept->agree(saved, surfaces);
    if (agrees) nodes += kept->add(saved);
    rejected = rejected || !agrees;
  }
  if (rejected) job.checkpoints().reject_saved_tiles();
  StreamBasis& basis = job.checkpoints().stream_basis() = {description};
  if (nodes > 0) {
    job.options().notify(fmt::format(
        "keeping {} nodes that another release saved: those that were computed again agree",
        nodes));
    const std::vector<NodeRange> tiles = store::cut_into_tiles(grid, sizes);
    basis.holds = [=](std::size_t task) { return kept->holds(tiles[task]); };
    basis.take = [=](std::size_t task) { return kept->take(tiles[task]); };
  }
  return sound == stages.end() ? tasks::Payload() : description;
}

}  // namespace

void keep_saved_tiles(std::vector<search::Surface>& surfaces,
                      const std::vector<problem::Spec>& specs, const search::Grid& grid,
                      bool per_run, Job& job) {
  const tasks::Payload description =
      parallel::agree([&] { return choose_surfaces(surfaces, specs, grid, per_run, job); });
  if (parallel::is_root() || description.empty()) return;
  hold_as_saved(surfaces, store::read_tiles(description, specs, grid));
}

}  // namespace pendula::driver
