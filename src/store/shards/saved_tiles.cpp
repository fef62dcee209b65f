#include "store/shards/saved_tiles.hpp"

#include "pendula/error.hpp"
#include "store/problems.hpp"
#include "store/spec_fields.hpp"

namespace pendula::store {
namespace {

struct SavedSurface {
  std::size_t tile_size = 0;
  Fields spec;
  std::vector<std::size_t> samples;                          ///< of each run
  std::vector<decltype(recording::Series::weight)> weights;  ///< empty where they are the study's
  std::vector<std::array<std::size_t, 3>> segments;
  std::vector<std::string> names;
  problem::Point held;

  void serialize(auto& archive) {
    archive(tile_size, spec, samples, weights, segments, names, held);
  }
};

SavedSurface describe_surface(const search::Surface& surface, std::size_t tile_size,
                              const problem::Spec& studied) {
  const problem::Spec& spec = surface.problem.spec();
  SavedSurface saved{.tile_size = tile_size, .spec = to_fields(spec), .held = surface.held};
  for (std::size_t run = 0; run < spec.runs.size(); ++run) {
    const recording::Series& data = spec.runs[run].data;
    saved.samples.push_back(data.time.size());
    saved.weights.emplace_back();
    if (data.weight != studied.runs[run].data.weight) saved.weights.back() = data.weight;
  }
  for (const problem::Segment& segment : surface.problem.segments()) {
    saved.segments.push_back({segment.run, segment.first, segment.last});
  }
  for (const problem::Parameter& parameter : surface.problem.parameters()) {
    saved.names.push_back(parameter.name);
  }
  return saved;
}

search::Surface restore_surface(const SavedSurface& saved, const problem::Spec& studied) {
  problem::Spec spec = from_fields(saved.spec);
  if (spec.runs.size() != studied.runs.size()) throw InputError("they are of other runs");
  for (std::size_t run = 0; run < spec.runs.size(); ++run) {
    recording::Series& data = spec.runs[run].data = studied.runs[run].data;
    if (saved.samples.at(run) != data.time.size()) throw InputError("they are of other samples");
    if (!saved.weights.at(run).empty()) data.weight = saved.weights[run];
  }
  std::vector<problem::Segment> segments;
  segments.reserve(saved.segments.size());
  for (const auto& [run, first, last] : saved.segments) segments.push_back({run, first, last});
  const auto [problem, held] = restore_problem(std::move(spec), segments, saved.names, saved.held);
  return {problem, held};
}

}  // namespace

std::vector<NodeRange> cut_into_tiles(const search::Grid& grid, const TileSizes& sizes) {
  std::vector<NodeRange> tiles;
  for (std::size_t surface = 0, nodes = grid.nodes(); surface < sizes.size(); ++surface) {
    for (std::size_t first = 0; first < nodes; first += sizes[surface]) {
      tiles.push_back({surface, first, std::min(sizes[surface], nodes - first)});
    }
  }
  return tiles;
}

tasks::Payload describe_tiles(const std::vector<search::Surface>& surfaces, const TileSizes& sizes,
                              const std::vector<problem::Spec>& specs) {
  std::vector<SavedSurface> saved(surfaces.size());
  for (std::size_t i = 0; i < saved.size(); ++i)
    saved[i] = describe_surface(surfaces[i], sizes[i], specs[i]);
  return tasks::pack(saved);
}

SavedTiles read_tiles(const tasks::Payload& description, const std::vector<problem::Spec>& specs,
                      const search::Grid& grid) {
  const auto surfaces = tasks::unpack<std::vector<SavedSurface>>(description);
  if (surfaces.size() != specs.size()) throw InputError("they are of other surfaces");
  SavedTiles saved;
  TileSizes sizes;
  std::ranges::transform(surfaces, specs, std::back_inserter(saved.surfaces), restore_surface);
  std::ranges::transform(surfaces, std::back_inserter(sizes), &SavedSurface::tile_size);
  saved.tiles = cut_into_tiles(grid, sizes);
  return saved;
}

}  // namespace pendula::store
