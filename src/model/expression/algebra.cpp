// Arithmetic on expressions, with the simplifications that keep derivatives small. Signs and
// constant factors move outwards and to the left, where they can be hoisted out of the step.
#include <cmath>
#include <optional>

#include "model/expression/graph.hpp"

namespace pendula::model {
namespace {

/// Whole powers up to this one are cheaper as products.
constexpr double largest_expanded_power = 16;

bool varies(const Expression& a) { return a.graph != nullptr && a.graph->nodes()[a.node].varies; }

/// The operands of `a`, if it is the result of this operation.
std::optional<std::pair<Expression, Expression>> operands_if(Operation operation,
                                                             const Expression& a) {
  if (a.graph == nullptr || a.graph->nodes()[a.node].operation != operation) return std::nullopt;
  const auto& operands = a.graph->nodes()[a.node].operands;
  return std::pair(a.graph->at(operands[0]), a.graph->at(operands[1]));
}

/// Numbers come first, then what is constant along a trajectory.
bool precedes(const Expression& a, const Expression& b) {
  return std::tuple(varies(a), a.graph != nullptr, a.node) <
         std::tuple(varies(b), b.graph != nullptr, b.node);
}

/// A product of a constant and something that varies, as those two.
std::optional<std::pair<Expression, Expression>> scaled(const Expression& a) {
  const auto factors = operands_if(Operation::multiply, a);
  return factors && varies(a) && !varies(factors->first) ? factors : std::nullopt;
}

/// A held switch lets abs(x) or max(0, x) fall a little below zero before the step is cut.
Expression as_base(const Expression& a) {
  const bool switched = a.graph != nullptr && a.graph->nodes()[a.node].switched;
  return switched ? operate(Operation::abs, a) : a;
}

/// Under a small power of abs(rate), a link ends in a creep that is too slow for any step to
/// resolve. A rate that has stuck counts as `near_switch`, and so only a faster creep frees it.
Expression as_base_of_power(const Expression& a) {
  for (std::size_t k = 0; a.graph != nullptr && k < a.graph->switches().size(); ++k) {
    const Graph::Switch one = a.graph->switches()[k];
    if (a == one.mode * one.argument)
      return if_positive(one.mode * one.mode, as_base(a), near_switch);
  }
  return as_base(a);
}

}  // namespace

Expression operate(Operation operation, const Expression& a, const Expression& b,
                   const Expression& c) {
  for (const Expression& operand : {a, b, c}) {
    if (operand.graph != nullptr) return operand.graph->make(operation, {a, b, c});
  }
  return apply(operation, a.number, b.number, c.number);
}

Expression if_positive(const Expression& a, const Expression& b, const Expression& c) {
  if (a.graph == nullptr || b == c) return a.number > 0 ? b : c;
  return operate(Operation::if_positive, a, b, c);
}

Expression operator-(const Expression& a) {
  if (const auto negated = operands_if(Operation::negate, a)) return negated->first;
  return a.is(0) ? a : operate(Operation::negate, a);
}

Expression operator+(const Expression& a, const Expression& b) {
  if (a.is(0) || b.is(0)) return a.is(0) ? b : a;
  if (const auto negated = operands_if(Operation::negate, b)) return a - negated->first;
  if (const auto negated = operands_if(Operation::negate, a)) return b - negated->first;
  if (a == b) return 2.0 * a;
  return precedes(b, a) ? operate(Operation::add, b, a) : operate(Operation::add, a, b);
}

Expression operator-(const Expression& a, const Expression& b) {
  if (a.is(0) || b.is(0)) return a.is(0) ? -b : a;
  if (const auto negated = operands_if(Operation::negate, b)) return a + negated->first;
  if (const auto negated = operands_if(Operation::negate, a)) return -(negated->first + b);
  return a == b ? 0.0 : operate(Operation::subtract, a, b);
}

Expression operator*(const Expression& a, const Expression& b) {
  if (precedes(b, a)) return b * a;
  if (a.is(0) || b.is(0)) return 0.0;
  if (a.is(1) || a.is(-1)) return a.is(1) ? b : -b;
  if (const auto negated = operands_if(Operation::negate, a)) return -(negated->first * b);
  if (const auto negated = operands_if(Operation::negate, b)) return -(a * negated->first);
  if (const auto factors = scaled(a)) return factors->first * (factors->second * b);
  if (const auto factors = scaled(b)) {
    return varies(a) ? factors->first * (a * factors->second)
                     : (a * factors->first) * factors->second;
  }
  return operate(Operation::multiply, a, b);
}

Expression operator/(const Expression& a, const Expression& b) {
  if (a.is(0) || b.is(1)) return a;
  return varies(a) ? a * operate(Operation::divide, 1.0, b) : operate(Operation::divide, a, b);
}

Expression pow(const Expression& base, const Expression& exponent) {
  const double n = exponent.number;
  if (exponent.is(0.5)) return sqrt(base);
  if (exponent.graph != nullptr || n != std::round(n) || std::abs(n) > largest_expanded_power) {
    return operate(Operation::power, as_base_of_power(base), exponent);
  }
  if (n <= 0) return n == 0 ? 1.0 : 1.0 / pow(base, -n);
  const Expression half = pow(base, std::floor(n / 2));
  return std::fmod(n, 2) == 0 ? half * half : half * half * base;
}

Expression sqrt(const Expression& a) { return operate(Operation::sqrt, as_base(a)); }
Expression sin(const Expression& a) { return operate(Operation::sin, a); }
Expression cos(const Expression& a) { return operate(Operation::cos, a); }

Expression sign(const Expression& a, bool jumps) {
  if (!varies(a) || !a.graph->has_switches())
    return if_positive(a, 1.0, if_positive(-a, -1.0, 0.0));
  // Switches that always change together must be one, or they could not stick.
  if (const auto negated = operands_if(Operation::negate, a)) return -sign(negated->first, jumps);
  if (const auto factors = scaled(a)) return sign(factors->first) * sign(factors->second, jumps);
  const auto terms = operands_if(Operation::subtract, a);
  if (terms && precedes(terms->first, terms->second)) {
    return -sign(terms->second - terms->first, jumps);
  }
  return a.graph->mode_of(a, jumps);
}

Expression abs(const Expression& a) {
  return varies(a) && a.graph->has_switches() ? sign(a, false) * a : operate(Operation::abs, a);
}

}  // namespace pendula::model
