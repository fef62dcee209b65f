#include "model/expression/graph.hpp"

#include <algorithm>
#include <bit>

#include "support/refusal.hpp"

namespace pendula::model {
namespace {

/// Ten links with dry friction and their derivatives take a third of this.
constexpr std::size_t most_nodes = 400'000;

/// The derivative of `result`, from those of its operands.
Expression chain_rule(Operation operation, const Expression& result,
                      const std::array<Expression, 3>& operands,
                      const std::array<Expression, 3>& slopes) {
  const auto& [a, b, c] = operands;
  const auto& [da, db, dc] = slopes;
  // A root or a power of the rate has no finite slope where a swing begins or turns.
  const auto off_zero = [&](const Expression& slope) {
    const Expression& base = operands[0];
    const bool switched = base.graph != nullptr && base.graph->nodes()[base.node].switched;
    return if_positive(operate(Operation::abs, base) - (switched ? near_switch : 0), slope, 0.0);
  };
  switch (operation) {  // clang-format off
    case Operation::add: return da + db;
    case Operation::subtract: return da - db;
    case Operation::multiply: return da * b + a * db;
    case Operation::divide: return (da - result * db) / b;
    case Operation::power:
      return off_zero(result * (b * da / a + db * operate(Operation::log, operate(Operation::abs, a))));
    case Operation::atan2: return (b * da - a * db) / (a * a + b * b);
    case Operation::negate: return -da;
    case Operation::sin: return cos(a) * da;
    case Operation::cos: return -(sin(a) * da);
    case Operation::atan: return da / (1.0 + a * a);
    case Operation::exp: return result * da;
    case Operation::log: return da / a;
    case Operation::sqrt: return off_zero(0.5 * da / result);
    case Operation::tanh: return (1.0 - result * result) * da;
    case Operation::abs: return if_positive(a, da, -da);
    default: return if_positive(a, db, dc);
  }  // clang-format on
}

}  // namespace

Expression Graph::add(const Node& node) {
  if (nodes_.size() == most_nodes) {
    refuse("the model is too large: with its derivatives it may take {} operations", most_nodes);
  }
  nodes_.push_back(node);
  return {this, static_cast<std::uint32_t>(nodes_.size() - 1)};
}

Expression Graph::symbol(bool varies) {
  return add({.operation = Operation::symbol, .varies = varies});
}

std::uint32_t Graph::node_of(const Expression& expression) {
  if (expression.graph != nullptr) return expression.node;
  const auto [entry, is_new] = known_.try_emplace(
      {Operation::number, {}, std::bit_cast<std::uint64_t>(expression.number)}, nodes_.size());
  if (is_new) add({.number = expression.number});
  return entry->second;
}

Expression Graph::at(std::uint32_t node) {
  return nodes_[node].operation == Operation::number ? nodes_[node].number : Expression(this, node);
}

Expression Graph::make(Operation operation, const std::array<Expression, 3>& operands) {
  Node node{operation};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    node.operands[i] = node_of(operands[i]);
    node.varies |= nodes_[node.operands[i]].varies;
    node.switched |= nodes_[node.operands[i]].switched;
  }
  const auto [entry, is_new] = known_.try_emplace({operation, node.operands, 0}, nodes_.size());
  return is_new ? add(node) : Expression(this, entry->second);
}

Expression Graph::mode_of(const Expression& argument, bool jumps) {
  const std::size_t index =
      std::ranges::find(switches_, argument, &Switch::argument) - switches_.begin();
  if (index == switches_.size()) {
    switches_.push_back(
        {argument, add({.operation = Operation::symbol, .varies = true, .switched = true})});
  }
  switches_[index].jumps |= jumps;
  return switches_[index].mode;
}

std::vector<bool> Graph::needed_by(std::span<const Expression> roots) {
  std::vector<std::uint32_t> ends;
  for (const Expression& root : roots) ends.push_back(node_of(root));
  std::vector<bool> needed(nodes_.size());
  for (const std::uint32_t end : ends) needed[end] = true;
  for (std::size_t i = nodes_.size(); i-- > 0;) {
    if (!needed[i]) continue;
    for (const std::uint32_t operand : nodes_[i].operands) needed[operand] = true;
  }
  return needed;
}

Expressions Graph::derivatives(std::span<const Expression> roots, const Direction& direction) {
  const std::vector<bool> needed = needed_by(roots);
  Expressions slopes(needed.size());
  for (const auto& [symbol, slope] : direction) slopes[symbol.node] = slope;
  for (std::uint32_t i = 0; i < needed.size(); ++i) {
    const auto [a, b, c] = nodes_[i].operands;
    if (!needed[i] || (slopes[a].is(0) && slopes[b].is(0) && slopes[c].is(0))) continue;
    slopes[i] = chain_rule(nodes_[i].operation, at(i), {at(a), at(b), at(c)},
                           {slopes[a], slopes[b], slopes[c]});
  }
  Expressions results;
  for (const Expression& root : roots) results.push_back(slopes[node_of(root)]);
  return results;
}

Expressions solve(std::vector<Expressions>& matrix, Expressions right) {
  const std::size_t size = right.size();
  for (std::size_t pivot = 0; pivot < size; ++pivot) {
    for (std::size_t row = pivot + 1; row < size; ++row) {
      const Expression factor = matrix[row][pivot] * (1.0 / matrix[pivot][pivot]);
      for (std::size_t column = pivot + 1; column < size; ++column) {
        matrix[row][column] = matrix[row][column] - factor * matrix[pivot][column];
      }
      right[row] = right[row] - factor * right[pivot];
    }
  }
  for (std::size_t row = size; row-- > 0;) {
    for (std::size_t column = row + 1; column < size; ++column) {
      right[row] = right[row] - matrix[row][column] * right[column];
    }
    right[row] = right[row] * (1.0 / matrix[row][row]);
  }
  return right;
}

}  // namespace pendula::model
