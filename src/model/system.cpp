#include "model/system.hpp"

#include <fmt/format.h>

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

/// Filippov's sliding motion. A switch that is stuck has the mode 0, and `sign` takes whatever
/// value keeps its argument still. This adds the effect of those values to the rates, and returns
/// them: 0 for a switch that cannot stick, and beyond ±1 for one that cannot be held.
Expressions add_sliding(Symbols& symbols, const std::vector<Graph::Switch>& switches,
                        Expressions& rates) {
  Graph& graph = symbols.graph;
  const Direction flow = along(joined({{symbols.clock}, symbols.state}), joined({{1.0}, rates}));
  std::vector<std::size_t> places;
  Expressions drifts, stuck;
  for (std::size_t k = 0; k < switches.size(); ++k) {
    const auto& [argument, mode, jumps] = switches[k];
    const Expression drift = jumps ? graph.derivative(argument, flow) : 0.0;
    const Expression grip = -graph.derivative(drift, {{mode, 1.0}});
    if (grip.is(0)) continue;
    places.push_back(k);
    drifts.push_back(drift);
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
  Expressions holding(switches.size());
  for (std::size_t row = 0; row < places.size(); ++row) {
    const Expressions effects = graph.derivatives(free, {{switches[places[row]].mode, 1.0}});
    for (std::size_t i = 0; i < rates.size(); ++i) rates[i] = rates[i] + values[row] * effects[i];
    holding[places[row]] =
        if_positive(stuck[row], values[row], if_positive(-drifts[row], -2.0, 2.0));
  }
  return holding;
}

}  // namespace

System system_of(const Family& family, const std::vector<const TermInfo*>& damping,
                 bool senses_rate, bool tangent) {
  const std::size_t order = family.initial_state.size();
  const std::size_t size = tangent ? 2 * order : order;
  const std::size_t constants = family.constants();
  System system{order, size, constants, family.first_state(), family.inputs.size()};
  Symbols symbols(constants, order, system.inputs);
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
    margins.push_back(force.is(0) ? sliding
                                  : if_positive(one.mode * one.mode, sliding,
                                                1.0 - operate(Operation::abs, force)));
    modes.push_back(one.mode);
  }

  Expressions state_slopes, constant_slopes;
  while (order + state_slopes.size() < size) state_slopes.push_back(graph.symbol(true));
  while (tangent && constant_slopes.size() < constants)
    constant_slopes.push_back(graph.symbol(false));
  const Direction direction =
      along(joined({symbols.state, symbols.constants}), joined({state_slopes, constant_slopes}));
  const auto with_slopes = [&](const Expressions& values) {
    return tangent ? joined({values, graph.derivatives(values, direction)}) : values;
  };
  const Direction flow =
      along(joined({{symbols.clock}, symbols.state}), joined({{1.0}, formulas.rates}));
  const Expressions rates = with_slopes(formulas.rates);
  const Expressions outputs = with_slopes(formulas.outputs);
  const Expressions recorded = with_slopes(formulas.recorded);
  const Expressions all_state = joined({symbols.state, state_slopes});

  system.constant = System::state + size;
  system.mode = system.constant + constants + constant_slopes.size();
  system.piece = system.mode + modes.size();
  system.assembly = assemble(graph,
                             joined({{symbols.clock, symbols.origin},
                                     all_state,
                                     symbols.constants,
                                     constant_slopes,
                                     modes,
                                     symbols.pieces}),
                             {with_slopes(symbols.delays), rates, outputs, recorded,
                              joined({rates, margins, graph.derivatives(margins, flow),
                                      graph.derivatives(margins, direction), held})});
  const std::vector<bool> needed = graph.needed_by(outputs);
  for (std::size_t i = 0; i < size; ++i) {
    if (needed[all_state[i].node]) system.sensed_states.push_back(i);
  }
  return system;
}

void require_regular(const Family& family, const std::vector<double>& parameters) {
  constexpr double least_pivot = 1e-12;  // of its diagonal element: the rest is rounding
  Symbols symbols(family.constants(), family.initial_state.size(), family.inputs.size());
  const Expressions pivots = family.equations(symbols).pivots;
  for (std::size_t i = 0; i < pivots.size(); ++i) {
    const double pivot = symbols.graph.evaluate(pivots[i], [&](std::size_t node) {
      const std::size_t index = node - (parameters.empty() ? 0 : symbols.constants[0].node);
      const bool known = index < parameters.size() && !std::isnan(parameters[index]);
      // Values in no relation to one another stand for any state.
      return known ? parameters[index] : 0.2 + std::fmod(node * std::numbers::phi, 1.0) / 2;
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
