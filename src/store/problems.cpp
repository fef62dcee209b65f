#include "store/problems.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "store/shards/format_one.hpp"
#include "store/spec_fields.hpp"
#include "store/tables.hpp"
#include "support/refusal.hpp"

namespace pendula::store {
namespace {

using Channels = std::vector<std::vector<double>>;

/// The inputs have their own times, and so a table beside that of the samples.
void write_series(const h5::Group& group, const std::string& name,
                  const recording::Series& series) {
  // A lone unit is that of every channel.
  const auto add = [](problem::Table& table, const char* stem, const Channels& channels,
                      const std::vector<std::string>& units) {
    for (std::size_t k = 0; k < channels.size(); ++k) {
      table.columns.push_back({model::state_name(stem, channels.size(), k),
                               units.size() == 1 ? units[0] : units[k], channels[k]});
    }
  };
  problem::Table samples{.name = name, .columns = {{"time", "s", series.time}}};
  add(samples, quantity_names.at(static_cast<std::size_t>(series.quantity)), series.value,
      series.units.empty() ? std::vector<std::string>{series.unit()} : series.units);
  add(samples, "weight", series.weight, {"1"});
  write_table(group, samples);
  problem::Table inputs{.name = name + "_inputs", .columns = {{"time", "s", series.input_time}}};
  add(inputs, "input", series.input, {""});
  if (!series.input.empty()) write_table(group, inputs);
}

Channels read_channels(const h5::Group& table, const std::string& stem, std::size_t count) {
  Channels channels;
  while (channels.size() < count && table.has(model::state_name(stem, count, 0))) {
    channels.push_back(table.dataset(model::state_name(stem, count, channels.size())).read());
    if (channels.back().size() != table.dataset("time").shape().at(0)) {
      refuse("a stored recording's columns differ in length");
    }
  }
  return channels;
}

recording::Series read_series(const h5::Group& parent, const std::string& path,
                              const problem::Spec& spec) {
  const h5::Group table = parent.group(path);
  recording::Series series{.time = table.dataset("time").read(),
                           .weight = read_channels(table, "weight", spec.links)};
  for (std::size_t i = 0; series.value.empty(); ++i) {
    if (i == quantity_names.size()) refuse("a stored recording has neither angles nor rates");
    series.quantity = static_cast<recording::Quantity>(i);
    series.value = read_channels(table, quantity_names[i], spec.links);
  }
  for (int k = 0; series.quantity == recording::Quantity::other && k < spec.links; ++k) {
    const h5::Dataset output = table.dataset(model::state_name("output", spec.links, k));
    series.units.push_back(output.has_attribute("units") ? output.text("units") : "");
  }
  if (spec.family().inputs.empty()) return series;
  const h5::Group inputs = parent.group(path + "_inputs");
  series.input_time = inputs.dataset("time").read();
  series.input = read_channels(inputs, "input", spec.family().inputs.size());
  return series;
}

void write_swing(const h5::Group& group, const Swing& swing) {
  using recording::Decision;
  const recording::Recording& source = swing.recording;
  group.set_text("rig", swing.rig);
  group.set_integer("holdout", swing.holdout);
  group.set_text("description", recording::describe(source));
  if (!source.outputs.empty())
    group.set_text("outputs", fmt::to_string(fmt::join(source.outputs, ",")));
  write_series(group, "used", source.used);
  write_series(group, "left_out", source.left_out);
  write_table(group, {.name = "decisions",
                      .columns = {column_of("key", source.decisions, &Decision::key),
                                  column_of("value", source.decisions, &Decision::value),
                                  column_of("reason", source.decisions, &Decision::reason)}});
}

std::vector<problem::Segment> read_segments(const h5::Group& table) {
  const std::vector<double> runs = table.dataset("run").read();
  const std::vector<double> firsts = table.dataset("first").read();
  const std::vector<double> ends = table.dataset("end").read();
  std::vector<problem::Segment> segments(runs.size());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    segments[i] = {static_cast<std::size_t>(runs[i]), static_cast<std::size_t>(firsts.at(i)),
                   static_cast<std::size_t>(ends.at(i))};
  }
  return segments;
}

}  // namespace

