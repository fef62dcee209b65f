#include "problem/variations.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "problem/lists.hpp"
#include "problem/parameters/layout.hpp"

namespace pendula::problem {
namespace {

template <class Change>
void change_columns(recording::Series& data, const Change& change) {
  change(data.time);
  for (std::vector<double>& column : data.value) change(column);
  for (std::vector<double>& column : data.weight) change(column);
}

/// Every way to write the parameter.
std::vector<std::string> synonyms(const std::string& name, const Spec& spec) {
  for (const model::TermInfo& term : model::term_catalog()) {
    if (!spec.family().has_omega0 || !term.serves(1) || spec.is_overall()) continue;
    std::vector<std::string> names = transformed(spellings(term, 1, 0), &Spelling::name);
    if (std::ranges::find(names, name) != names.end()) return names;
  }
  return {name};
}

/// What makes a parameter the same one in two problems: its name, its owner's, and for the state of
/// a segment the time at which it holds.
using Identity = std::tuple<std::string, std::string, double>;

Identity identity_of(const Problem& problem, const Parameter& parameter) {
  const Spec& spec = problem.spec();
  if (!parameter.run) {
    const bool shared = parameter.is_coefficient() || parameter.is_power;
    return {parameter.name, shared ? "" : spec.rigs[parameter.rig.value_or(0)].build.name, 0};
  }
  const Run& run = spec.runs[*parameter.run];
  const bool timed = std::ranges::count(spec.family().initial_state, parameter.name) > 0;
  return {parameter.name, run.name,
          timed ? run.data.time[problem.segments()[*parameter.segment].first] : 0};
}

/// Adds the model's state at the start of each of `to`'s segments that lies on a sample of `from`.
void add_states(const Problem& from, const Point& point, const Problem& to,
                std::map<Identity, double>& known) {
  const Spec& spec = from.spec();
  const std::vector<std::string>& names = spec.family().initial_state;
  std::optional<Steps> steps;
  for (std::size_t run = 0; run < spec.runs.size(); ++run) {
    const Run& own = spec.runs[run];
    std::optional<Motion> motion;
    for (const Segment& segment : to.segments()) {
      const Run& other = to.spec().runs[segment.run];
      if (other.name != own.name) continue;
      const double time = other.data.time[segment.first];
      const auto sample = std::ranges::lower_bound(own.data.time, time);
      if (sample == own.data.time.end() || *sample != time) continue;
      if (known.contains({names.front(), own.name, time})) continue;
      if (!steps) steps = from.calibrate({&point, 1}, 1e-4);
      if (!motion) motion = from.motion(point, *steps, run);
      const auto i = sample - own.data.time.begin();
      for (std::size_t k = 0; k < names.size(); ++k)
        known[{names[k], own.name, time}] = motion->state(k)[i];
    }
  }
}

}  // namespace

Spec cut_to(Spec spec, const std::function<std::size_t(const recording::Series&)>& samples) {
  for (Run& run : spec.runs) {
    const std::size_t kept = samples(run.data);
    change_columns(run.data, [&](std::vector<double>& column) { column.resize(kept); });
  }
  return spec;
}

Spec shortened(Spec spec, double seconds) {
  return cut_to(std::move(spec), [&](const recording::Series& data) {
    return std::ranges::upper_bound(data.time, data.time.front() + seconds) - data.time.begin();
  });
}

void leave_out(recording::Series& data, std::size_t first, std::size_t last) {
  data.fill_weights();
  std::ranges::fill(std::span(data.weight[0]).subspan(first, last - first), 0);
}

Spec amended_like(Spec spec, const Spec& fitted) {
  spec.corrections = fitted.corrections;
  spec.own_frequencies = fitted.own_frequencies;
  spec.segment = fitted.segment;
  for (std::size_t run = 0; run < spec.runs.size(); ++run) {
    const auto& weights = fitted.runs.at(run).data.weight;
    if (weights.empty() || !spec.family().swings_freely()) continue;
    const std::vector<double>& weight = weights[0];
    const std::size_t first = std::ranges::find_if(weight, std::identity()) - weight.begin();
    if (first > 0) leave_out(spec.runs[run].data, 0, first);
    if (weight.back() == 0)
      leave_out(spec.runs[run].data, count_through_last(weight, std::identity()), weight.size());
  }
  if (spec.laws.empty()) spec.laws = fitted.laws;
  const auto offset = fitted.settings.find("length_offset");
  if (offset != fitted.settings.end()) spec.settings.insert(*offset);
  return spec;
}

Spec thinned(Spec spec, std::size_t stride) {
  for (Run& run : spec.runs) {
    change_columns(run.data, [&](std::vector<double>& column) {
      std::vector<double> kept;
      for (std::size_t i = 0; i < column.size(); i += stride) kept.push_back(column[i]);
      column = std::move(kept);
    });
  }
  return spec;
}

void erase_setting(Spec& spec, const std::string& name) {
  spec.settings.erase(name);
  for (Rig& rig : spec.rigs) rig.settings.erase(name);
}

Spec with_setting(Spec spec, const std::string& name, const Setting& setting) {
  for (const std::string& synonym : synonyms(name, spec)) erase_setting(spec, synonym);
  spec.settings[name] = setting;
  return spec;
}

Spec with_coefficients_held(const Problem& problem, const Point& point) {
  Spec spec = problem.spec();
  for (std::size_t i = 0; i < point.size(); ++i) {
    const Parameter& parameter = problem.parameters()[i];
    const bool unseen = parameter.rig && !parameter.fixed &&
                        std::ranges::count(spec.runs, *parameter.rig, &Run::rig) == 0;
    if (parameter.run || unseen) continue;
    const Setting held{.value = point[i], .fixed = true};
    if (parameter.rig) {
      spec.rigs[*parameter.rig].settings[parameter.name] = held;
    } else {
      spec = with_setting(std::move(spec), parameter.name, held);
    }
  }
  return spec;
}

Point transfer(const Problem& from, const Point& point, const Problem& to) {
  std::map<Identity, double> known;
  for (const Derived& form : from.derived(point)) {
    if (!form.rig) known[{form.name, "", 0}] = form.value;
  }
  for (std::size_t i = 0; i < point.size(); ++i) {
    known[identity_of(from, from.parameters()[i])] = point[i];
  }
  add_states(from, point, to, known);

  Point result = to.values();
  // A segment that the motion does not reach starts from its readings, less the sensors' offsets.
  for (int link = 0; to.spec().family().has_ratios && link < to.spec().links; ++link) {
    const std::vector<std::size_t> offsets = to.find(state_name("offset", to.spec().links, link));
    for (const std::size_t i : to.find(state_name("phi0", to.spec().links, link))) {
      const Parameter& angle = to.parameters()[i];
      const auto offset = known.find(identity_of(to, to.parameters()[offsets[*angle.run]]));
      if (offset != known.end())
        known.emplace(identity_of(to, angle), angle.value - offset->second);
    }
  }
  for (std::size_t i = 0; i < result.size(); ++i) {
    const Parameter& parameter = to.parameters()[i];
    const auto found = known.find(identity_of(to, parameter));
    if (parameter.fixed || found == known.end() || !std::isfinite(found->second)) continue;
    result[i] = std::clamp(found->second, parameter.lower, parameter.upper);
  }
  return result;
}

}  // namespace pendula::problem
