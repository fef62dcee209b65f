// fit and sweep, and their results.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "api/call.hpp"
#include "h5/file.hpp"
#include "output/output.hpp"
#include "store/writer.hpp"
#include "study/keys.hpp"
#include "support/refusal.hpp"

namespace pendula {

struct Result::Contents : store::Result {};

namespace {

Fit public_fit(const analysis::FitReport& report) {
  constexpr std::array states{"free", "fixed", "at_bound", "derived"};
  Fit fit{report.name, report.objective, report.rms, report.avg};
  fit.verdict = name(report.verdict);
  fit.noise = report.noise;
  for (const analysis::Estimate& estimate : report.parameters) {
    fit.parameters.push_back({estimate.name, estimate.value, estimate.sigma, estimate.unit,
                              states.at(static_cast<std::size_t>(estimate.state))});
  }
  for (const analysis::RunReport& run : report.runs) {
    fit.runs.push_back({run.name, run.samples, run.rms, run.avg, run.holdout});
  }
  return fit;
}

Result to_public(store::Result found, bool each) {
  if (const std::string refusal = output::refusal(found, each); !refusal.empty()) {
    throw InputError(refusal);
  }
  Result result{.fits = transformed(found.reports, public_fit), .json = output::json(found)};
  for (const problem::Warning& warning : store::all_warnings(found)) {
    result.warnings.push_back({warning.name(), warning.message});
  }
  result.contents = std::make_shared<Result::Contents>(Result::Contents{std::move(found)});
  return result;
}

/// A sweep streams into a file, so one without `out` needs a folder for as long as it runs.
struct TemporaryFolder {
  TemporaryFolder() {
    if (mkdtemp(path.data()) == nullptr)
      throw std::system_error(errno, std::generic_category(), path);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string path = std::filesystem::temp_directory_path() / "pendula-XXXXXX";
};

}  // namespace

const Parameter& Fit::parameter(std::string_view parameter_name) const {
  const auto found = std::ranges::find(parameters, parameter_name, &Parameter::name);
  if (found == parameters.end()) {
    throw std::out_of_range(fmt::format("the fit '{}' has no '{}'", name, parameter_name));
  }
  return *found;
}

void Result::save(const std::filesystem::path& file) const {
  if (!contents || contents->as<store::SweepResult>() != nullptr) {
    refuse("only a fit can be saved afterwards; give a sweep its folder in `out`");
  }
  if (exists(file)) refuse("{}: the file exists already", file.string());
  store::write_result(file, *contents);
}

Result fit(const Study& study, const Settings& settings) {
  const api::Call call(study, settings);
  for (const study::Key& key : study::key_catalog()) {
    const bool given = key.name != "device" && settings.more.contains(std::string(key.name));
    if (key.table != "map" || !given || key.is_default(call.study)) continue;
    refuse("{} = {} is for a sweep, not a fit", key.name, key.codec.write(call.study));
  }
  driver::Outcome outcome = api::stoppable(
      [&] { return driver::fit(call.study, call.flags, settings.parameters, call.request); });
  return to_public(std::move(outcome->result), settings.each);
}

Result fit(const std::vector<std::filesystem::path>& inputs, const Options& options) {
  Study study;
  study.files = inputs;
  return fit(study, {.more = options});
}

Sweep sweep(const Study& study, const Settings& settings) {
  api::Call call(study, settings);
  std::optional<TemporaryFolder> temporary;
  if (!call.request.save) call.request.out = temporary.emplace().path;
  call.request.save = true;
  driver::Outcome outcome = api::stoppable([&] { return driver::sweep(call.study, call.request); });
  const h5::Group group = h5::open(outcome->file).group("sweep");
  Sweep found{.objective = group.dataset("objective").read(),
              .result = to_public(std::move(outcome->result), settings.each)};
  if (group.has("node"))
    std::ranges::copy(group.dataset("node").read(), std::back_inserter(found.nodes));
  for (const auto& [name, values] : call.study.grid.axes) found.axes.push_back({name, values});
  return found;
}

}  // namespace pendula