analysis::EarlierFit restore_problem(problem::Spec spec, std::vector<problem::Segment> segments,
                                     const std::vector<std::string>& names,
                                     const std::vector<double>& values) {
  for (const auto& [run, first, last] : segments) {
    if (run >= spec.runs.size() || first >= last || last > spec.runs[run].data.time.size())
      refuse("a stored segment lies outside its recording");
  }
  const problem::Problem problem(std::move(spec), std::move(segments));
  std::map<std::string, std::vector<double>> by_name;
  for (std::size_t i = 0; i < names.size(); ++i) by_name[names[i]].push_back(values.at(i));

  problem::Point point = problem.values();
  for (const auto& [name, stored] : by_name) {
    const std::vector<std::size_t> indices = problem.find(name);
    if (indices.size() != stored.size()) {
      refuse("it holds {} values of {}, and its problem has {}", stored.size(), name,
             indices.size());
    }
    for (std::size_t i = 0; i < indices.size(); ++i) point[indices[i]] = stored[i];
  }
  return {problem, point};
}

ProblemWriter::ProblemWriter(const h5::Group& root, const std::vector<Swing>& swings) {
  if (swings.empty()) return;
  const h5::Group all = root.create_group("recordings");
  for (const Swing& swing : swings) write_swing(create_named(all, swing.recording.name), swing);
  const std::vector<std::string> members = all.names();
  for (std::size_t i = 0; i < swings.size(); ++i) {
    const recording::Recording& source = swings[i].recording;
    stored_[source.name] = {&source.used, "/recordings/" + members[i] + "/used"};
  }
}

/// Empty if no recording has just these samples: a robust loss, for one, changes the weights.
std::string ProblemWriter::path_of(const problem::Run& run) const {
  if (!stored_.contains(run.name)) return "";
  const auto& [samples, path] = stored_.at(run.name);
  const bool same = samples->time == run.data.time && samples->value == run.data.value &&
                    samples->weight == run.data.weight;
  return same ? path : "";
}

void ProblemWriter::write(const h5::Group& parent, const problem::Problem& problem,
                          const problem::Point& point) const {
  const h5::Group group = parent.create_group("problem");
  const problem::Spec& spec = problem.spec();
  problem::Table fields{.name = "spec", .columns = {{"key"}, {"value"}}};
  for (const auto& [key, value] : to_fields(spec)) add_row(fields, {key, value}, {});
  write_table(group, fields);

  std::vector<std::string> paths;
  for (const problem::Run& run : spec.runs) {
    paths.push_back(path_of(run));
    if (!paths.back().empty()) continue;
    paths.back() = fmt::format("samples_{}", paths.size());
    write_series(group, paths.back(), run.data);
  }
  // The first column names the dimension, and xarray wants any `run` here to equal the sweep's.
  write_table(group, {.name = "runs",
                      .columns = {{.name = "samples", .texts = paths},
                                  column_of("run", spec.runs, &problem::Run::name)}});

  if (!spec.family().has_omega0) {
    using problem::Segment;
    write_table(group, {.name = "segments",
                        .columns = {column_of("first", problem.segments(), &Segment::first),
                                    column_of("end", problem.segments(), &Segment::last),
                                    column_of("run", problem.segments(), &Segment::run)}});
  }

  const auto run = [&](const problem::Parameter& parameter) {
    return parameter.run ? spec.runs[*parameter.run].name : "";
  };
  const std::vector<problem::Parameter>& parameters = problem.parameters();
  write_table(group, {.name = "point",
                      .columns = {column_of("parameter", parameters, &problem::Parameter::name),
                                  {.name = "value", .numbers = point},
                                  column_of("run", parameters, run)}});
}

analysis::EarlierFit read_problem(const h5::Group& parent) {
  const h5::Group group = parent.group("problem");
  const std::vector<std::string> keys = group.dataset("spec/key").read_texts();
  const std::vector<std::string> values = group.dataset("spec/value").read_texts();
  Fields fields;
  for (std::size_t i = 0; i < keys.size(); ++i) fields[keys[i]] = values.at(i);

  problem::Spec spec = from_fields(std::move(fields));
  const std::vector<std::string> paths = group.dataset("runs/samples").read_texts();
  for (std::size_t i = 0; i < spec.runs.size(); ++i) {
    spec.runs[i].data = read_series(group, paths.at(i), spec);
  }
  std::vector<problem::Segment> segments =
      group.has("segments") ? read_segments(group.group("segments")) : format_one_segments(spec);
  return restore_problem(std::move(spec), std::move(segments),
                         group.dataset("point/parameter").read_texts(),
                         group.dataset("point/value").read());
}

}  // namespace pendula::store
