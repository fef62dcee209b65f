// The operations of an expression, and the interpreter that runs them on any number type.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "model/number.hpp"

namespace pendula::model {

enum class Operation : std::uint32_t {
  number,
  symbol,
  add,
  subtract,
  multiply,
  divide,
  power,
  atan2,
  negate,
  sin,
  cos,
  atan,
  exp,
  log,
  sqrt,
  tanh,
  abs,
  if_positive,        ///< a > 0 ? b : c
  multiply_add,       ///< a b + c
  multiply_subtract,  ///< a b − c
  subtract_product,   ///< c − a b
};

/// The operands and the result are slots: places in one array of numbers.
struct Instruction {
  Operation operation = Operation::number;
  std::uint32_t a = 0, b = 0, c = 0;
  std::uint32_t result = 0;
};

/// Straight-line code, and the slots in which it leaves its results.
struct Program {
  std::vector<Instruction> code;
  std::vector<std::uint32_t> results;
};

/// Programs that share one array of slots.
struct Assembly {
  std::size_t slots = 0;  ///< the symbols come first, in the order given
  std::vector<std::pair<std::uint32_t, double>> numbers;  ///< to be put in their slots
  Program prologue;               ///< all that does not vary along a trajectory: it runs once
  std::vector<Program> programs;  ///< a result lasts until the next of them runs

  /// The results of one program, from the values of the first symbols. The rest are 0.
  std::vector<double> evaluate(const Program& program, std::vector<double> symbols) const;
};

template <class T>
T apply(Operation operation, const T& a, const T& b, const T& c) {
  using std::atan, std::atan2, std::exp, std::log, std::pow, std::tanh;
  switch (operation) {  // clang-format off
    case Operation::add: return a + b;
    case Operation::subtract: return a - b;
    case Operation::multiply: return a * b;
    case Operation::divide: return a / b;
    case Operation::power: return pow(a, b);
    case Operation::atan2: return atan2(a, b);
    case Operation::negate: return -a;
    case Operation::sin: return sin(a);
    case Operation::cos: return cos(a);
    case Operation::atan: return atan(a);
    case Operation::exp: return exp(a);
    case Operation::log: return log(a);
    case Operation::sqrt: return sqrt(a);
    case Operation::tanh: return tanh(a);
    case Operation::abs: return abs(a);
    case Operation::if_positive: return select(T(0.0) < a, b, c);
    case Operation::multiply_add: return a * b + c;
    case Operation::multiply_subtract: return a * b - c;
    case Operation::subtract_product: return c - a * b;
    default: __builtin_unreachable();  // numbers and symbols are slots, and take no instruction
  }  // clang-format on
}

/// With a block of lanes for T, one dispatch serves them all.
template <class T>
[[gnu::noinline, gnu::flatten]] void execute(const Program& program, T* slots) {
  for (const Instruction& next : program.code) {
    slots[next.result] = apply(next.operation, slots[next.a], slots[next.b], slots[next.c]);
  }
}

}  // namespace pendula::model
