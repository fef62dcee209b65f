// Turns a graph into programs that share one array of slots.
#pragma once

#include "model/expression/graph.hpp"

namespace pendula::model {

/// A program for each list of results. `symbols` must hold every symbol that they depend on.
Assembly assemble(Graph& graph, const Expressions& symbols,
                  const std::vector<Expressions>& results);

}  // namespace pendula::model
