#include "problem/parameters/coefficients.hpp"

#include "problem/data.hpp"
#include "problem/lists.hpp"

namespace pendula::problem {
namespace {

double mean_omega0(const Layout::Rig& rig, const Point& point) {
  return mean_of(rig.omega0, [&](std::size_t index) { return point[index]; });
}

void add_one_link_forms(const Spec& spec, const Layout& layout, const Point& point, std::size_t rig,
                        std::vector<Derived>& derived) {
  const Layout::Rig& own = layout.rigs[rig];
  const auto at = [&](std::size_t index) { return point[index]; };
  const auto scale = scale_of<double>(spec.rigs[rig].build, layout, own, at);
  const double omega0 = scale.frequency_ratio * mean_omega0(own, point);
  const auto owner = spec.rigs.size() > 1 ? std::optional(rig) : std::nullopt;
  if (own.omega0.size() > 1) derived.push_back({"omega0", "rad/s", omega0, owner});
  for (const Form form : {Form::alpha, Form::si}) {
    if (form == Form::si && !own.inertia) continue;
    for (auto term = layout.terms.begin(); term != layout.terms.end();) {
      const model::TermInfo& info = *term->info;
      double value = 0;
      bool is_parameter = false;
      for (; term != layout.terms.end() && term->info == &info; ++term) {
        value += per_inertia(*term, omega0, scale, at);
        is_parameter = term->form == form || (is_parameter && !owner);
      }
      if (is_parameter) continue;
      const double unit = per_inertia({&info, 0, form, 0}, omega0, scale, [](auto) { return 1.0; });
      Spelling spelling = spellings(info, 1, 0)[static_cast<std::size_t>(form)];
      if (form == Form::si && own.per_kilogram) spelling.unit = per_kilogram(spelling.unit);
      derived.push_back({spelling.name, spelling.unit, value / unit, owner});
    }
  }
}

}  // namespace

model::Mechanics mechanics_of(const Spec& spec, const Layout& layout, const Point& point,
                              std::size_t rig, std::optional<std::size_t> run) {
  const Layout::Rig& own = layout.rigs.at(rig);
  const auto at = [&](std::size_t index) { return point[index]; };
  model::Mechanics mechanics{.links = spec.links,
                             .si = own.constants || (own.inertia && !own.per_kilogram)};
  for (const Layout::Term& term : layout.terms) {
    if (std::ranges::count(mechanics.terms, term.info) == 0) mechanics.terms.push_back(term.info);
  }
  mechanics.coefficients.resize(integrate::InputLayout{spec.links}.coefficients());
  if (spec.family().has_ratios) {
    mechanics.inertia = fill_two_links(layout, own, at, mechanics.coefficients.data());
    return mechanics;
  }
  const auto scale = scale_of<double>(spec.rigs[rig].build, layout, own, at);
  if (mechanics.si) mechanics.inertia = scale.inertia;
  const double omega0 = run ? point[layout.starts[*run].omega0] : mean_omega0(own, point);
  mechanics.added_inertia = fill_one_link(layout, omega0, scale, at, mechanics.coefficients.data());
  if (!spec.written || !spec.written->has_mechanics) return mechanics;
  for (const model::TermInfo& term : spec.written->terms) mechanics.terms.push_back(&term);
  std::vector<double> symbols{0, 0, scale.frequency_ratio * omega0};
  std::ranges::transform(layout.written, std::back_inserter(symbols), at);
  mechanics.written = [family = spec.written, symbols](double rate) {
    std::vector<double> values = symbols;
    values[1] = rate;
    return family->torques->evaluate(family->torques->programs.front(), std::move(values));
  };
  return mechanics;
}

std::vector<Derived> Problem::derived(const Point& point) const {
  const Layout& layout = data_->layout;
  std::vector<Derived> forms;
  for (std::size_t rig = 0; spec().family().has_omega0 && rig < layout.rigs.size(); ++rig) {
    add_one_link_forms(spec(), layout, point, rig, forms);
  }
  if (!layout.rigs[0].constants) return forms;
  const model::Mechanics mechanics = mechanics_of(spec(), layout, point, 0);
  const auto in_si = [&](int index) { return mechanics.inertia * mechanics.coefficients[index]; };
  return {{"A", "kg m^2", in_si(model::DoubleLayout::a)},
          {"B", "kg m^2", mechanics.inertia},
          {"C", "kg m^2", in_si(model::DoubleLayout::c)},
          {"G1", "N m", layout.rigs[0].constants->g1},
          {"G2", "N m", in_si(model::DoubleLayout::g2)}};
}

}  // namespace pendula::problem
