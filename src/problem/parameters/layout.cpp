#include "problem/parameters/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "problem/lists.hpp"
#include "problem/parameters/laws.hpp"
#include "problem/parameters/seeds.hpp"
#include "support/refusal.hpp"

namespace pendula::problem {
namespace {

/// Bounds a free power of the length, which would run away beside a coefficient of zero.
constexpr double largest_power = 8;

/// Applies what the study says to a parameter that holds its defaults.
void apply_setting(const Setting& setting, bool has_default, Parameter& parameter) {
  const std::string& name = parameter.name;
  if (setting.min && setting.max && *setting.min > *setting.max) {
    refuse("the bounds of {} are reversed: min = {} is above max = {}", name, *setting.min,
           *setting.max);
  }
  if (setting.fixed && !setting.value && !has_default) {
    refuse("{} is fixed but has no value; give it one", name);
  }
  parameter.fixed = parameter.fixed || setting.fixed;
  parameter.given = setting.value.has_value();
  parameter.value = setting.value.value_or(parameter.value);
  if (parameter.fixed) parameter.lower = std::min(parameter.lower, parameter.value);
  parameter.lower = setting.min.value_or(parameter.lower);
  parameter.upper = setting.max.value_or(parameter.upper);
  if (parameter.lower > parameter.upper) {
    refuse(
        "the bounds of {} are reversed: max = {} is below the default min "
        "of {}; give a min too",
        name, parameter.upper, parameter.lower);
  }
  const double within = std::clamp(parameter.value, parameter.lower, parameter.upper);
  if (within != parameter.value && (parameter.given || parameter.fixed)) {
    refuse("{} = {} lies outside its bounds [{}, {}]", name, parameter.value, parameter.lower,
           parameter.upper);
  }
  parameter.value = within;
  parameter.fixed = parameter.fixed || parameter.lower == parameter.upper;
}

/// The unit of a two-link coefficient that is divided by B, for want of the rig's numbers.
std::string unit_over_inertia(const model::TermInfo& term) {
  if (term.needs_load) {
    refuse("the term {} follows the joints' loads, and so needs the rig's length, mass and inertia",
           term.name);
  }
  return term.si_unit == "N m" ? "1/s^2" : term.si_unit == "N m s" ? "1/s" : "1";
}

class LayoutBuilder {
 public:
  LayoutBuilder(const Spec& spec, Layout& layout)
      : spec_(spec), family_(spec.family()), layout_(layout), runs_of_rig_(spec.rigs.size()) {
    for (const Run& run : spec.runs) ++runs_of_rig_[run.rig];
  }

  void add_rig(std::size_t rig) {
    layout_.rigs.push_back(family_.has_omega0   ? one_link_rig(rig)
                           : family_.has_ratios ? two_link_rig(rig)
                                                : Layout::Rig());
  }

  void add_term(const model::TermInfo& term, int joint) {
    for (const Spelling& spelling : choose_spellings(term, joint)) {
      require_scale(spelling);
      Parameter parameter{.name = spelling.name, .unit = spelling.unit, .term = &term};
      if (family_.has_ratios && !layout_.rigs[0].constants)
        parameter.unit = unit_over_inertia(term);
      const model::Source* source = spelling.source;
      if (layout_.rigs[0].per_kilogram && !source->by_weight) {
        parameter.unit = per_kilogram(parameter.unit);
      }
      if (!spec_.allow_negative) parameter.lower = 0;
      layout_.terms.push_back({&term, joint, spelling.form, add(parameter, 0, false), source});
      if (source == nullptr || source->exponent.empty()) continue;
      layout_.terms.back().exponent = add({.name = std::string(source->exponent),
                                           .unit = "1",
                                           .value = static_cast<double>(source->power),
                                           .lower = -largest_power,
                                           .upper = largest_power,
                                           .is_power = true},
                                          0, false);
    }
  }

  /// One without a value starts in the middle of its bounds.
  void add_written(const std::string& name) {
    const bool singular = !family_.singular.empty() && family_.singular[layout_.written.size()];
    Parameter& parameter = layout_.parameters[layout_.written.emplace_back(
        add({.name = name, .written = true, .singular = singular}, 0, false))];
    if (!parameter.given && std::isfinite(parameter.upper - parameter.lower)) {
      parameter.value = (parameter.lower + parameter.upper) / 2;
    }
  }

