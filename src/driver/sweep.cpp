// The commands over a grid: sweep, valleys and plan.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "analysis/review.hpp"
#include "analysis/uncertainty/region.hpp"
#include "driver/checksum.hpp"
#include "driver/execution.hpp"
#include "driver/jobs/kept_tiles.hpp"
#include "parallel/dispatch.hpp"
#include "pendula/version.hpp"
#include "recording/text.hpp"
#include "store/reader.hpp"
#include "study/tables.hpp"
#include "support/refusal.hpp"

namespace pendula::driver {
namespace {

// A plan integrates one such swing, with its derivatives, for every node.
constexpr double longest_planned_swing = 1e4;  // seconds

void require_grid(const study::Study& study, std::string_view taken_names,
                  std::string_view example) {
  naming(study, [&] { return study.grid.nodes(); });  // the count may overflow
  for (const search::Axis& axis : study.grid.axes) {
    if (!recording::among(axis.name, taken_names)) continue;
    refuse(
        "{}: '{}' cannot be an axis, since the result file uses that name; give the "
        "parameter another",
        study.file.string(), axis.name);
  }
  if (!study.grid.axes.empty()) return;
  if (study.file.empty()) {
    refuse("this command takes a study file with a [sweep]; `pendula init` writes one");
  }
  refuse("{}: there is no [sweep] with an axis, such as {}", study.file.string(), example);
}

/// Whether the first rank finds that this very sweep was finished, by this release.
bool is_finished(const std::filesystem::path& file, const Identity& identity,
                 const Request& request) {
  if (request.job.force || !request.job.part.is_whole()) return false;
  return parallel::agree([&] {
    try {
      const store::Provenance earlier = store::ResultReader(file).provenance();
      return earlier.release == version && earlier.identity == digest(identity);
    } catch (const InputError&) {
      return false;
    }
  });
}

void add_regions(const search::Fit& fit, const search::Grid& grid, tasks::Runner& runner,
                 analysis::FitReport& report) {
  for (auto x = grid.axes.begin(); x != grid.axes.end(); ++x) {
    for (auto y = x + 1; y != grid.axes.end(); ++y) {
      if (x->values.size() == 1 || y->values.size() == 1) continue;
      analysis::add_confidence_region(fit, x->name, y->name, runner, report);
    }
  }
}

/// Names the values that a slice holds and `fit` would only start from, since they may be to blame.
std::string held_starts(const search::Surface& surface) {
  std::set<std::string> names;
  const problem::Problem& fitted = surface.fit.front().problem;
  for (const problem::Parameter& start : surface.problem.parameters()) {
    const auto is_held = [&](std::size_t index) {
      const problem::Parameter& same = fitted.parameters()[index];
      return same.fixed && same.rig == start.rig && same.run == start.run;
    };
    if (!start.fixed && std::ranges::any_of(fitted.find(start.name), is_held))
      names.insert(fitted.label(start.name, start.rig));
  }
  if (names.empty()) return "";
  return fmt::format("A slice holds the study's values of {}; --others fit fits them. ",
                     fmt::join(names, ", "));
}

/// Reviews the fits at which the result's surfaces hold their parameters, as `fit` would, and adds
/// them and their reports to the result, for a profile with the confidence regions. `specs` has one
/// for each surface. A refused fit throws InputError or, with `each`, becomes a failure and loses
/// its surface and its Spec.
void review_held_fits(store::Result& result, std::vector<problem::Spec>& specs,
                      const study::Study& study, bool each, tasks::Runner& runner) {
  std::vector<search::Surface>& surfaces = std::get<store::SweepResult>(result.own).surfaces;
  std::vector<search::Fit> fits;
  for (const search::Surface& surface : surfaces) {
    fits.insert(fits.end(), surface.fit.begin(), surface.fit.end());
  }
  tasks::NarrowRunner narrow(runner);
  analysis::Reviewed reviewed = analysis::review(
      std::move(fits), {.method{.fit = study.method.fit}, .accept_poor = study.accept_poor},
      narrow);

  std::string refusal;
  for (std::size_t i = 0, next = 0; next < reviewed.fits.size(); ++next) {
    while (surfaces[i].fit.empty()) ++i;
    const search::Fit& fit = reviewed.fits[next];
    analysis::FitReport& report = reviewed.reports[next];
    if (!report.refused) {
      surfaces[i] = search::surface_at(specs[i], study.grid, fit);
      surfaces[i].others = study.others;
      if (study.others == search::Others::fit) add_regions(fit, study.grid, narrow, report);
      result.fits.push_back(fit);
      result.reports.push_back(std::move(report));
      ++i;
      continue;
    }
    refusal = fmt::format(
        "{}: the model does not describe the recording, so a map of it would mislead: {}. {}"
        "`pendula fit --report` shows the residuals, and --accept-poor maps it all the same",
        report.name, report.reason, held_starts(surfaces[i]));
    if (!each) throw InputError(refusal);
    result.failures.push_back({report.name, refusal});
    surfaces.erase(surfaces.begin() + static_cast<std::ptrdiff_t>(i));
    specs.erase(specs.begin() + static_cast<std::ptrdiff_t>(i));
  }
  if (specs.empty()) throw InputError(refusal);
}

void refine_surfaces(store::SweepResult& result, const study::Study& study, Execution& execution) {
  std::vector<search::SparseMap> maps;
  for (const search::Surface& surface : result.surfaces) {
    auto [nodes, summary] = naming(study, [&] {
      return search::sweep_adaptively(surface, study.grid, study.per_run, execution.job().runner());
    });
    result.summaries.push_back(std::move(summary));
    if (execution.writes()) maps.push_back(std::move(nodes));
  }
  if (execution.writes()) execution.writer().write_adaptive(result.surfaces, maps, study.per_run);
}

/// Refuses what cannot be computed, and adds the kind of map to the identity.
void identify_map(const study::Study& study, Identity& identity) {
  const bool profiled = study.others == search::Others::fit;
  if (profiled) identity.emplace_back("--others", "fit");
  if (study.adaptive) identity.emplace_back("--adaptive", "true");
  if (study.adaptive && study.grid.varied() > search::most_adaptive_axes) {
    refuse("--adaptive takes at most {} axes, and the [sweep] has {}", search::most_adaptive_axes,
           study.grid.varied());
  }
  if (study.device == integrate::Device::cpu) return;
  // The devices agree to the tolerance, and not to the bit.
  identity.emplace_back("--device", "gpu");
  if (profiled || study.adaptive) {
    refuse("--device gpu computes only a whole slice; use --device cpu with {}",
           profiled ? "--others fit" : "--adaptive");
  }
  for (const search::Axis& axis : study.grid.axes) {
    if (std::ranges::count(problem::correction_names, axis.name) == 0) continue;
    refuse("--device gpu: the correction '{}' cannot be an axis; use --device cpu", axis.name);
  }
}

}  // namespace

Outcome sweep(const study::Study& study, const Request& request) {
  require_grid(study, store::sweep_members, "alpha1 = { from = 0, to = 0.01, points = 101 }");
  Inputs inputs = read_inputs(study, request.each ? Reading::each : Reading::strict);
  inputs.identity.push_back(identify(study.grid));
  inputs.identity.emplace_back("[output] per_run", fmt::to_string(study.per_run));
  identify_map(study, inputs.identity);
  std::vector<problem::Spec> specs = naming(study, [&] { return split(inputs.spec); });
  const std::filesystem::path folder = request.folder(study);
  const bool finished = is_finished(folder / "sweep.h5", inputs.identity, request);
  if (!finished && !study.adaptive && request.checks()) {
    naming(study, [&] {
      store::check_disk_space(folder, specs, study.grid, study.per_run, study.others);
    });
  }

  const auto device = finished ? study.device : request.prepare_device(study);
  Execution execution("sweep", study, inputs, request, {}, finished);
  return execution.run([&](store::Result& result, tasks::Runner& runner) {
    auto& swept = result.own.emplace<store::SweepResult>();
    swept.grid = study.grid;
    swept.surfaces = naming(study, [&] {
      return search::prepare_surfaces(specs, study.grid, study.method.fit, runner, study.others);
    });
    review_held_fits(result, specs, study, request.each, runner);

    if (!finished && study.adaptive) {
      refine_surfaces(swept, study, execution);
    } else if (!finished) {
      for (search::Surface& surface : swept.surfaces) surface.device = device;
      if (study.others == search::Others::held) {
        keep_saved_tiles(swept.surfaces, specs, study.grid, study.per_run, execution.job());
      }
      swept.summaries = sweep_into_file(swept.surfaces, study.grid, study.per_run, execution);
    } else if (execution.writes()) {
      swept.summaries = store::ResultReader(execution.file()).sweep().summaries;
    }
  });
}

Outcome valleys(const std::filesystem::path& sweep_file, const std::vector<std::string>& axes,
                const std::string& rig, const Request& request) {
  const store::ResultReader reader(sweep_file);
  const store::SweepResult swept = reader.sweep();
  const std::vector<std::string> names =
      transformed(swept.surfaces, [](const auto& surface) { return surface.problem.spec().name; });
  if (!rig.empty() && std::ranges::count(names, rig) == 0) {
    refuse("--rig {}: {} has surfaces of {}", rig, sweep_file.string(), fmt::join(names, ", "));
  }

  store::Provenance provenance = reader.provenance();
  store::ValleysResult found{sweep_file.filename().string(), provenance.identity};
  provenance.command = "valleys";
  provenance.command_line = request.command_line;
  const std::string plane = fmt::to_string(fmt::join(axes, ","));
  provenance.identity = sha256(fmt::format("{} {} {}", found.sweep_identity, plane, rig));
  const Identity identity{{"the sweep", found.sweep_identity}, {"--axes", plane}, {"--rig", rig}};

  support::Destination destination = request.destination(
      (request.out.empty() ? sweep_file.parent_path() : request.out) / "valleys.h5",
      {.file = sweep_file}, found.sweep_identity);
  destination.variant = provenance.identity;
  Execution execution({provenance}, identity, std::move(destination), request);
  return execution.run([&](store::Result& result, tasks::Runner& runner) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!rig.empty() && names[i] != rig) continue;
      const methods::ReadDistances read = reader.distances(i);
      const auto find = [&] {
        return methods::find_valleys(swept.surfaces[i], swept.grid, axes, read, runner);
      };
      found.surfaces.push_back({names[i], naming({.file = sweep_file}, find)});
    }
    result.own = std::move(found);
  });
}

