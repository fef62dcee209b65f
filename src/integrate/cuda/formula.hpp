// A number that depends on the node of a grid, as a formula that the GPU works out. Passing it
// through the templates that compute a trajectory's inputs records what they do, so that the card
// makes its own points and those templates stay the only copy.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "integrate/cuda/arguments.hpp"

namespace pendula::integrate::cuda {

class Formula {
 public:
  struct Term {
    Instruction instruction;
    std::shared_ptr<const std::vector<double>> table;  ///< of a look-up
  };

  Formula(double constant = 0);  // implicit, so that constants mix with formulas

  /// An axis that moves on to its next value every `stride` nodes, over `count` nodes from `first`.
  static Formula axis(std::span<const double> values, std::size_t stride, std::size_t first,
                      std::size_t count);

  /// Any function of a constant or of an axis, as a table.
  Formula map(const std::function<double(double)>& function) const;

  bool is_constant() const { return terms_.back().instruction.operation == Operation::constant; }
  double constant() const { return terms_.back().instruction.constant; }

  /// Of a constant or of an axis.
  double at(std::size_t node) const {
    const auto& [look_up, table] = terms_.front();
    return table ? (*table)[look_up.index(node)] : constant();
  }

  /// In postfix order.
  const std::vector<Term>& terms() const { return terms_; }

  friend Formula operator+(const Formula& a, const Formula& b) { return {Operation::add, a, b}; }
  friend Formula operator-(const Formula& a, const Formula& b) {
    return {Operation::subtract, a, b};
  }
  friend Formula operator*(const Formula& a, const Formula& b) {
    return {Operation::multiply, a, b};
  }
  friend Formula operator/(const Formula& a, const Formula& b) { return {Operation::divide, a, b}; }

 private:
  using Operation = Instruction::Operation;

  Formula(Operation arithmetic, const Formula& a, const Formula& b);

  std::vector<Term> terms_;
  int depth_ = 1;  ///< of the stack that it needs
};

}  // namespace pendula::integrate::cuda