  void add_length_offset() {
    if (!spec_.settings.contains("length_offset")) return;
    for (const Rig& rig : spec_.rigs) {
      if (rig.build.links[0].length && model::natural_frequency(rig.build)) continue;
      refuse("length_offset needs the length and the shape of rig '{}'", rig.build.name);
    }
    layout_.length_offset = add({.name = "length_offset", .unit = "m"}, 0, true);
  }

  void add_correction(Correction correction, std::size_t rig) {
    const std::string name(correction_names[correction]);
    if (std::ranges::count(spec_.corrections, name) == 0 && setting_of(name, rig) == nullptr)
      return;
    if (!family_.swings_freely()) {
      refuse("the correction {} serves one link that swings freely", name);
    }
    const bool rates = spec_.runs.front().data.quantity == recording::Quantity::rate;
    const std::array<const char*, 4> units{"1/s", "1", rates ? "rad/s^2" : "rad/s", "1/s^2"};
    Parameter parameter{.name = name, .unit = units[correction]};
    if (correction == scale) parameter.value = 1;
    if (correction == precession) parameter.lower = 0;  // the plane starts square to the camera
    layout_.rigs[rig].corrections[correction] = add_to_rig(std::move(parameter), rig);
  }

  void add_segment(const Segment& segment, std::size_t number, const Seeds& seeds) {
    const Run& run = spec_.runs[segment.run];
    // What a study says of a custom model's initial state concerns the start of a run.
    const bool stated = family_.is_pendulum() || segment.first == 0;
    const bool held = stated && spec_.initial_state == InitialState::first_sample;
    Layout::Start start;
    if (family_.has_omega0) {
      std::vector<std::size_t>& omega0 = layout_.rigs[run.rig].omega0;
      if (has_own_frequencies(run.rig)) {
        Parameter own = frequency_of(run.rig);
        own.run = segment.run;
        own.segment = number;
        omega0.push_back(add(own, run.rig, true));
      }
      start.omega0 = omega0.back();
    }
    for (std::size_t i = 0; i < seeds.unobserved.size(); ++i) {
      Parameter state{.name = family_.initial_state[i],
                      .value = seeds.states[number][i],
                      .fixed = held,
                      .run = segment.run,
                      .segment = number,
                      .unobserved = seeds.unobserved[i]};
      if (family_.is_pendulum()) state.unit = i % 2 == 0 ? "rad" : "rad/s";
      if (spec_.is_segmented() && i % 2 == 1 && i < 2 * family_.coordinates)
        state.segment_seconds = spec_.segment;
      start.state.push_back(stated ? add(state, run.rig, true) : append(state));
      if (!family_.is_pendulum() || i % 2 == 0) continue;
      Parameter offset{.name = state_name("offset", family_.coordinates, i / 2),
                       .unit = run.data.quantity == recording::Quantity::rate ? "rad/s" : "rad",
                       .fixed = held,
                       .run = segment.run};
      if (family_.has_omega0) offset.segment = number;
      start.offset.push_back(segment.first == 0 ? add(offset, run.rig, true)
                                                : layout_.starts.back().offset[i / 2]);
    }
    start.free = free_parameters(start, run.rig);
    layout_.starts.push_back(std::move(start));
  }

 private:
  const Setting* setting_of(const std::string& name, std::size_t rig) const {
    for (const Settings* settings : {&spec_.rigs[rig].settings, &spec_.settings}) {
      if (const auto found = settings->find(name); found != settings->end()) return &found->second;
    }
    return nullptr;
  }

  std::size_t add(Parameter parameter, std::size_t rig, bool has_default) {
    if (const Setting* setting = setting_of(parameter.name, rig)) {
      apply_setting(*setting, has_default, parameter);
    }
    return append(std::move(parameter));
  }

  std::size_t append(Parameter parameter) {
    layout_.parameters.push_back(std::move(parameter));
    return layout_.parameters.size() - 1;
  }

  std::size_t add_to_rig(Parameter parameter, std::size_t rig) {
    if (spec_.rigs.size() > 1) parameter.rig = rig;
    return add(std::move(parameter), rig, true);
  }

  bool has_own_frequencies(std::size_t rig) const {
    return spec_.own_frequencies && runs_of_rig_[rig] > 1;
  }

