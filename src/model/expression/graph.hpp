// Expressions as one graph, in which equal subexpressions are one node and constants are folded.
#pragma once

#include <array>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "model/expression/instruction.hpp"

namespace pendula::model {

class Graph;

/// A plain number, or a node of a graph. Arithmetic on it adds nodes, so the templates that hold
/// the built-in physics can write their equations into a graph too.
struct Expression {
  Graph* graph = nullptr;  ///< null for a plain number
  std::uint32_t node = 0;
  double number = 0;

  Expression(double its_number = 0) : number(its_number) {}  // implicit, to mix with numbers
  Expression(Graph* its_graph, std::uint32_t its_node) : graph(its_graph), node(its_node) {}

  bool is(double value) const { return graph == nullptr && number == value; }
  bool operator==(const Expression&) const = default;
};

using Expressions = std::vector<Expression>;

Expression operator+(const Expression& a, const Expression& b);
Expression operator-(const Expression& a, const Expression& b);
Expression operator*(const Expression& a, const Expression& b);
Expression operator/(const Expression& a, const Expression& b);
Expression operator-(const Expression& a);
Expression pow(const Expression& base, const Expression& exponent);
Expression sqrt(const Expression& a);
Expression sin(const Expression& a);
Expression cos(const Expression& a);

/// A switch: ±1, which an integrator holds over a step and changes where `a` passes zero. It is 0
/// while `a` is stuck at zero. Within a step the equations are therefore smooth. Pass `jumps` as
/// false if the result is to be multiplied by `a`, which leaves only a kink.
Expression sign(const Expression& a, bool jumps = true);
Expression abs(const Expression& a);

/// Any operation, with no simplification but the folding of constants.
Expression operate(Operation operation, const Expression& a, const Expression& b = {},
                   const Expression& c = {});

/// a > 0 ? b : c
Expression if_positive(const Expression& a, const Expression& b, const Expression& c);

/// A step ends within this of where abs(x) switches. The slope of a power below 1 is huge there,
/// but only for an instant, which a step would take to last.
inline constexpr double near_switch = 1e-7;

/// Each symbol's derivative. Those that are left out have none.
using Direction = std::vector<std::pair<Expression, Expression>>;

class Graph {
 public:
  /// Its operands come before it. Those that it lacks are node 0, the number 0.
  struct Node {
    Operation operation = Operation::number;
    std::array<std::uint32_t, 3> operands{};
    double number = 0;
    bool varies = false;    ///< along a trajectory
    bool switched = false;  ///< it depends on a switch
  };

  struct Switch {
    Expression argument;
    Expression mode;
    bool jumps = false;
  };

  /// Without switches, `sign` and `abs` are plain functions.
  explicit Graph(bool has_switches = true) : has_switches_(has_switches) { node_of(0.0); }
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  Expression symbol(bool varies);

  /// Finds or adds a node. Throws InputError past the limit on a graph's size.
  Expression make(Operation operation, const std::array<Expression, 3>& operands);
  Expression mode_of(const Expression& argument, bool jumps);
  std::uint32_t node_of(const Expression& expression);
  Expression at(std::uint32_t node);

  bool has_switches() const { return has_switches_; }
  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<Switch>& switches() const { return switches_; }

  /// For each node, whether one of `roots` depends on it.
  std::vector<bool> needed_by(std::span<const Expression> roots);

  /// Forward-mode differentiation, with every switch held.
  Expressions derivatives(std::span<const Expression> roots, const Direction& direction);
  Expression derivative(const Expression& root, const Direction& direction) {
    return derivatives({&root, 1}, direction).front();
  }

  /// `value(i)` gives the symbol that is node i.
  template <class Value>
  double evaluate(const Expression& root, const Value& value) {
    const std::uint32_t last = node_of(root);  // which may move the nodes
    std::vector<double> values;
    for (const Node& node : std::span(nodes_).first(last + 1)) {
      const auto [a, b, c] = node.operands;
      values.push_back(node.operation == Operation::number ? node.number
                       : node.operation == Operation::symbol
                           ? value(values.size())
                           : apply(node.operation, values[a], values[b], values[c]));
    }
    return values.back();
  }

 private:
  Expression add(const Node& node);

  bool has_switches_;
  std::vector<Node> nodes_;
  std::map<std::tuple<Operation, std::array<std::uint32_t, 3>, std::uint64_t>, std::uint32_t>
      known_;
  std::vector<Switch> switches_;
};

/// Solves matrix · x = right by Gaussian elimination without pivoting, as suits a mass matrix. The
/// pivots are left on the matrix's diagonal.
Expressions solve(std::vector<Expressions>& matrix, Expressions right);

}  // namespace pendula::model
