// The commands that read recordings and fit nothing: inspect and init.
#include <fmt/format.h>

#include <numbers>

#include "driver/checksum.hpp"
#include "driver/execution.hpp"
#include "driver/periods.hpp"
#include "parallel/process.hpp"
#include "recording/alignment.hpp"
#include "recording/calibration.hpp"
#include "support/refusal.hpp"

namespace pendula::driver {
namespace {

void add_calibrations(const study::Study& resolved, problem::Findings& findings) {
  problem::Table table{"calibrations",
                       "Calibration: reading = zero + per_turn × turns",
                       problem::Table::Reach::terminal,
                       {{"recording"}, {"per_turn"}, {"zero"}, {"rms", "rad"}}};
  for (const study::Entry& entry : resolved.recordings) {
    if (!entry.source.options.calibration) continue;
    const recording::Calibration line =
        recording::calibrate(entry.source.options.calibration->front());
    add_row(table, {entry.source.name}, {line.per_turn, line.zero, line.rms});
  }
  if (!table.columns[0].texts.empty()) findings.tables.push_back(std::move(table));
}

problem::Table align_with_first(const std::vector<store::Swing>& swings) {
  if (swings.size() < 2) refuse("--align takes two recordings of one swing, or more");
  const recording::Recording& first = swings.front().recording;
  problem::Table table{
      "alignment",
      fmt::format("Alignment: {}(t) = sign × recording(t + lag) + offset", first.name),
      problem::Table::Reach::terminal,
      {{"recording"},
       {"swing_picked_by"},
       {"lag", "s"},
       {"sign"},
       {"offset", "rad"},
       {"rms", "rad"},
       {"rms_deg", "deg"}}};
  for (const store::Swing& swing : std::span(swings).subspan(1)) {
    const recording::Alignment found = recording::align(first, swing.recording);
    add_row(table, {swing.recording.name, found.by_shape ? "shape" : "equal scales and clocks"},
            {found.lag, static_cast<double>(found.sign), found.offset, found.rms,
             found.rms * 180 / std::numbers::pi});
  }
  return table;
}

}  // namespace

Outcome inspect(const study::Study& study, bool align, const Request& request) {
  if (!parallel::is_root()) return std::nullopt;
  Inputs inputs = read_inputs(study, align ? Reading::strict : Reading::tolerant);
  Finished finished{begin_result("inspect", inputs, request)};
  store::Result& result = finished.result;
  if (request.each) result.findings.warnings.clear();
  add_calibrations(inputs.resolved, result.findings);
  if (align) result.findings.tables.push_back(align_with_first(result.recordings));
  if (!result.recordings.empty()) {
    finished.file = request.folder(study) / "inspect.h5";
    std::string checksums;
    for (const store::Input& input : result.provenance.inputs) checksums += input.checksum;
    support::Destination destination = request.destination(finished.file, study, sha256(checksums));
    destination.variant = result.provenance.identity + (align ? " aligned" : "");
    support::Outputs outputs(std::move(destination), {"inspect.h5"});
    store::write_result(outputs.drafts() / "inspect.h5", result);
    outputs.commit();
  }
  return finished;
}

std::string draft_study(const study::Study& study, const std::filesystem::path& folder,
                        const std::function<void(const std::string&)>& notify) {
  if (study.recordings.empty()) return to_commented_toml(study, folder);
  Inputs inputs = read_inputs(study, Reading::strict);
  const std::vector<double> lengths = split_by_period(inputs.resolved, inputs.spec.runs);
  if (!lengths.empty()) {
    notify(fmt::format("The recordings make {} rigs. Measure the length of each, and fill it in.",
                       lengths.size()));
  }
  return to_commented_toml(inputs.resolved, folder, lengths);
}

}  // namespace pendula::driver
