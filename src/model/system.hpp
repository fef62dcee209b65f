// A family's equations as programs for the interpreter: a hybrid system, which is smooth between
// the changes of its switches and the samples of its inputs.
#pragma once

#include "model/expression/instruction.hpp"
#include "model/term_info.hpp"

namespace pendula::model {

struct Family;

struct System {
  struct Switch {
    bool jumps = false;   ///< the rates jump there, and have more than a kink
    bool sticks = false;  ///< its argument can be held at zero, as by dry friction
  };

  std::size_t stated = 0;  ///< the family's states; one more may follow, which starts from zero
  std::size_t order = 0;   ///< all states, without their derivatives
  std::size_t size = 0;    ///< with them
  std::size_t constants = 0;
  std::size_t first_state = 0;  ///< among the constants
  std::size_t inputs = 0;
  std::vector<Switch> switches;
  std::vector<std::size_t> sensed_states;  ///< those that the outputs depend on

  /// The slots of the symbols.
  static constexpr std::size_t clock = 0, origin = 1, state = 2;
  std::size_t constant = 0, mode = 0, piece = 0;
  /// An input between two of its samples: the time of the first, and a cubic in the time since.
  static constexpr std::size_t piece_size = 5;

  Assembly assembly;
  const Program& delays() const { return assembly.programs[0]; }
  const Program& rates() const { return assembly.programs[1]; }
  const Program& outputs() const { return assembly.programs[2]; }
  const Program& recorded() const { return assembly.programs[3]; }

  /// The rates again, and then a list of each of these for the switches.
  const Program& events() const { return assembly.programs[4]; }
  enum Event {
    margin,          ///< positive while the switch's mode holds
    margin_rate,     ///< its derivative in time
    margin_tangent,  ///< its derivative along the direction
    holding,         ///< what `sign` must be to keep the argument at zero
  };
};

/// With `tangent`, the state and the constants are each followed by their derivatives along one
/// direction, and so are the delays, the rates, the outputs and what is recorded.
System system_of(const Family& family, const std::vector<const TermInfo*>& damping,
                 bool senses_rate, bool tangent);

/// Throws InputError if the mass matrix is singular whatever the state. A parameter that is NaN is
/// not known yet.
void require_regular(const Family& family, const std::vector<double>& parameters);

}  // namespace pendula::model