Outcome plan(const study::Study& study, const Request& request) {
  require_grid(study, store::plan_members,
               "phi0 = { from = 10, to = 170, points = 17, unit = \"deg\" }");
  const study::Simulation& swing = study.simulation;
  if (swing.duration > longest_planned_swing) {
    refuse("{}: the duration is {:g} s, and the limit for a plan is {:g} s", study.file.string(),
           swing.duration, longest_planned_swing);
  }
  const std::vector<std::vector<double>> releases = swing.releases();
  const analysis::PlanOptions options{
      study.grid,     releases.empty() ? std::vector{0.0} : releases[0],
      swing.duration, swing.sample_rate,
      swing.noise,    swing.inputs};
  Inputs inputs = read_inputs(study, Reading::none);
  inputs.identity.push_back(identify(study.grid));
  inputs.identity.emplace_back(
      "[simulate]",
      fmt::format("{} {} {} {}{}", fmt::join(options.release, ","), swing.duration,
                  swing.sample_rate, swing.noise, study::write_formulas(swing.inputs)));
  // A rod that is only ever simulated has no length of its own.
  std::optional<model::Uncertain>& length = inputs.spec.rigs.front().build.links.front().length;
  if (!length && !swing.lengths.empty()) {
    length = {swing.lengths.front()};
    inputs.identity.back().second += fmt::format(" {}", length->value);
  }

  Execution execution("plan", study, inputs, request);
  return execution.run([&](store::Result& result, tasks::Runner& runner) {
    const auto compute = [&] { return analysis::plan(inputs.spec, options, runner); };
    result.own = store::PlanResult{study.grid, naming(study, compute)};
  });
}

}  // namespace pendula::driver
