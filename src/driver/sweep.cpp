// The commands over a grid: sweep, valleys and plan.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/summary.hpp"
#include "driver/checksum.hpp"
#include "driver/execution.hpp"
#include "parallel/dispatch.hpp"
#include "pendula/version.hpp"
#include "search/payload.hpp"
#include "store/reader.hpp"
#include "store/writer.hpp"

namespace pendula::driver {
namespace {

void require_grid(const study::Study& study, std::string_view example) {
  if (!study.grid.axes.empty()) {
    naming(study, [&] { return study.grid.nodes(); });  // the count may overflow
    return;
  }
  if (study.file.empty()) {
    throw InputError("this command takes a study file with a [sweep]; `pendula init` writes one");
  }
  throw InputError(fmt::format("{}: there is no [sweep] with an axis, such as {}",
                               study.file.string(), example));
}

/// Whether the first rank finds that this very sweep was finished, by this release.
bool is_finished(const std::filesystem::path& file, const Identity& identity,
                 const Request& request) {
  if (request.job.force || !request.job.part.is_whole()) return false;
  const auto look = [&](const std::vector<search::Payload>&) {
    try {
      const store::ResultReader reader(file);
      return search::pack(reader.version() == version &&
                          reader.provenance().identity == digest(identity));
    } catch (const InputError&) {
      return search::pack(false);
    }
  };
  return parallel::agree({}, look).front() != 0;
}

void compute_surfaces(const study::Study& study, Execution& execution) {
  store::Result& result = execution.result();
  std::optional<store::ResultWriter> writer;
  if (execution.writes()) {
    writer.emplace(execution.file()).begin_sweep(result.surfaces, study.grid, study.per_run);
  }
  const auto keep = [&](const search::Tile& tile) {
    if (writer) writer->add(tile);
  };
  result.summaries =
      search::sweep(result.surfaces, study.grid, study.per_run, execution.runner(), keep);
  if (writer) writer->finish(result);
}

}  // namespace

Outcome sweep(const study::Study& study, const Request& request) {
  require_grid(study, "alpha1 = { from = 0, to = 0.01, points = 101 }");
  Inputs inputs = read_inputs(study, request.each ? Reading::each : Reading::strict);
  inputs.identity.push_back(identify(study.grid));
  inputs.identity.emplace_back("[output] per_run", fmt::to_string(study.per_run));
  const std::vector<problem::Spec> specs = naming(study, [&] { return split(inputs.spec); });
  const std::filesystem::path folder = request.folder(study);
  const bool finished = is_finished(folder / "sweep.h5", inputs.identity, request);
  if (!finished && request.checks()) {
    naming(study, [&] { store::check_disk_space(folder, specs, study.grid, study.per_run); });
  }

  Execution execution("sweep", inputs, request);
  store::Result& result = execution.result();
  result.grid = study.grid;
  result.surfaces = naming(study, [&] {
    return search::prepare_surfaces(specs, study.grid, study.method.fit, execution.runner());
  });
  for (const search::Surface& surface : result.surfaces) {
    result.fits.insert(result.fits.end(), surface.fit.begin(), surface.fit.end());
  }
  result.reports = analysis::summarise(result.fits, {}, execution.runner());

  if (!finished) {
    compute_surfaces(study, execution);
  } else if (execution.writes()) {
    result.summaries = store::ResultReader(execution.file()).summaries();
  }
  Outcome outcome = execution.finish_written();
  if (outcome) outcome->kept = finished;
  return outcome;
}

Outcome valleys(const std::filesystem::path& sweep_file, const std::vector<std::string>& axes,
                const std::string& rig, const Request& request) {
  const store::ResultReader reader(sweep_file);
  const std::vector<search::Surface> surfaces = reader.surfaces();
  store::Result result{.provenance = reader.provenance(), .grid = reader.grid()};
  result.sweep_file = sweep_file.filename().string();
  result.sweep_identity = result.provenance.identity;
  result.provenance.command = "valleys";
  result.provenance.command_line = request.command_line;
  result.provenance.identity =
      sha256(fmt::format("{} {} {}", result.sweep_identity, fmt::join(axes, ","), rig));

  Job job(request.job);
  std::vector<std::string> names;
  for (std::size_t i = 0; i < surfaces.size(); ++i) {
    names.push_back(surfaces[i].problem.spec().name);
    if (!rig.empty() && names.back() != rig) continue;
    const methods::ReadDistances read = reader.distances(i);
    result.valleys.push_back({names.back(), naming({.file = sweep_file}, [&] {
                                return methods::find_valleys(surfaces[i], result.grid, axes, read,
                                                             job.runner());
                              })});
  }
  if (result.valleys.empty()) {
    throw InputError(fmt::format("--rig {}: {} has surfaces of {}", rig, sweep_file.string(),
                                 fmt::join(names, ", ")));
  }

  const std::filesystem::path file =
      (request.out.empty() ? sweep_file.parent_path() : request.out) / "valleys.h5";
  const bool writes = job.writes();
  if (writes) store::write_result(file, result);
  job.finish();
  return writes ? Outcome({std::move(result), file}) : std::nullopt;
}

Outcome plan(const study::Study& study, const Request& request) {
  require_grid(study, "phi0 = { from = 10, to = 170, points = 17, unit = \"deg\" }");
  const study::Simulation& swing = study.simulation;
  const std::vector<std::vector<double>> releases = swing.releases();
  const analysis::PlanOptions options{study.grid, releases.empty() ? 0 : releases[0][0],
                                      swing.duration, swing.sample_rate, swing.noise};
  Inputs inputs = read_inputs(study, Reading::none);
  inputs.identity.push_back(identify(study.grid));
  inputs.identity.emplace_back(
      "[simulate]",
      fmt::format("{} {} {} {}", options.release, swing.duration, swing.sample_rate, swing.noise));
  // A rod that is only ever simulated has no length of its own.
  std::optional<model::Uncertain>& length = inputs.spec.rigs.front().build.links.front().length;
  if (!length && !swing.lengths.empty()) length = {swing.lengths.front()};

  Execution execution("plan", inputs, request);
  execution.result().grid = study.grid;
  execution.result().plan =
      naming(study, [&] { return analysis::plan(inputs.spec, options, execution.runner()); });
  return execution.finish();
}

}  // namespace pendula::driver
