#include "recording/recording.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "recording/apply/samples.hpp"
#include "recording/infer/meaning.hpp"
#include "recording/pendulum.hpp"
#include "recording/text.hpp"
#include "signal/faults.hpp"
#include "support/refusal.hpp"

namespace pendula::recording {
namespace {

/// One run of a source, in the file's own numbers.
struct RawRun {
  std::string label;
  Samples samples;
  Choices choices;
};

std::vector<RawRun> load_runs(const Source& source) {
  Choices choices(source.files[0].string(), source.options);
  Table table = load_table(source, choices);
  std::vector<RawRun> runs;
  for (Selection& selection : select_columns(table, source.links, choices)) {
    Samples samples = gather(selection);
    runs.push_back({selection.run, std::move(samples), std::move(selection.choices)});
  }
  return runs;
}

constexpr std::array names_in_a_file{&Options::sheet, &Options::time_column, &Options::angle_column,
                                     &Options::sigma_column};

/// With a file for each link, an option may have an item for each file.
RawRun load_link(const Source& source, std::size_t link) {
  Options own = source.options;
  for (const auto field : names_in_a_file) {
    if (const auto items = split((own.*field).value_or(""), ','); own.*field)
      own.*field = {link == 0 ? items.front() : items.back()};
  }
  for (const auto field : {&Options::time_file, &Options::sigma_file}) {
    if (own.*field) own.*field = {Paths{(own.*field).of_link(link)}};
  }
  std::vector<RawRun> runs = load_runs({.files{source.files[link]}, .options = own});
  if (runs.size() > 1 || runs[0].samples.quantity == Quantity::rate ||
      runs[0].samples.from_positions) {
    runs[0].choices.refuse("a link's own file must hold one angle: give --angle-column");
  }
  return std::move(runs[0]);
}

RawRun load_pair(const Source& source) {
  RawRun upper = load_link(source, 0), lower = load_link(source, 1);
  Choices both(upper.choices.file + " and " + lower.choices.file, source.options);
  for (const Choices* own : {&upper.choices, &lower.choices}) {
    for (const Note& note : own->notes) both.note(note.code, "{}: {}", own->file, note.message);
  }
  for (const auto field : {&Options::separator, &Options::decimal}) {
    const std::optional<char>& first = upper.choices.*field;
    if (first && *first == (lower.choices.*field).value_or(0)) both.*field = upper.choices.*field;
  }
  both.scale_sigma = std::max(upper.choices.scale_sigma, lower.choices.scale_sigma,
                              std::less<std::optional<double>>());
  for (const auto field : names_in_a_file) {
    const Setting<std::string>&first = upper.choices.*field, &second = lower.choices.*field;
    if (both.*field || !first || !second) continue;
    (both.*field).decide(*first == *second ? *first : *first + "," + *second, first.reason);
  }
  Samples samples = join_links(std::move(upper.samples), std::move(lower.samples), both);
  return {"", std::move(samples), std::move(both)};
}

Recording cut(const Samples& samples, const Window& window, signal::IndexRange around,
              const std::vector<double>& gravity, Choices choices) {
  const auto [begin, end] = window.samples;
  const double ticks = window_ticks(samples);
  const auto rounded = [&](double time) { return std::round(time * ticks) / ticks; };
  if (!choices.from) choices.from.decide(rounded(samples.time[begin]), window.why_begin);
  if (!choices.to || (end < samples.time.size() && samples.time[end] < *choices.to))
    choices.to.decide(rounded(samples.time[end - 1]), window.why_end);
  const std::vector<double> zero = find_zero(samples, window.samples, gravity, choices);
  Recording recording{
      .used = excerpt(samples, {window.samples}, zero),
      .left_out = excerpt(samples, {{around.begin, begin}, {end, around.end}}, zero)};
  recording.used.weight = weights(samples, window.samples, choices);
  recording.used.scale_sigma = choices.scale_sigma.value_or(0);
  recording.notes = choices.notes;
  recording.plan = choices;
  recording.plan.swing.reset();
  return recording;
}

/// Leaves the samples in seconds and radians.
void settle_units(Samples& samples, const Model& model, Choices& choices) {
  try {
    convert_time(samples, choices);
    remove_error_codes(samples, choices);
    const auto find_scale = samples.from_positions ? find_pivot : find_units;
    apply_scale(find_scale(samples, model, choices), samples, choices);
  } catch (const InputError&) {
    // No flag that the error advises would help with values that are no swing.
    if (!samples.from_positions) require_a_swing(samples, choices);
    throw;
  }
}

void append_swings(RawRun& run, const Source& source, const Model& model, const std::string& name,
                   std::vector<Recording>& recordings) {
  Samples& samples = run.samples;
  settle_units(samples, model, run.choices);
  repair(samples, run.choices);
  require_a_swing(samples, run.choices);
  check_frame_rate(samples, run.choices);
  std::vector<Window> windows = choose_windows(samples, source.from_rest, run.choices);
  std::vector<double> gravity;
  if (samples.family->has_ratios) gravity = settle_linkage(samples, windows, model, run.choices);
  for (std::size_t k = 0; k < windows.size(); ++k) {
    const signal::IndexRange around{
        k > 0 ? windows[k - 1].samples.end : 0,
        k + 1 < windows.size() ? windows[k + 1].samples.begin : samples.time.size()};
    recordings.push_back(cut(samples, windows[k], around, gravity, run.choices));
    recordings.back().name = windows.size() > 1 ? fmt::format("{}_{}", name, k + 1) : name;
  }
}

/// Converts the values, and returns their unit. One that is not known stays as it was written.
std::string convert_to_si(const Column& column, std::vector<double>& values) {
  const Unit& unit = column.heading.unit;
  const bool turns = unit.size > 0 && unit.dimension != Dimension::time;
  const double factor = unit.size == 0 ? unit.in_si : (turns ? whole_turn : 1) / unit.size;
  for (double& value : values) value *= factor;
  if (unit.size > 0) return !turns ? "s" : unit.dimension == Dimension::rate ? "rad/s" : "rad";
  const std::size_t open = column.name.find_last_of("([");
  const std::size_t close = column.name.find_last_of(")]");
  if (!unit.si.empty() || close == std::string::npos || open > close) return std::string(unit.si);
  return column.name.substr(open + 1, close - open - 1);
}

/// The columns that a study names for a model's outputs and inputs, over the whole file unless
/// `from` or `to` is given. Only the time is inferred, and only a header's unit is converted.
/// Wrapped angles are unwrapped only on request.
Recording read_channels(const Source& source, const std::string& name) {
  Choices given(source.files[0].string(), source.options);
  if (source.files.size() > 1) given.refuse("the columns of a model must all be in one file");
  Table table = load_table(source, given);
  Selection selection = select_channels(table, source.channels, given);
  Choices& choices = selection.choices;
  const Columns all = selection.value;
  selection.value.resize(source.links);
  Samples samples = gather(selection);
  convert_time(samples, choices);
  // A logger may write the inputs at another rate, or in rows of their own.
  Selection of_inputs = selection;
  of_inputs.value.assign(all.begin() + source.links, all.end());
  Samples inputs;
  if (!of_inputs.value.empty()) {
    inputs = gather(of_inputs);
    convert_time(inputs, of_inputs.choices);
    if (inputs.time != samples.time) {
      choices.note(Code::missing, "The inputs have {} of their own, from {:.4g} to {:.4g} s.",
                   counted(inputs.time.size(), "time"), inputs.time.front(), inputs.time.back());
    }
  }
  std::vector<std::string> outputs, units, columns;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const bool is_output = i < samples.value.size();
    std::vector<double>& values = is_output ? samples.value[i] : inputs.value[i - source.links];
    const std::string unit = convert_to_si(*all[i], values);
    const std::vector<double>& time = is_output ? samples.time : inputs.time;
    if (choices.unwrap.value_or(false) && is_wrapped_angle(unit, time, values))
      signal::unwrap(time, values, whole_turn);
    columns.push_back(fmt::format("{} from '{}'{}", source.channels[i].name, all[i]->name,
                                  varies(*all[i]) ? "" : " (a constant)"));
    if (!is_output) continue;
    outputs.push_back(source.channels[i].name);
    units.push_back(unit);
  }

