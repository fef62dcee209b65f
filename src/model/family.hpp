// A family of models: its states, outputs, inputs and parameters, what can be said of its motion,
// and its equations. The rest of Pendula asks a family, and never counts links.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/expression/assembler.hpp"
#include "model/system.hpp"
#include "model/written/definition.hpp"

namespace pendula::model {

/// What equations are written in.
class Symbols {
 public:
  Symbols(std::size_t constants, std::size_t states, std::size_t inputs, bool switches = true);

  /// The value of an input `delay` seconds ago. The delay must not vary.
  Expression input(std::size_t index, Interpolation interpolation, const Expression& delay);

  Graph graph;
  Expression clock = graph.symbol(true);    ///< the time from a segment's start
  Expression origin = graph.symbol(false);  ///< the time of that start
  Expressions constants;                    ///< the family's parameters, and then the initial state
  Expressions state;  ///< each coordinate and its rate in turn, and then first-order states
  Expressions pieces;
  Expressions delays;
  std::vector<const TermInfo*> damping;  ///< the built-in terms in use
  bool senses_rate = false;
};

struct Formulas {
  Expressions rates;     ///< of the state
  Expressions outputs;   ///< what the sensors read
  Expressions recorded;  ///< what an integrator records; by default the state and the outputs
  Expressions pivots;    ///< of the mass matrix, each over its diagonal element
};

/// How the searches and the sweeps treat a family.
struct SearchDefaults {
  /// A descent ends when a step would gain less than this share of the objective. The states of
  /// hundreds of segments go on creeping long after the coefficients have settled.
  double descent_tolerance = 1e-6;
  std::size_t starts_at_once = 1;  ///< more only if the derivatives leave the lanes to the starts
  std::size_t lanes = 16;          ///< trajectories that cost about as much as one
  std::size_t tile_size = 0;  ///< nodes; 0 for as many as integrate `seconds_in_tile` of motion
  double seconds_in_tile = 3e4;
  /// The residuals that are not noise, over the swing, in a fit that is not poor.
  double largest_misfit = 0.15;
};

struct Family {
  std::string name = "a custom model";
  std::size_t coordinates = 0;
  std::vector<std::string> initial_state;  ///< the name of each state's first value
  std::vector<std::string> outputs;
  std::vector<Input> inputs;
  std::vector<std::string> parameters;  ///< beside those of a built-in pendulum
  std::vector<bool> singular;           ///< of those: see singular_at_zero(). It may be empty
  SearchDefaults defaults;

  /// It has ω0 and the corrections, one segment to a run, and starts from the swing's own shape.
  bool has_omega0 = false;
  bool has_ratios = false;     ///< its inertias are the ratios a_b, c_b, g1_b and g2_b
  bool has_mechanics = false;  ///< Mechanics gives its energy and its losses
  bool is_chaotic = false;     ///< its links may whirl, and have no period
  bool uses_time = false;      ///< its equations name `t`

  /// Empty if the family has kernels of its own.
  std::function<Formulas(Symbols&)> equations;

  Definition definition;        ///< what the user wrote, if anything
  std::vector<TermInfo> terms;  ///< the user's
  /// Of those terms, in slots that begin with φ, φ′, ω0 and the parameters. None if they are
  /// driven.
  std::optional<Assembly> torques;

  /// It has a rig, the built-in damping terms, and an offset for each angle.
  bool is_pendulum() const { return has_omega0 || has_ratios; }
  /// It has a period, an envelope and a Q.
  bool swings_freely() const { return has_omega0 && has_mechanics; }
  bool is_driven() const { return uses_time || !inputs.empty(); }
  /// Its sensors are found by the reader, and not named by the study.
  bool infers_columns() const { return is_pendulum() && !is_driven(); }

  /// How many numbers determine a trajectory, and where among them the initial state begins.
  std::size_t constants() const;
  std::size_t first_state() const;
};

/// A parameter of the user's that raises dry friction, and does nothing else at rest.
struct FrictionParameter {
  std::string name;
  bool proportional = false;  ///< the friction changes its sign with it
};

std::vector<FrictionParameter> friction_parameters(const Family& family);

/// For each of the family's parameters, whether the equations have no usable slope where it is 0.
/// So it is with a width or a time constant, which divides, and with a frequency, which is squared.
/// Any whose sign has no effect counts too, and so does an exponent, whose power jumps there.
std::vector<bool> singular_at_zero(const Family& family);

/// `stem` for the only one of its kind, and otherwise `stem_1`, `stem_2` and so on.
std::string state_name(std::string_view stem, std::size_t count, std::size_t index);

/// The built-in pendulum of one link or two.
const Family& linkage(int links);

/// The family that a user's definition describes. Throws InputError for a mistake in it.
std::shared_ptr<const Family> family_of(Definition definition);

}  // namespace pendula::model
