#include "driver/jobs/kept_tiles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "driver/jobs/resume.hpp"
#include "parallel/dispatch.hpp"
#include "pendula/error.hpp"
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

/// Reads the tasks of any saved stage as tiles of one stage's surfaces.
struct TileReader {
  store::ShardSet& shards;
  const search::Grid& grid;
  bool per_run;
  SavedTiles model;
  std::vector<NodeRange> tiles = model.tiles(grid);

  std::size_t values_in(const NodeRange& tile) const {
    return tile.count *
           search::payload_arrays(model.surfaces[tile.surface].problem.spec(), per_run);
  }

  /// Nothing if the task is missing or damaged.
  std::optional<search::TileValues> load(const store::TaskKey& key) const {
    const std::optional<tasks::Payload> payload = shards.take(key);
    if (!payload) return std::nullopt;
    // A stage of format 1 has no name, and its tasks are an error and the arrays without a length.
    if (shards.stages().at(key.stage).name.empty()) {
      return search::TileValues{.error = payload->front(),
                                .arrays{payload->begin() + 1, payload->end()}};
    }
    const NodeRange& tile = tiles[key.task];
    auto values = tasks::unpack<search::TileValues>(*payload);
    std::ifstream file(shards.surface_file(), std::ios::binary);
    for (const auto& [address, crc] : std::exchange(values.written, {})) {
      values.arrays.resize(values.arrays.size() + tile.count);
      const auto bytes = std::as_writable_bytes(std::span(values.arrays).last(tile.count));
      file.seekg(static_cast<std::streamoff>(address))
          .read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
      support::Crc found;
      found.add(bytes);
      if (found != crc) return std::nullopt;
    }
    values.arrays.resize(std::min(values.arrays.size(), values_in(tile)));
    return values;
  }

  /// Checks a few of the stage's tiles, spread over each surface.
  bool agrees(const SavedTiles& saved) const {
    if (saved.surfaces.empty() || saved.tiles(grid) != tiles) return false;
    std::vector<std::vector<std::size_t>> tasks(model.surfaces.size());
    for (std::size_t task = 0; task < tiles.size(); ++task) {
      if (shards.holds({saved.stage, task})) tasks[tiles[task].surface].push_back(task);
    }
    for (const std::vector<std::size_t>& held : tasks) {
      for (std::size_t i = 0; i < held.size(); i += 1 + (held.size() - 1) / checked_tiles) {
        const NodeRange& tile = tiles[held[i]];
        const auto values = load({saved.stage, held[i]});
        if (!values) continue;
        if (values->arrays.size() != values_in(tile) ||
            !reproduces(model.surfaces[tile.surface], grid, tile, *values)) {
          return false;
        }
      }
    }
    return true;
  }
};

/// Has the job take the tiles that these stages hold. Returns the count of their nodes.
std::size_t take_tiles_from(const std::vector<std::uint64_t>& stages, const TileReader& reader,
                            StreamBasis& basis) {
  basis.holds = [stages, &shards = reader.shards](std::size_t task) {
    return std::ranges::any_of(stages, [&](auto stage) { return shards.holds({stage, task}); });
  };
  basis.take = [stages, reader](std::size_t task) -> std::optional<tasks::Payload> {
    for (const std::uint64_t stage : stages) {
      if (const auto values = reader.load({stage, task})) return tasks::pack(*values);
    }
    return std::nullopt;
  };
  std::size_t nodes = 0;
  for (std::size_t task = 0; task < reader.tiles.size(); ++task) {
    if (basis.holds(task)) nodes += reader.tiles[task].count;
  }
  return nodes;
}

/// The saved stages that describe their tiles. One that does not fit the study has no surfaces.
void add_described_stages(const store::ShardSet& shards, const std::vector<problem::Spec>& specs,
                          std::vector<SavedTiles>& stages) {
  for (const auto& [key, record] : shards.stages()) {
    if (record.description.empty() || shards.extent(key) == 0) continue;
    try {
      stages.push_back({key, store::read_surfaces(record.description, specs)});
    } catch (const InputError&) {
      stages.push_back({key});
    }
  }
}

/// On rank 0. If there are saved surfaces to go on with, it returns their description.
tasks::Payload choose_surfaces(const std::vector<search::Surface>& surfaces,
                               const std::vector<problem::Spec>& specs, const search::Grid& grid,
                               bool per_run, Job& job) {
  store::ShardSet& shards = job.checkpoints().shards();
  std::vector<SavedTiles> stages = store::format_one_tiles(shards, specs, surfaces, grid, per_run);
  add_described_stages(shards, specs, stages);
  const auto sound = std::ranges::find_if(stages, [&](const SavedTiles& saved) {
    return TileReader{shards, grid, per_run, saved}.agrees(saved);
  });
  const TileReader reader{shards, grid, per_run, sound == stages.end() ? SavedTiles() : *sound};
  StreamBasis& basis = job.checkpoints().stream_basis() = {
      store::describe_tiles(sound == stages.end() ? surfaces : sound->surfaces, grid, specs)};

  std::vector<std::uint64_t> kept, rejected;
  for (const SavedTiles& saved : stages) {
    if (saved.stage == described_key(basis.description)) continue;  // it resumes as it is
    (reader.agrees(saved) ? kept : rejected).push_back(saved.stage);
  }
  if (!rejected.empty()) job.checkpoints().reject_saved_tiles();
  if (!kept.empty()) {
    job.options().notify(fmt::format(
        "keeping {} nodes that another release saved: those that were computed again agree",
        take_tiles_from(kept, reader, basis)));
  }
  return sound == stages.end() ? tasks::Payload() : basis.description;
}

}  // namespace

void keep_saved_tiles(std::vector<search::Surface>& surfaces,
                      const std::vector<problem::Spec>& specs, const search::Grid& grid,
                      bool per_run, Job& job) {
  const tasks::Payload description =
      parallel::agree([&] { return choose_surfaces(surfaces, specs, grid, per_run, job); });
  if (description.empty()) return;
  const std::vector<search::Surface> saved = store::read_surfaces(description, specs);
  for (std::size_t i = 0; i < surfaces.size(); ++i) {
    surfaces[i].problem = saved[i].problem;
    surfaces[i].held = saved[i].held;
    surfaces[i].tile_size = saved[i].tile_size;
  }
}

}  // namespace pendula::driver