  const auto [begin, end] = given_range(samples, choices);
  const std::vector<double> zero(source.links);
  Series used = excerpt(samples, {{begin, end}}, zero);
  Series left_out = excerpt(samples, {{0, begin}, {end, samples.time.size()}}, zero);
  used.units = left_out.units = units;
  used.input = std::move(inputs.value);
  used.input_time = std::move(inputs.time);
  const Decision found{"columns", fmt::to_string(fmt::join(columns, ", "))};
  return {name, std::move(used), std::move(left_out), {found}, choices.notes, choices, outputs};
}

}  // namespace

std::vector<Recording> read(const Source& source, const Model& model) {
  const auto links = static_cast<std::size_t>(source.links);
  if (source.files.empty() || (source.files.size() > links && source.channels.empty())) {
    refuse("a recording of {} needs one file, or one for each link, and has {}",
           counted(links, "link"), source.files.size());
  }
  const std::string name = source.name.empty() ? source.files[0].stem().string() : source.name;
  if (!source.channels.empty()) return {read_channels(source, name)};
  std::vector<RawRun> runs;
  if (source.files.size() == 2) {
    runs.push_back(load_pair(source));
  } else {
    runs = load_runs(source);
  }
  std::vector<Recording> recordings;
  for (RawRun& run : runs)
    append_swings(run, source, model, run.label.empty() ? name : name + "_" + run.label,
                  recordings);

  if (const auto& swing = source.options.swing) {
    if (*swing > recordings.size()) {
      refuse("{}: --swing is {}, but the file has {}", source.files[0].string(), *swing,
             counted(recordings.size(), "swing"));
    }
    Recording picked = std::move(recordings[*swing - 1]);
    if (!source.name.empty()) picked.name = source.name;
    return {std::move(picked)};
  }
  return recordings;
}

