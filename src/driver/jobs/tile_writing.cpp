// Has each rank write its own tiles into the result, where the file system allows that.
#include "driver/execution.hpp"
#include "driver/jobs/resume.hpp"
#include "parallel/dispatch.hpp"

namespace pendula::driver {
namespace {

/// Rank 0's file of tiles. A trial has none.
struct TileTarget {
  std::string path;
  std::string identity;
  store::SurfaceLayout layout;

  void serialize(auto& archive) { archive(path, identity, layout); }
};

TileTarget plan_target(const std::vector<search::Surface>& surfaces, const search::Grid& grid,
                       bool per_run, Execution& execution) {
  if (execution.file().empty() || execution.job().options().part.kind == Part::Kind::trial)
    return {};
  const auto path =
      std::filesystem::absolute(execution.job().checkpoints().shards().surface_file());
  std::filesystem::create_directories(path.parent_path());
  // An array's element learns the layout from a result that it begins and drops.
  std::optional<store::ResultWriter> dropped;
  store::ResultWriter& writer = execution.writes() ? execution.writer() : dropped.emplace(path);
  return {path, store::shared_identity(path.parent_path()),
          writer.begin_sweep(surfaces, grid, per_run, path)};
}

}  // namespace

std::vector<search::SweepSummary> sweep_into_file(const std::vector<search::Surface>& surfaces,
                                                  const search::Grid& grid, bool per_run,
                                                  Execution& execution) {
  const TileTarget target =
      parallel::agree([&] { return plan_target(surfaces, grid, per_run, execution); });
  const bool in_place =
      !target.identity.empty() &&
      target.identity == store::shared_identity(std::filesystem::path(target.path).parent_path());
  std::optional<store::SurfaceFile> file;
  if (in_place || execution.writes())
    file.emplace(target.path, target.layout, execution.job().options().checkpoint);

  const auto write = [&](const search::Tile& tile) {
    return in_place ? file->write(tile) : support::Checksums();
  };
  const auto read_back = [&](std::size_t surface, std::size_t first, std::size_t count) {
    support::Checksums found;
    for (const std::uint64_t array : target.layout[surface]) {
      const std::uint64_t address = array + first * sizeof(double);
      found[address] = support::crc_of_file(target.path, address, count * sizeof(double));
    }
    return found;
  };
  const auto receive = [&](search::Tile tile) {
    if (!execution.writes()) return;
    if (tile.written.empty()) tile.written = file->write(tile);
    execution.writer().add(tile);
  };
  auto summaries =
      search::sweep(surfaces, grid, per_run, execution.job().runner(), receive, {write, read_back});
  // The result may take its name only once every rank's tiles are on the disk.
  if (file) file->sync();
  parallel::agree([] { return true; });
  return summaries;
}

}  // namespace pendula::driver
