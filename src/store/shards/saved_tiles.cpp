#include "store/shards/saved_tiles.hpp"

#include "search/sweep/tiling.hpp"
#include "store/problems.hpp"
#include "store/spec_fields.hpp"
#include "support/refusal.hpp"

namespace pendula::problem {
void serialize(auto& archive, Segment& part) { archive(part.run, part.first, part.last); }
}  // namespace pendula::problem

namespace pendula::store {
namespace {

struct SavedSurface {
  std::size_t tile_size = 0;
  Fields spec;
  std::vector<std::size_t> samples;                          ///< of each run
  std::vector<decltype(recording::Series::weight)> weights;  ///< empty where they are the study's
  std::vector<problem::Segment> segments;
  std::vector<std::string> names;
  problem::Point held;

  void serialize(auto& archive) {
    archive(tile_size, spec, samples, weights, segments, names, held);
  }
};

SavedSurface describe_surface(const search::Surface& surface, const search::Grid& grid,
                              const problem::Spec& studied) {
  const problem::Spec& spec = surface.problem.spec();
  SavedSurface saved{.tile_size = search::Tiling(surface, grid).count(0),
                     .spec = to_fields(spec),
                     .segments = surface.problem.segments(),
                     .names = transformed(surface.problem.parameters(), &problem::Parameter::name),
                     .held = surface.held};
  for (std::size_t run = 0; run < spec.runs.size(); ++run) {
    const recording::Series& data = spec.runs[run].data;
    saved.samples.push_back(data.time.size());
    saved.weights.emplace_back();
    if (data.weight != studied.runs[run].data.weight) saved.weights.back() = data.weight;
  }
  return saved;
}

search::Surface restore_surface(const SavedSurface& saved, const problem::Spec& studied) {
  problem::Spec spec = from_fields(saved.spec);
  if (spec.runs.size() != studied.runs.size()) refuse("they are of other runs");
  for (std::size_t run = 0; run < spec.runs.size(); ++run) {
    recording::Series& data = spec.runs[run].data = studied.runs[run].data;
    if (saved.samples.at(run) != data.time.size()) refuse("they are of other samples");
    if (!saved.weights.at(run).empty()) data.weight = saved.weights[run];
  }
  const auto [problem, held] =
      restore_problem(std::move(spec), saved.segments, saved.names, saved.held);
  return {.problem = problem, .held = held, .tile_size = saved.tile_size};
}

}  // namespace

std::vector<NodeRange> SavedTiles::tiles(const search::Grid& grid) const {
  std::vector<NodeRange> all;
  for (std::size_t surface = 0; surface < surfaces.size(); ++surface) {
    const search::Tiling tiling(surfaces[surface], grid);
    for (std::size_t tile = 0; tile < tiling.tiles(); ++tile)
      all.push_back({surface, tiling.first(tile), tiling.count(tile)});
  }
  return all;
}

tasks::Payload describe_tiles(const std::vector<search::Surface>& surfaces,
                              const search::Grid& grid, const std::vector<problem::Spec>& specs) {
  std::vector<SavedSurface> saved(surfaces.size());
  for (std::size_t i = 0; i < saved.size(); ++i)
    saved[i] = describe_surface(surfaces[i], grid, specs[i]);
  return tasks::pack(saved);
}

std::vector<search::Surface> read_surfaces(const tasks::Payload& description,
                                           const std::vector<problem::Spec>& specs) {
  const auto saved = tasks::unpack<std::vector<SavedSurface>>(description);
  if (saved.size() != specs.size()) refuse("they are of other surfaces");
  std::vector<search::Surface> surfaces;
  std::ranges::transform(saved, specs, std::back_inserter(surfaces), restore_surface);
  return surfaces;
}

}  // namespace pendula::store
