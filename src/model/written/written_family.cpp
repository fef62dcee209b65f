// Checks a user's definition, and makes a family of it, with first-order equations.
#include <fmt/format.h>

#include <algorithm>

#include "model/single_link.hpp"
#include "model/written/scope.hpp"
#include "support/refusal.hpp"
#include "support/suggestion.hpp"

namespace pendula::model {
namespace {

/// Solving for the accelerations grows with the cube of the coordinates, and definitions call one
/// another on the stack.
constexpr std::size_t most_states = 24;
constexpr std::size_t most_names = 200;

void check_coordinate_tables(const Definition& definition) {
  const std::vector<std::string>& known = definition.coordinates;
  for (const auto* table : {&definition.forces, &definition.dry, &definition.accelerations}) {
    for (const Formula& formula : *table) {
      if (std::ranges::count(known, formula.name) > 0) continue;
      refuse("{}: '{}' is no coordinate; {}", formula.place, formula.name,
             support::suggest(formula.name, {known.begin(), known.end()}));
    }
  }
}

void check_shape(const Definition& d) {
  const auto require = [&](bool holds, std::string_view rule) {
    if (!holds) refuse("{}: {}", d.place, rule);
  };
  require(2 * d.coordinates.size() + d.states.size() <= most_states,
          fmt::format("a model may have {} states, of which a coordinate takes two", most_states));
  require(
      std::max({d.define.size(), d.declared.size(), d.inputs.size(), d.outputs.size(),
                d.terms.size()}) <= most_names,
      fmt::format("a model may have {} each of definitions, parameters, inputs, outputs and terms",
                  most_names));
  for (const Formula& term : d.terms) {
    require(
        can_be_defined(term.name) &&
            std::ranges::count(term_catalog(), term.name, &TermInfo::name) == 0,
        fmt::format("'{}' cannot name a term: it must be a plain name that no built-in term has",
                    term.name));
  }
  for (const Formula& output : d.outputs) {
    require(can_be_defined(output.name),
            fmt::format("'{}' cannot name an output: use letters, digits and _", output.name));
  }
  if (!d.is_whole_model()) return;
  check_coordinate_tables(d);
  const bool has_lagrangian = !d.lagrangian.text.empty();
  require(!has_lagrangian || d.accelerations.empty(),
          "give a lagrangian or accelerations, not both");
  require(has_lagrangian || d.forces.empty(),
          "forces go with a lagrangian; without one, add them to the accelerations");
  require(has_lagrangian || d.accelerations.size() == d.coordinates.size(),
          "give a lagrangian, or accelerations for every coordinate");
}

void describe_whole_model(Family& family) {
  Definition& definition = family.definition;
  family.coordinates = definition.coordinates.size();
  const bool names_outputs = !definition.outputs.empty();
  const auto add_output = [&](const std::string& name) {
    if (!names_outputs) definition.outputs.push_back({name, name, definition.place});
  };
  for (const std::string& name : definition.coordinates) {
    family.initial_state.insert(family.initial_state.end(), {name + "0", name + "_dot0"});
    add_output(name);
  }
  for (const Formula& state : definition.states) {
    family.initial_state.push_back(state.name + "0");
    if (family.coordinates == 0) add_output(state.name);
  }
  for (const Formula& output : definition.outputs) family.outputs.push_back(output.name);
}

/// 0 if the table has no formula for this coordinate.
Expression entry(const std::vector<Formula>& table, const std::string& coordinate, Scope& scope) {
  const auto found = std::ranges::find(table, coordinate, &Formula::name);
  return found == table.end() ? 0.0 : scope.evaluate(*found);
}

/// The momenta would have to jump at each of a held input's samples.
void refuse_held_inputs(const Definition& definition, Symbols& symbols,
                        const Expressions& momenta) {
  const std::vector<bool> needed = symbols.graph.needed_by(momenta);
  for (std::size_t i = 0; i < definition.inputs.size(); ++i) {
    const Input& input = definition.inputs[i];
    if (input.interpolation != Interpolation::hold) continue;
    if (!needed[symbols.pieces[i * System::piece_size + 1].node]) continue;
    definition.lagrangian.refuse(
        0, "the input " + input.name +
               " multiplies a rate, so it cannot be held: make it linear or cubic");
  }
}

/// The Euler–Lagrange equations, d/dt ∂L/∂q′ − ∂L/∂q = Q, solved for the accelerations. `drift`
/// is the rate of change of everything but the q′.
Expressions accelerations_of(const Definition& definition, Scope& scope, Symbols& symbols,
                             const Direction& drift, Expressions forces, Expressions& pivots) {
  Graph& graph = symbols.graph;
  const Expression lagrangian = scope.evaluate(definition.lagrangian);
  Expressions momenta;
  for (std::size_t i = 0; i < forces.size(); ++i) {
    momenta.push_back(graph.derivative(lagrangian, {{symbols.state[2 * i + 1], 1.0}}));
    forces[i] = forces[i] + graph.derivative(lagrangian, {{symbols.state[2 * i], 1.0}}) -
                graph.derivative(momenta[i], drift);
  }
  refuse_held_inputs(definition, symbols, momenta);
  std::vector<Expressions> mass;
  for (std::size_t i = 0; i < forces.size(); ++i) {
    mass.push_back(graph.derivatives(momenta, {{symbols.state[2 * i + 1], 1.0}}));
    for (std::size_t j = 0; j < i; ++j) mass[i][j] = mass[j][i];
    pivots.push_back(mass[i][i]);
  }
  Expressions accelerations = solve(mass, std::move(forces));
  for (std::size_t i = 0; i < pivots.size(); ++i) pivots[i] = mass[i][i] / pivots[i];
  return accelerations;
}

/// Of a whole model, by its Lagrangian or its accelerations.
Formulas whole_model(const Family& family, Scope& scope, Symbols& symbols) {
  const Definition& definition = family.definition;
  const Expressions& state = symbols.state;
  const std::size_t count = definition.coordinates.size();
  for (std::size_t i = 0; i < count; ++i) {
    scope.bind(definition.coordinates[i], state[2 * i]);
    scope.bind(definition.coordinates[i] + "_dot", state[2 * i + 1]);
  }
  for (std::size_t i = 2 * count; i < state.size(); ++i) {
    scope.bind(definition.states[i - 2 * count].name, state[i]);
  }
  for (std::size_t i = 0; i < family.parameters.size(); ++i) {
    scope.bind(family.parameters[i], symbols.constants[i]);
  }
  scope.bind_time(symbols);

  Formulas formulas;
  Expressions forces;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string& name = definition.coordinates[i];
    formulas.rates.insert(formulas.rates.end(), {state[2 * i + 1], 0.0});
    const Expression dry = entry(definition.dry, name, scope);
    forces.push_back(entry(definition.forces, name, scope) +
                     entry(definition.accelerations, name, scope) -
                     dry * sign(state[2 * i + 1], !dry.is(0)));
  }
  for (const Formula& rate : definition.states) formulas.rates.push_back(scope.evaluate(rate));
  if (!definition.lagrangian.text.empty()) {
    Direction drift{{symbols.clock, 1.0}};
    for (std::size_t i = 0; i < state.size(); ++i) drift.emplace_back(state[i], formulas.rates[i]);
    forces = accelerations_of(definition, scope, symbols, drift, forces, formulas.pivots);
  }
  for (std::size_t i = 0; i < count; ++i) formulas.rates[2 * i + 1] = forces[i];
  for (const Formula& output : definition.outputs)
    formulas.outputs.push_back(scope.evaluate(output));
  return formulas;
}

/// Each of the user's terms. `arguments` are φ, φ′, ω0 and the family's parameters.
Expressions term_torques(const Family& family, Scope& scope, Symbols& symbols,
                         const Expressions& arguments) {
  std::vector<std::string> names{"phi", "rate", "omega0"};
  names.insert(names.end(), family.parameters.begin(), family.parameters.end());
  for (std::size_t i = 0; i < names.size(); ++i) scope.bind(names[i], arguments[i]);
  scope.bind_time(symbols);
  Expressions torques;
  for (const Formula& term : family.definition.terms) torques.push_back(scope.evaluate(term));
  return torques;
}

/// Of the built-in link, with the user's terms.
Formulas link_with_terms(const Family& family, Scope& scope, Symbols& symbols) {
  const Expressions& constants = symbols.constants;
  const Expression& angle = symbols.state[0];
  const Expression& rate = symbols.state[1];
  const Expression& offset = constants[SingleLayout::size + 2];
  const Expression& omega0 = constants[SingleLayout::size + 3];
  Expressions arguments{angle, rate};
  arguments.insert(arguments.end(), constants.begin() + SingleLayout::size + 3, constants.end());

  std::array<Expression, Terms::size> damping;
  for (const TermInfo* term : symbols.damping) {
    damping[index_of(*term)] = constants[SingleLayout::damping + index_of(*term)];
  }
  const Joint<Expression> joint{rate, rate, 0.0};
  const Expression& gravity = constants[SingleLayout::gravity];
  const Expression dry = total_torque<1, Action::dry>(damping.data(), joint);
  Expression torque = gravity * sin(angle) + dry * sign(rate, !dry.is(0)) +
                      total_torque<1, Action::joint, Action::link>(damping.data(), joint);
  // An added inertia divides the user's terms as it divides gravity.
  for (const Expression& term : term_torques(family, scope, symbols, arguments)) {
    torque = torque + gravity / (omega0 * omega0) * term;
  }
  return {{rate, -torque}, {(symbols.senses_rate ? rate : angle) + offset}, symbols.state};
}

/// The terms as plain functions, for the account of the losses.
Assembly assemble_torques(const Family& family) {
  Symbols symbols(1 + family.parameters.size(), 2, 0, false);
  Expressions arguments = symbols.state;
  arguments.insert(arguments.end(), symbols.constants.begin(), symbols.constants.end());
  Scope scope(family.definition);
  return assemble(symbols.graph, arguments, {term_torques(family, scope, symbols, arguments)});
}

}  // namespace

