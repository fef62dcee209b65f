// Writes result files: see docs/results.md. Only the first rank calls these.
#pragma once

#include <filesystem>
#include <vector>

#include "h5/file.hpp"
#include "search/sweep/refinement.hpp"
#include "store/problems.hpp"
#include "store/surface_file.hpp"

namespace pendula::store {

/// Rises when an older release could no longer read the files.
inline constexpr int result_format = 1;

/// The texts that are attributes of a file's root.
inline constexpr std::pair<const char*, std::string Provenance::*> provenance_texts[] = {
    {"command", &Provenance::command}, {"command_line", &Provenance::command_line},
    {"name", &Provenance::name},       {"identity", &Provenance::identity},
    {"study", &Provenance::study},     {"resolved_study", &Provenance::resolved_study}};

/// The file takes its name in finish(). Until then an earlier result of that name is untouched.
class ResultWriter {
 public:
  explicit ResultWriter(const std::filesystem::path& path) : file_(path) {}

  /// For a sweep: call this once, and write the tiles into a SurfaceFile of this layout at `body`,
  /// which finish() makes the result. add() each tile once it is written, in any order.
  SurfaceLayout begin_sweep(const std::vector<search::Surface>& surfaces, const search::Grid& grid,
                            bool per_run, const std::filesystem::path& body);
  void add(const search::Tile& tile);
  const std::filesystem::path& body() const { return body_; }

  /// For an adaptive sweep, in place of all that. It has the one dimension `node` in place of the
  /// axes: the nodes that any surface has. Where one of them left such a node out, it holds
  /// infinity.
  void write_adaptive(const std::vector<search::Surface>& surfaces,
                      const std::vector<search::SparseMap>& maps, bool per_run);

  /// Returns the checksum of the whole file.
  support::Crc finish(const Result& result);

 private:
  struct WrittenTile {
    std::size_t first = 0;  ///< counted over all surfaces
    std::size_t nodes = 0;
    double error = 0;
  };

  /// All that /sweep has beside its arrays. Throws unless every tile has arrived.
  void describe_sweep(const SweepResult& result, const ProblemWriter& problems);
  void write_plan(const PlanResult& result);

  h5::Draft file_;
  std::filesystem::path body_;
  std::size_t nodes_ = 0;  ///< of one surface, if it comes in tiles
  std::vector<WrittenTile> tiles_;
  support::Checksums checksums_;  ///< of the tiles' bytes
};

/// Any result but a sweep's.
inline void write_result(const std::filesystem::path& path, const Result& result) {
  ResultWriter(path).finish(result);
}

/// The members of /sweep and of /plan, whose names no axis beside them can have.
inline constexpr std::string_view sweep_members =
    "objective distance refitted node run rig run_rig other other_unit surfaces tiles";
inline constexpr std::string_view plan_members = "sigma correlation parameter other unit";

/// The disk that a sweep takes just before it ends, for the Specs that problem::split() gives.
double sweep_bytes(const std::vector<problem::Spec>& specs, const search::Grid& grid, bool per_run,
                   bool tiles_in_shards, search::Others others = search::Others::held);

/// "1.5 GB".
std::string size_in_words(double bytes);

/// Throws InputError unless the disk of `folder`, which need not exist, has room for a sweep and
/// its shards. Shards that are there already count as room.
void check_disk_space(const std::filesystem::path& folder, const std::vector<problem::Spec>& specs,
                      const search::Grid& grid, bool per_run,
                      search::Others others = search::Others::held);

}  // namespace pendula::store