  Parameter frequency_of(std::size_t rig) const {
    const model::Rig& build = spec_.rigs[rig].build;
    std::optional<double> natural = model::natural_frequency(build);
    const Setting* setting = setting_of("omega0", rig);
    const bool has_inertia_term = std::ranges::any_of(spec_.damping, [](const std::string& name) {
      return model::find_term(name, 1).action == model::Action::inertia;
    });
    // Beside the added inertia, scale_of() applies the offset to the ω0 of the stated length.
    const Setting* offset = setting_of("length_offset", rig);
    if (natural && offset != nullptr && build.links[0].length && !has_inertia_term) {
      natural =
          model::body_of(build, build.links[0].length->value, offset->value.value_or(0)).frequency;
    }
    // A length that is fitted takes the place of ω0, which follows it.
    const Setting* length = setting_of("length", rig);
    const bool held = has_inertia_term || (setting != nullptr && setting->fixed) ||
                      (length != nullptr && !length->fixed && build.follows_length());
    if (held && !natural && (setting == nullptr || !setting->value)) {
      refuse(
          "{}, but rig '{}' does not give it: state the rig's mass, length (or com) and inertia, "
          "or a value for omega0 under [parameters]",
          has_inertia_term ? "added_inertia needs a known omega0, since a recording shows only "
                             "omega0²/(1 + alpha_a)"
                           : "omega0 is fixed",
          build.name);
    }
    if (setting != nullptr && setting->value && !(*setting->value > 0)) {
      refuse("omega0 = {} must be above 0", *setting->value);
    }
    return {
        .name = "omega0", .unit = "rad/s", .value = natural.value_or(0), .lower = 0, .fixed = held};
  }

  Layout::Rig one_link_rig(std::size_t rig) {
    const model::Rig& build = spec_.rigs[rig].build;
    Layout::Rig result;
    const std::optional<model::Uncertain>& length = build.links[0].length;
    result.body = model::body_of(build, length.value_or(model::Uncertain{1}).value);
    result.inertia = model::pivot_inertia(build);
    if (spec_.is_overall() && !result.inertia && length && build.follows_length()) {
      result.per_kilogram = true;
      result.inertia = result.body.inertia;
    }
    if (!has_own_frequencies(rig)) result.omega0 = {add_to_rig(frequency_of(rig), rig)};
    const Setting* setting = setting_of("length", rig);
    if (length && build.follows_length() &&
        (setting != nullptr || (build.rod && spec_.is_overall()))) {
      result.length = add_to_rig({.name = "length",
                                  .unit = "m",
                                  .value = length->value,
                                  .lower = 0,
                                  .fixed = setting == nullptr},
                                 rig);
    } else if (setting != nullptr && !setting->fixed) {
      refuse(
          "the length of rig '{}' cannot be fitted: it needs a `length`, and a `shape` or a `rod`",
          build.name);
    }
    return result;
  }

  Layout::Rig two_link_rig(std::size_t rig) {
    Layout::Rig result;
    result.constants = model::two_link_constants(spec_.rigs[rig].build);
    const model::TwoLinkConstants k = result.constants.value_or(model::TwoLinkConstants{.b = 1});
    const std::array ratios{k.a / k.b, k.c / k.b, k.g1 / k.b, k.g2 / k.b};
    for (std::size_t i = 0; i < ratios.size(); ++i) {
      result.ratios[i] = add(
          {.name = std::string(ratio_names[i]), .unit = i < 2 ? "1" : "1/s^2", .value = ratios[i]},
          rig, result.constants.has_value());
    }
    return result;
  }

  /// The form in which the study writes a coefficient is the one that is fitted, bounded or fixed.
  /// An overall fit has one for each of its sources.
  std::vector<Spelling> choose_spellings(const model::TermInfo& term, int joint) const {
    std::vector<Spelling> all = spellings(term, spec_.links, joint);
    const auto written_in = [&](const Settings& settings) -> std::optional<Spelling> {
      std::optional<Spelling> found;
      for (const Spelling& spelling : all) {
        if (!settings.contains(spelling.name)) continue;
        if (spec_.is_overall() && spelling.source == nullptr) {
          refuse(
              "{} differs from rig to rig; in an overall fit, write a law's "
              "coefficient, such as {}",
              spelling.name, all[2].name);
        }
        if (found && !spec_.is_overall()) {
          refuse("{} and {} are the same coefficient; give only one", found->name, spelling.name);
        }
        found = spelling;
      }
      return found;
    };
    std::optional<Spelling> written = written_in(spec_.settings);
    for (const Rig& rig : spec_.rigs) {
      const std::optional<Spelling> own = written_in(rig.settings);
      if (own && spec_.rigs.size() > 1) {
        refuse(
            "rig '{}' sets {}, but all rigs share that coefficient; move "
            "it to [parameters]",
            rig.build.name, own->name);
      }
      if (own) written = own;
    }
    if (!spec_.is_overall()) return {written.value_or(all.front())};
    std::erase_if(all, [&](const Spelling& spelling) {
      return spelling.source == nullptr || !has_source(spec_, *spelling.source);
    });
    return all;
  }