std::shared_ptr<const Family> family_of(Definition definition) {
  check_shape(definition);
  const bool whole = definition.is_whole_model();
  const auto owner = std::make_shared<Family>(whole ? Family() : linkage(1));
  Family& family = *owner;
  family.definition = std::move(definition);
  family.inputs = family.definition.inputs;
  family.defaults.starts_at_once = 1;
  family.defaults.descent_tolerance = 1e-7;  // steps that follow the error leave a rough objective
  if (whole) describe_whole_model(family);
  for (const std::string& name : family.definition.declared) {
    if (std::ranges::count(family.initial_state, name) == 0) family.parameters.push_back(name);
  }
  const auto write = whole ? whole_model : link_with_terms;
  family.equations = [&family, write](Symbols& symbols) {
    Scope scope(family.definition);
    return write(family, scope, symbols);
  };

  // A first writing finds the mistakes, and which of the declared names are used.
  Symbols symbols(family.constants(), family.initial_state.size(), family.inputs.size());
  Scope scope(family.definition);
  write(family, scope, symbols);
  const std::set<std::string> used = scope.used();
  for (const Formula& unused : family.definition.define) scope.evaluate(unused);
  std::erase_if(family.parameters,
                [&](const std::string& name) { return !scope.used().contains(name); });
  family.uses_time = used.contains("t");
  family.singular = singular_at_zero(family);
  if (whole) return owner;

  for (const Formula& term : family.definition.terms) {
    family.terms.push_back({.name = term.name, .action = Action::link, .one_link = true});
  }
  if (!family.is_driven()) family.torques = assemble_torques(family);
  // A term in the angle may store energy and change the period, as a magnet does.
  family.has_mechanics = family.torques && !used.contains("phi");
  return owner;
}

}  // namespace pendula::model
