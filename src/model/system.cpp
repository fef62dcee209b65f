#include "model/system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "model/family.hpp"

namespace pendula::model {
namespace {

Expressions joined(std::initializer_list<Expressions> lists) {
  Expressions all;
  for (const Expressions& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

Direction along(const Expressions& symbols, const Expressions& slopes) {
  Direction direction;
  for (std::size_t i = 0; i < slopes.size(); ++i) direction.emplace_back(symbols[i], slopes[i]);
  return direction;
}

/// Derivatives along it are those in time.
Direction flow_of(const Symbols& symbols, const Expressions& rates) {
  return along(joined({{symbols.clock}, symbols.state}), joined({{1.0}, rates}));
}

/// Those that `roots` depend on. A switch's argument can hold only earlier switches.
std::vector<Graph::Switch> switches_of(Graph& graph, Expressions roots) {
  std::vector<Graph::Switch> found;
  for (std::size_t k = graph.switches().size(); k-- > 0;) {
    if (!graph.needed_by(roots)[graph.switches()[k].mode.node]) continue;
    found.insert(found.begin(), graph.switches()[k]);
    roots.push_back(found.front().argument);
  }
  return found;
}

/// How strongly a switch's mode drives its argument back to zero.
Expression grip_of(Graph& graph, const Graph::Switch& one, const Direction& flow) {
  return one.jumps ? -graph.derivative(graph.derivative(one.argument, flow), {{one.mode, 1.0}})
                   : 0.0;
}

/// The symbols of the family's own parameters, which follow a built-in link's constants.
std::span<const Expression> own_parameters(const Family& family, const Symbols& symbols) {
  const std::size_t first = family.has_omega0 ? family.constants() - family.parameters.size() : 0;
  return std::span(symbols.constants).subspan(first, family.parameters.size());
}

/// Values in no relation to one another stand for any state.
double arbitrary_value(std::size_t node) {
  return 0.2 + std::fmod(node * std::numbers::phi, 1.0) / 2;
}

/// Filippov's sliding motion. A switch that is stuck has the mode 0, and `sign` takes whatever
/// value keeps its argument still. This adds the effect of those values to the rates, and returns
/// them: 0 for a switch that cannot stick, and beyond ±1 for one that cannot be held.
Expressions add_sliding(Symbols& symbols, const std::vector<Graph::Switch>& switches,
                        Expressions& rates) {
  Graph& graph = symbols.graph;
  const Direction flow = flow_of(symbols, rates);
  std::vector<std::size_t> places;
  Expressions drifts, stuck;
  for (std::size_t k = 0; k < switches.size(); ++k) {
    const auto& [argument, mode, jumps] = switches[k];
    const Expression grip = grip_of(graph, switches[k], flow);
    if (grip.is(0)) continue;
    places.push_back(k);
    drifts.push_back(graph.derivative(argument, flow));
    stuck.push_back(if_positive(grip, 1.0 - mode * mode, 0.0));
  }
  std::vector<Expressions> matrix(places.size());
  Expressions right;
  for (std::size_t row = 0; row < places.size(); ++row) {
    for (const std::size_t k : places) {
      const Expression effect = graph.derivative(drifts[row], {{switches[k].mode, 1.0}});
      matrix[row].push_back(if_positive(stuck[row], effect, k == places[row] ? 1.0 : 0.0));
    }
    right.push_back(if_positive(stuck[row], -drifts[row], 0.0));
  }
  const Expressions values = solve(matrix, right);

  const Expressions free = rates;
  for (std::size_t row = 0; row < places.size(); ++row) {
    const Expressions effects = graph.derivatives(free, {{switches[places[row]].mode, 1.0}});
    for (std::size_t i = 0; i < rates.size(); ++i) rates[i] = rates[i] + values[row] * effects[i];
  }
  Expressions holding(switches.size());
  for (std::size_t row = 0; row < places.size(); ++row) {
    // One without grip goes the way that it drifts while the others are held.
    const Expression drift =
        graph.derivative(switches[places[row]].argument, flow_of(symbols, rates));
    holding[places[row]] = if_positive(stuck[row], values[row], if_positive(-drift, -2.0, 2.0));
  }
  return holding;
}

/// Carver's method. A margin may follow the time while the states show no error, as in a stuck
/// joint that is driven. One more state follows such margins, so that the steps resolve them.
void add_timed_margins(Symbols& symbols, const Expressions& margins,
                       const Expressions& margin_rates, Expressions& rates) {
  Expression timed_rate = 0.0;
  for (std::size_t k = 0; k < margins.size(); ++k) {
    if (symbols.graph.needed_by({&margins[k], 1})[symbols.clock.node])
      timed_rate = timed_rate + margin_rates[k];
  }
  if (timed_rate.is(0)) return;
  symbols.state.push_back(symbols.graph.symbol(true));
  rates.push_back(timed_rate);
}

}  // namespace

System system_of(const Family& family, const std::vector<const TermInfo*>& damping,
                 bool senses_rate, bool tangent) {
  const std::size_t stated = family.initial_state.size();
  const std::size_t constants = family.constants();
  System system{.stated = stated,
                .constants = constants,
                .first_state = family.first_state(),
                .inputs = family.inputs.size()};
  Symbols symbols(constants, stated, system.inputs);
  Graph& graph = symbols.graph;
  symbols.damping = damping;
  symbols.senses_rate = senses_rate;
  Formulas formulas = family.equations(symbols);
  if (formulas.recorded.empty()) formulas.recorded = joined({symbols.state, formulas.outputs});

  const auto found = switches_of(graph, joined({formulas.rates, formulas.outputs}));
  const Expressions held = add_sliding(symbols, found, formulas.rates);
  Expressions modes, margins;
  for (const Graph::Switch& one : found) {
    const Expression& force = held[modes.size()];
    const Expression sliding = one.mode * one.argument;
    system.switches.push_back({one.jumps, !force.is(0)});
    // Unlike 1 − |force|, this has no kink, which would spoil a step's interpolant.
    const Expression spare = 0.5 - 0.5 * (force * force);
    margins.push_back(force.is(0) ? sliding : if_positive(one.mode * one.mode, sliding, spare));
    modes.push_back(one.mode);
  }

  const Expressions margin_rates = graph.derivatives(margins, flow_of(symbols, formulas.rates));

  add_timed_margins(symbols, margins, margin_rates, formulas.rates);
  system.order = symbols.state.size();
  const std::size_t size = system.size = tangent ? 2 * system.order : system.order;

  Expressions state_slopes, constant_slopes;
  while (system.order + state_slopes.size() < size) state_slopes.push_back(graph.symbol(true));
  while (tangent && constant_slopes.size() < constants)
    constant_slopes.push_back(graph.symbol(false));
  const Direction direction =
      along(joined({symbols.state, symbols.constants}), joined({state_slopes, constant_slopes}));
  const auto with_slopes = [&](const Expressions& values) {
    return tangent ? joined({values, graph.derivatives(values, direction)}) : values;
  };
  Expressions rates = with_slopes(formulas.rates);
  if (tangent && system.order > stated) rates.back() = 0.0;
  const Expressions outputs = with_slopes(formulas.outputs);
  const Expressions recorded = with_slopes(formulas.recorded);
  const Expressions all_state = joined({symbols.state, state_slopes});

  system.constant = System::state + size;
  system.mode = system.constant + constants + constant_slopes.size();
  system.piece = system.mode + modes.size();
  system.assembly = assemble(
      graph,
      joined({{symbols.clock, symbols.origin},
              all_state,
              symbols.constants,
              constant_slopes,
              modes,
              symbols.pieces}),
      {with_slopes(symbols.delays), rates, outputs, recorded,
       joined({rates, margins, margin_rates, graph.derivatives(margins, direction), held})});
  const std::vector<bool> needed = graph.needed_by(outputs);
  for (std::size_t i = 0; i < size; ++i) {
    if (needed[all_state[i].node]) system.sensed_states.push_back(i);
  }
  return system;
}

std::vector<FrictionParameter> friction_parameters(const Family& family) {
  if (!family.equations) return {};
  Symbols symbols(family.constants(), family.initial_state.size(), family.inputs.size());
  Graph& graph = symbols.graph;
  const Expressions rates = family.equations(symbols).rates;
  Expressions grips, still, stuck;
  for (std::size_t i = 0; i < family.coordinates; ++i) still.push_back(symbols.state[2 * i + 1]);
  for (const Graph::Switch& one : switches_of(graph, rates)) {
    grips.push_back(grip_of(graph, one, flow_of(symbols, rates)));
    if (!grips.back().is(0)) stuck.push_back(one.mode);
  }
  const auto at_rest = [&](const Expression& value, const Expressions& also_zero) {
    const Expressions zeros = joined({still, also_zero});
    return graph.evaluate(value, [&](std::size_t node) {
      return std::ranges::count(zeros, node, &Expression::node) > 0 ? 0 : arbitrary_value(node);
    });
  };
  std::vector<FrictionParameter> found;
  for (std::size_t i = 0; i < family.parameters.size(); ++i) {
    const Expression& parameter = own_parameters(family, symbols)[i];
    const auto slope = [&](const Expression& value, const Expressions& also_zero = {}) {
      return at_rest(graph.derivative(value, {{parameter, 1.0}}), also_zero);
    };
    const auto raised = std::ranges::find_if(grips, [&](auto& grip) { return slope(grip) > 0; });
    if (raised == grips.end() ||
        std::ranges::any_of(rates, [&](auto& rate) { return slope(rate, stuck) != 0; }))
      continue;
    found.push_back({family.parameters[i], at_rest(*raised, {parameter}) == 0});
  }
  return found;
}

std::vector<bool> singular_at_zero(const Family& family) {
  constexpr double step = 1e-7, flat = 1e-4;  // a slope so far below the mean one from 0 to ±1
  Symbols symbols(family.constants(), family.initial_state.size(), family.inputs.size(), false);
  const Formulas formulas = family.equations(symbols);
  Expression sum = 0.0;
  for (const Expression& formula : joined({formulas.rates, formulas.outputs})) sum = sum + formula;
  Expressions exponents;
  for (const Graph::Node& node : symbols.graph.nodes()) {
    if (node.operation == Operation::power) exponents.push_back(symbols.graph.at(node.operands[1]));
  }
  const std::vector<bool> in_exponent = symbols.graph.needed_by(exponents);
  std::vector<bool> singular;
  for (const Expression& parameter : own_parameters(family, symbols)) {
    const auto at = [&](double value) {
      return symbols.graph.evaluate(sum, [&](std::size_t node) {
        return node == parameter.node ? value : arbitrary_value(node);
      });
    };
    const double zero = at(0);
    const double change = std::min(std::abs(at(1) - zero), std::abs(at(-1) - zero));
    const bool is_even = at(1) == at(-1) && at(1) != zero;
    singular.push_back(in_exponent[parameter.node] || is_even ||
                       (std::isfinite(zero) ? std::abs(at(step) - zero) < flat * step * change
                                            : std::isfinite(at(1))));
  }
  return singular;
}

void require_regular(const Family& family, const std::vector<double>& parameters) {
  constexpr double least_pivot = 1e-12;  // of its diagonal element: the rest is rounding
  Symbols symbols(family.constants(), family.initial_state.size(), family.inputs.size());
  const Expressions pivots = family.equations(symbols).pivots;
  for (std::size_t i = 0; i < pivots.size(); ++i) {
    const double pivot = symbols.graph.evaluate(pivots[i], [&](std::size_t node) {
      const std::size_t index = node - (parameters.empty() ? 0 : symbols.constants[0].node);
      const bool known = index < parameters.size() && !std::isnan(parameters[index]);
      return known ? parameters[index] : arbitrary_value(node);
    });
    if (std::abs(pivot) > least_pivot) continue;
    const std::string& name = family.definition.coordinates[i];
    family.definition.lagrangian.refuse(
        0, fmt::format("the mass matrix is singular: {0} has no inertia of its own. It needs a "
                       "term in {0}_dot^2, whose factor does not start at 0",
                       name));
  }
}

}  // namespace pendula::model