std::string describe(const Recording& recording) {
  const auto value = [&](std::string_view key) {
    const auto found = std::ranges::find(recording.decisions, key, &Decision::key);
    return found == recording.decisions.end() ? "" : found->value;
  };
  const std::vector<double>& time = recording.used.time;
  std::string text = fmt::format("{}: {} from {:.6g} to {:.6g} s; ", recording.name,
                                 counted(time.size(), "sample"), time.front(), time.back());
  text += value("sample_rate").empty()
              ? fmt::format("time {} in {}",
                            quote(value(value("time_file").empty() ? "time_column" : "time_file")),
                            value("time_unit"))
              : fmt::format("{} Hz", value("sample_rate"));
  if (!value("columns").empty()) {
    text += "; " + value("columns");
  } else if (!value("x_column").empty()) {
    text +=
        fmt::format("; angle from {} and {}", quote(value("x_column")), quote(value("y_column")));
  } else if (!value("rate_column").empty()) {
    text += fmt::format("; rate {} in {}/s", quote(value("rate_column")), value("angle_unit"));
  } else {
    text += fmt::format("; angle {} {}", quote(value("angle_column")),
                        value("calibration").empty() ? "in " + value("angle_unit") : "calibrated");
  }
  if (value("first_link") == "lower") text += ", the lower link first";
  if (!value("angles").empty()) text += ", " + value("angles");
  if (!value("zero").empty()) {
    text += (among(value("zero"), "bottom top") ? ", zero at the " : ", zero at ") + value("zero");
  }
  if (value("unwrap") == "on") text += ", unwrapped";
  if (!value("turns").empty()) text += fmt::format(", whole turns taken off: {}", value("turns"));
  if (!recording.used.weight.empty()) text += "; weighted";
  if (!recording.left_out.time.empty()) {
    text +=
        fmt::format("; {} outside the window", counted(recording.left_out.time.size(), "sample"));
  }
  return text;
}

bool is_wrapped_angle(const std::string& unit, const std::vector<double>& time,
                      const std::vector<double>& value) {
  return (unit.empty() || unit == "rad") && signal::wraps(time, value, whole_turn);
}

}  // namespace pendula::recording
