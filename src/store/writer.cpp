#include "store/writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "integrate/options.hpp"
#include "pendula/version.hpp"
#include "store/tables.hpp"

namespace pendula::store {
namespace {

void write_provenance(const h5::Group& root, const Provenance& provenance) {
  root.set_integer("format_version", result_format);
  root.set_text("version", version);
  root.set_text("instruction_set", integrate::simd_target());
  for (const auto& [name, text] : provenance_texts) root.set_text(name, provenance.*text);
  std::string lines;
  for (const Input& input : provenance.inputs) lines += input.checksum + "  " + input.path + "\n";
  root.set_text("checksums", lines);
  write_table(root, {.name = "inputs",
                     .columns = {column_of("path", provenance.inputs, &Input::path),
                                 column_of("checksum", provenance.inputs, &Input::checksum)}});
}

void write_run(const h5::Group& group, const analysis::RunReport& run) {
  group.set_text("rig", run.rig);
  group.set_integer("samples", static_cast<std::int64_t>(run.samples));
  group.set_integer("holdout", run.holdout);
  group.set_number("rms", run.rms);
  group.set_number("avg", run.avg);
  group.set_number("noise", run.noise);
  group.set_text("verdict", std::string(name(run.verdict)));
  write_findings(group, run.findings);
}

void write_fit(const h5::Group& group, const analysis::FitReport& fit) {
  group.set_integer("links", fit.links);
  group.set_text("damping", fmt::format("{}", fmt::join(fit.damping, ",")));
  group.set_number("objective", fit.objective);
  group.set_number("rms", fit.rms);
  group.set_number("avg", fit.avg);
  group.set_number("noise", fit.noise);
  group.set_text("verdict", std::string(name(fit.verdict)));
  group.set_text("reason", fit.reason);
  group.set_integer("refused", fit.refused);
  for (std::size_t link = 0; link < fit.rms_by_link.size(); ++link) {
    group.set_number(fmt::format("rms_{}", link + 1), fit.rms_by_link[link]);
  }
  write_table(group, parameter_table(fit));
  const h5::Group runs = group.create_group("runs");
  for (const analysis::RunReport& run : fit.runs) write_run(create_named(runs, run.name), run);
  write_findings(group, fit.findings);
}

void write_fits(const h5::Group& root, const Result& result, const ProblemWriter& problems) {
  if (result.reports.empty()) return;
  const h5::Group all = root.create_group("fit");
  all.set_integer("each", result.each);
  if (const auto* compared = result.as<CompareResult>()) {
    all.set_text("compared_by", compared->by);
    all.set_text("best", compared->best);
  }
  for (std::size_t i = 0; i < result.reports.size(); ++i) {
    const h5::Group group = create_named(all, result.reports[i].name);
    const search::Fit& fit = result.fits.at(i);
    problems.write(group, fit.problem, fit.point);
    group.set_integer("chosen", is_chosen(result, result.reports[i]));
    if (const model::Family& family = fit.problem.spec().family(); !family.is_pendulum())
      group.set_text("outputs", fmt::to_string(fmt::join(family.outputs, ",")));
    group.set_text("objective_unit", objective_unit(fit.problem.spec()));
    group.set_text("residual_unit", residual_unit(fit.problem.spec()));
    write_fit(group, result.reports[i]);
  }
}

void write_valleys(const h5::Group& root, const ValleysResult& result) {
  const h5::Group all = root.create_group("valleys");
  all.set_text("sweep_file", result.sweep_file);
  all.set_text("sweep_identity", result.sweep_identity);
  for (const auto& [surface, valleys] : result.surfaces) {
    const h5::Group group = create_named(all, surface);
    group.set_text("x", valleys.x);
    group.set_text("y", valleys.y);
    write_findings(group, valleys.findings);
  }
}

}  // namespace

support::Crc ResultWriter::finish(const Result& result) {
  write_provenance(file_, result.provenance);
  write_warnings(file_, all_warnings(result));
  write_table(file_, {.name = "failures",
                      .columns = {column_of("name", result.failures, &Failure::name),
                                  column_of("message", result.failures, &Failure::message)}});
  write_findings(file_, result.findings);
  const ProblemWriter problems(file_, result.recordings);
  write_fits(file_, result, problems);
  if (const auto* sweep = result.as<SweepResult>()) describe_sweep(*sweep, problems);
  if (const auto* valleys = result.as<ValleysResult>()) write_valleys(file_, *valleys);
  if (const auto* plan = result.as<PlanResult>()) write_plan(*plan);
  file_.set_integer("complete", 1);
  return file_.commit_with_checksum(body_, checksums_);
}

}  // namespace pendula::store