  void require_scale(const Spelling& spelling) const {
    if (family_.has_ratios || spelling.form == Form::alpha) return;
    const model::Source source = spelling.source != nullptr ? *spelling.source : model::Source{};
    for (std::size_t rig = 0; rig < spec_.rigs.size(); ++rig) {
      const model::Rig& build = spec_.rigs[rig].build;
      const auto require = [&](bool given, const char* what) {
        if (given) return;
        refuse("{} needs the {} of rig '{}', which is not given", spelling.name, what, build.name);
      };
      require(build.links[0].length || (source.power == 0 && !build.follows_length()), "length");
      require(layout_.rigs[rig].inertia.has_value(),
              build.follows_length() ? "mass" : "inertia, or the shape,");
      require(!source.by_weight || model::body_of(build, 1).mass > 0, "mass");
      if (layout_.rigs[rig].per_kilogram == layout_.rigs[0].per_kilogram) continue;
      refuse("of the rigs '{}' and '{}' only one has a mass; give all or none",
             spec_.rigs[0].build.name, build.name);
    }
  }

  /// Those that all runs share, the rig's, and the segment's own.
  std::vector<std::size_t> free_parameters(const Layout::Start& start, std::size_t rig) const {
    const std::vector<Parameter>& all = layout_.parameters;
    std::set indices(start.state.begin(), start.state.end());
    indices.insert(start.offset.begin(), start.offset.end());
    if (family_.has_omega0) indices.insert(start.omega0);
    for (std::size_t i = 0; !all[i].run; ++i) {
      if (all[i].rig.value_or(rig) == rig) indices.insert(i);
    }
    std::erase_if(indices, [&](std::size_t i) { return all[i].fixed; });
    return {indices.begin(), indices.end()};
  }

  const Spec& spec_;
  const model::Family& family_;
  Layout& layout_;
  std::vector<std::size_t> runs_of_rig_;
};

}  // namespace

std::vector<Spelling> spellings(const model::TermInfo& term, int links, int joint) {
  const auto spell = [](Form form, std::string_view name, std::string_view unit) {
    return Spelling{form, std::string(name), std::string(unit)};
  };
  if (model::linkage(links).has_ratios)
    return {spell(Form::si, fmt::format("{}{}", term.name, joint + 1), term.si_unit)};
  std::vector result{spell(Form::alpha, term.alpha, "1"), spell(Form::si, term.si, term.si_unit)};
  for (const model::Source& source : model::sources) {
    if (source.term != term.name) continue;
    if (source.name != term.si) result.push_back(spell(Form::source, source.name, source.unit));
    result.back().source = &source;
  }
  return result;
}

std::string per_kilogram(const std::string& unit) {
  const std::size_t slash = unit.find('/');
  if (slash == std::string::npos) return unit + "/kg";
  return fmt::format("{}/({} kg)", unit.substr(0, slash), unit.substr(slash + 1));
}

Layout::Layout(const Spec& spec, const std::vector<Segment>& segments) {
  for (const std::string& name : spec.damping) model::find_term(name, spec.links);
  LayoutBuilder builder(spec, *this);
  for (std::size_t rig = 0; rig < spec.rigs.size(); ++rig) builder.add_rig(rig);
  for (const model::TermInfo& term : model::term_catalog()) {
    if (std::ranges::find(spec.damping, term.name) == spec.damping.end()) continue;
    for (int joint = 0; joint < spec.links; ++joint) builder.add_term(term, joint);
  }
  for (const std::string& name : spec.family().parameters) builder.add_written(name);
  if (spec.family().is_pendulum()) {
    builder.add_length_offset();
    for (const Correction correction : all_corrections) {
      for (std::size_t rig = 0; rig < spec.rigs.size(); ++rig)
        builder.add_correction(correction, rig);
    }
  }
  const auto values = transformed(written, [&](std::size_t i) { return parameters[i].value; });
  const Seeds seeds = seed_states(spec, segments, values);
  for (std::size_t number = 0; number < segments.size(); ++number) {
    builder.add_segment(segments[number], number, seeds);
  }
}

}  // namespace pendula::problem
