// The commands that end in fits: fit, with or without --parameters, and compare.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/laws/gravity.hpp"
#include "analysis/review.hpp"
#include "analysis/score.hpp"
#include "driver/checksum.hpp"
#include "driver/execution.hpp"
#include "methods/estimate.hpp"
#include "output/output.hpp"
#include "signal/oscillation.hpp"
#include "store/reader.hpp"
#include "study/tables.hpp"
#include "support/refusal.hpp"

namespace pendula::driver {
namespace {

methods::Options method_with_grid(const study::Study& study) {
  methods::Options options = study.method;
  options.grid = study.grid;
  return options;
}

void keep(store::Result& result, analysis::Reviewed reviewed) {
  result.fits = std::move(reviewed.fits);
  result.reports = std::move(reviewed.reports);
}

/// An inertia stays this far above that of a point mass, lest rounding put it below.
constexpr double inertia_margin = 1 + 1e-9;

/// `simulate` takes ten samples or more, and the half keeps rounding from making them nine.
constexpr double fewest_replayed_samples = 10.5;

/// The rig of two links with the inertias that were fitted. Its other numbers set the scale and the
/// joints' loads, and so stay as they were.
model::Rig with_fitted_inertias(const model::Rig& rig,
                                const std::vector<problem::Derived>& derived) {
  const auto known = model::two_link_constants(rig);
  if (!known) return rig;
  const auto fitted = [&](const char* name) { return find_named(derived, name)->value; };
  const model::TwoLinkConstants& k = *known;
  const std::array masses{k.m1, k.m2};
  const std::array centres{(k.g1 / k.gravity - k.m2 * k.l1) / k.m1, k.d2};
  const std::array inertias{fitted("A") - k.m2 * k.l1 * k.l1, fitted("B")};
  model::Rig totals{.name = rig.name, .links = rig.links, .gravity = rig.gravity};
  for (std::size_t i = 0; i < masses.size(); ++i) {
    // No link has less than a point mass, whatever a poorly known rig makes of the ratios.
    const double least = inertia_margin * masses[i] * centres[i] * centres[i];
    totals.links[i] = {
        rig.links[i].length, {{masses[i]}}, {{centres[i]}}, {{std::max(inertias[i], least)}}};
  }
  return totals;
}

/// Adds the fit's rigs, each of which starts as its first run did.
void add_rigs(const search::Fit& fit, study::Study& study) {
  const problem::Spec& spec = fit.problem.spec();
  const model::Family& family = spec.family();
  const std::size_t first = study.spec.rigs.size();
  for (const problem::Rig& rig : spec.rigs) {
    study.spec.rigs.push_back({family.has_ratios
                                   ? with_fitted_inertias(rig.build, fit.problem.derived(fit.point))
                                   : rig.build});
  }
  if (!spec.is_overall()) study.spec.rigs.back().build.name = spec.name;
  for (std::size_t i = 0; i < fit.point.size(); ++i) {
    const problem::Parameter& parameter = fit.problem.parameters()[i];
    if (parameter.run && family.has_ratios) break;  // no chaotic swing can be replayed
    const std::optional<std::size_t> rig =
        parameter.run ? spec.runs[*parameter.run].rig : parameter.rig;
    problem::Settings& settings = spec.is_overall() && !rig
                                      ? study.spec.settings
                                      : study.spec.rigs[first + rig.value_or(0)].settings;
    problem::Setting setting{.value = fit.point[i], .fixed = parameter.fixed && !parameter.run};
    if (parameter.written && std::isfinite(parameter.lower)) setting.min = parameter.lower;
    if (parameter.written && std::isfinite(parameter.upper)) setting.max = parameter.upper;
    settings.emplace(parameter.name, setting);
    if (fit.point[i] < 0 && parameter.term != nullptr) study.spec.allow_negative = true;
  }
}

/// A study in `folder` with the fits' rigs at their fitted values, which `simulate` replays. It is
/// empty if no fit stands. `resolved` has an entry for each run.
std::string fitted_toml(const store::Result& result, const study::Study& resolved,
                        const std::filesystem::path& folder) {
  std::vector<search::Fit> fits;
  for (std::size_t i = 0; i < result.fits.size(); ++i) {
    if (!result.reports[i].refused && std::isfinite(result.fits[i].objective))
      fits.push_back(result.fits[i]);
  }
  if (fits.empty()) return "";
  const problem::Spec& first = fits.front().problem.spec();
  const model::Family& family = first.family();
  study::Study study{.spec{.links = first.links,
                           .damping = first.damping,
                           .segment = resolved.spec.segment,
                           .allow_negative = first.allow_negative,
                           .laws = first.laws,
                           .written = first.written}};
  if (first.is_overall()) study.spec.sharing = first.sharing;
  for (const search::Fit& fit : fits) {
    // A driven model needs the inputs of the runs that it replays.
    const std::vector<problem::Run>& runs = fit.problem.spec().runs;
    for (std::size_t rig = 0; family.is_driven() && rig < fit.problem.spec().rigs.size(); ++rig) {
      const auto run = std::ranges::find(runs, rig, &problem::Run::rig);
      for (study::Entry entry : resolved.recordings) {
        entry.rig = study.spec.rigs.size() + rig;
        if (run != runs.end() && entry.source.name == run->name && !entry.source.arrays)
          study.recordings.push_back(entry);
      }
    }
    add_rigs(fit, study);
  }
  const std::vector<double>& time = first.runs.front().data.time;
  const double rate = std::stod(fmt::format("{:.6g}", 1 / signal::sample_interval(time)));
  study.simulation = {.duration = std::max(std::round((time.back() - time.front()) * rate) + 1,
                                           fewest_replayed_samples) /
                                  rate,
                      .sample_rate = rate};
  if (family.has_ratios) {
    study.simulation = {.release_angles = {{120, 150}},
                        .angle_unit = study::AngleUnit::deg,
                        .duration = 20,
                        .sample_rate = 500};
  }
  const char* const conventions =
      "# Angles are absolute, from hanging straight down. docs/models.md has the equations.\n";
  return fmt::format("# The fitted model, in SI units: `pendula simulate` takes this file.\n{}\n{}",
                     family.is_pendulum() ? conventions : "",
                     to_toml(study, folder, study::Defaults::omit));
}

Outcome score(study::Study study, const std::filesystem::path& earlier, const study::Flags& flags,
              const Request& request) {
  if (flags.contains("model.damping") || flags.contains("fit.method"))
    refuse("--parameters holds the earlier fit's damping: leave out --damping and --method");
  if (flags.contains("fit.find_gravity"))
    refuse("--parameters holds the earlier fit's periods: give --find-gravity to that fit");
  if (study.device == integrate::Device::gpu)
    refuse("--parameters leaves no starts for a GPU; use --device cpu");
  const store::ResultReader reader(earlier);
  const std::vector<analysis::EarlierFit> fits = reader.fits();

  // Bare recordings say nothing of their pendulum, so they are read as those of the earlier one.
  const problem::Spec& model = fits.front().problem.spec();
  study.spec.damping = model.damping;
  if (study.file.empty()) {
    study.spec.links = model.links;
    study.spec.written = model.written;
    study.spec.rigs.front().build.links.resize(model.rigs.front().build.links.size());
    for (study::Entry& entry : study.recordings) study::name_channels(entry, model.family());
  }
  Inputs inputs = read_inputs(study, request.each ? Reading::tolerant : Reading::strict);
  require_a_recording(inputs.result);
  inputs.identity.emplace_back("--parameters", reader.provenance().identity);
  inputs.result.provenance.inputs.push_back({earlier.string(), sha256_of_path(earlier)});

  Execution execution("fit", study, inputs, request, {{"fit.csv", output::csv}});
  return execution.run([&](store::Result& result, tasks::Runner& runner) {
    // A poor score is the finding that was asked for.
    keep(result, naming(study, [&] {
           return analysis::review(analysis::score(fits, inputs.spec, runner),
                                   {.accept_poor = true, .amend = false}, runner);
         }));
  });
}

}  // namespace

Outcome fit(study::Study study, const study::Flags& flags, const std::filesystem::path& earlier,
            const Request& request) {
  // The study's own key is for its sweep.
  if (!flags.contains("map.device")) study.device = integrate::Device::cpu;
  if (!earlier.empty()) return score(std::move(study), earlier, flags, request);
  Inputs inputs = read_inputs(study, request.each ? Reading::each : Reading::strict);
  inputs.result.each = request.each;
  if (study.method.method == methods::Method::intersection) {
    inputs.identity.push_back(identify(study.grid));
  }
  if (study.find_gravity) analysis::require_lengths(inputs.spec);
  methods::Options method = method_with_grid(study);
  if (study.device == integrate::Device::gpu) {
    if (method.method != methods::Method::lm)
      refuse("--device gpu serves only --method lm; use --device cpu");
    inputs.identity.emplace_back("--device", "gpu");
    method.fit.device = request.prepare_device(study);
  }
  const auto fitted = [&](const store::Result& result) {
    return fitted_toml(result, inputs.resolved, request.folder(study));
  };
  Execution execution("fit", study, inputs, request,
                      {{"fit.csv", output::csv}, {"fitted.toml", fitted}});
  return execution.run([&](store::Result& result, tasks::Runner& runner) {
    keep(result, naming(study, [&] {
           return analysis::review(methods::estimate(problem::split(inputs.spec), method, runner),
                                   {study.method, study.profile, study.accept_poor}, runner);
         }));
    if (study.find_gravity) analysis::add_gravity(result.fits, result.reports, result.findings);
  });
}

Outcome compare(const study::Study& study, analysis::By by, const Request& request) {
  Inputs inputs = read_inputs(study, request.each ? Reading::each : Reading::strict);
  if (by == analysis::By::method || study.method.method == methods::Method::intersection) {
    inputs.identity.push_back(identify(study.grid));
  }
  const std::string stem = fmt::format("compare-{}", name(by));
  Execution execution(stem, study, inputs, request, {{stem + ".csv", output::csv}});
  return execution.run([&](store::Result& result, tasks::Runner& runner) {
    analysis::Comparison comparison = naming(study, [&] {
      return analysis::compare(
          inputs.spec, {by, method_with_grid(study), study.profile, study.accept_poor}, runner);
    });

    result.own = store::CompareResult{std::string(name(by)), comparison.best};
    result.fits = std::move(comparison.fits);
    result.reports = std::move(comparison.reports);
    std::ranges::move(result.findings.warnings, std::back_inserter(comparison.findings.warnings));
    result.findings = std::move(comparison.findings);
  });
}

}  // namespace pendula::driver
