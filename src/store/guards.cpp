// What is checked before a sweep starts: that it will fit on the disk.
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "store/writer.hpp"
#include "support/refusal.hpp"

namespace pendula::store {
namespace {

namespace fs = std::filesystem;

/// The shards of a stopped sweep, which need no new room, and its draft, which will be removed.
double bytes_of_unfinished_work(const fs::path& folder) {
  double bytes = 0;
  std::error_code error;
  const auto add = [&](const fs::directory_entry& entry) {
    struct stat file {};  // a file of tiles has holes, so its size says too much
    if (::stat(entry.path().c_str(), &file) == 0)
      bytes += static_cast<double>(file.st_blocks) * S_BLKSIZE;
  };
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().extension() != ".partial" && entry.path().extension() != ".shards") continue;
    add(entry);
    for (const auto& file : fs::recursive_directory_iterator(entry.path(), error)) add(file);
  }
  return bytes;
}

/// The parameters that a profile fits at each node.
std::size_t refitted_arrays(const problem::Spec& spec, const search::Grid& grid) {
  return std::ranges::count_if(problem::Problem(spec).parameters(), [&](const auto& parameter) {
    return !parameter.fixed &&
           std::ranges::count(grid.axes, parameter.name, &search::Axis::name) == 0;
  });
}

}  // namespace

std::string size_in_words(double bytes) {
  constexpr std::array units{"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, units[unit]);
}

double sweep_bytes(const std::vector<problem::Spec>& specs, const search::Grid& grid, bool per_run,
                   bool tiles_in_shards, search::Others others) {
  std::size_t arrays = 0;
  for (const problem::Spec& spec : specs) {
    const std::size_t refitted = others == search::Others::fit ? refitted_arrays(spec, grid) : 0;
    arrays += search::result_arrays(spec, per_run) + refitted;
    if (tiles_in_shards) arrays += search::payload_arrays(spec, per_run) + refitted;
  }
  return static_cast<double>(grid.nodes()) * static_cast<double>(arrays * sizeof(double));
}

void check_disk_space(const fs::path& folder, const std::vector<problem::Spec>& specs,
                      const search::Grid& grid, bool per_run, search::Others others) {
  std::error_code error;
  fs::path existing = fs::absolute(folder);
  while (!fs::exists(existing, error) && existing.has_relative_path()) {
    existing = existing.parent_path();
  }
  const fs::space_info space = fs::space(existing, error);
  if (error) return;  // some file systems do not say
  const double needed =
      sweep_bytes(specs, grid, per_run, shared_identity(existing).empty(), others);
  const auto available = static_cast<double>(space.available);
  if (needed <= available || needed <= available + bytes_of_unfinished_work(folder)) return;
  refuse(
      "[sweep]: a grid of {:.4g} nodes is too large for the disk: it needs {}, and "
      "{} has {} free. Use --adaptive, fewer points{}, or another disk with --out",
      static_cast<double>(grid.nodes()), size_in_words(needed), existing.string(),
      size_in_words(available), per_run ? ", `per_run = false` under [output]" : "");
}

}  // namespace pendula::store
