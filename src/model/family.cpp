#include "model/family.hpp"

#include "model/linkage.hpp"

namespace pendula::model {

Symbols::Symbols(std::size_t its_constants, std::size_t states, std::size_t inputs, bool switches)
    : graph(switches), delays(inputs) {
  while (constants.size() < its_constants) constants.push_back(graph.symbol(false));
  while (state.size() < states) state.push_back(graph.symbol(true));
  while (pieces.size() < inputs * System::piece_size) pieces.push_back(graph.symbol(true));
}

Expression Symbols::input(std::size_t index, Interpolation interpolation, const Expression& delay) {
  delays[index] = delay;
  const Expression* piece = &pieces[index * System::piece_size];
  const Expression since = clock - delay - piece[0];
  if (interpolation == Interpolation::hold) return piece[1];
  if (interpolation == Interpolation::linear) return piece[1] + since * piece[2];
  return piece[1] + since * (piece[2] + since * (piece[3] + since * piece[4]));
}

/// A pendulum has its coefficients, and each link's angle, rate and offset. A user's terms add ω0
/// and their parameters.
std::size_t Family::constants() const {
  if (!is_pendulum()) return parameters.size() + initial_state.size();
  return coefficient_count(static_cast<int>(coordinates)) + 3 * coordinates +
         (equations ? 1 + parameters.size() : 0);
}

std::size_t Family::first_state() const {
  return has_omega0 ? SingleLayout::size : parameters.size();
}

std::string state_name(std::string_view stem, std::size_t count, std::size_t index) {
  return std::string(stem) + (count == 1 ? "" : "_" + std::to_string(index + 1));
}

const Family& linkage(int links) {
  static const Family one{
      .name = "one link",
      .coordinates = 1,
      .initial_state = {"phi0", "rate0"},
      .outputs = {"angle"},
      .defaults = {.descent_tolerance = 1e-9, .starts_at_once = 8, .seconds_in_tile = 2.5e5},
      .has_omega0 = true,
      .has_mechanics = true};
  // Two links that are well tracked have a misfit of up to 1%.
  static const Family two{.name = "two links",
                          .coordinates = 2,
                          .initial_state = {"phi0_1", "rate0_1", "phi0_2", "rate0_2"},
                          .outputs = {"upper link", "lower link"},
                          .defaults = {.lanes = 8, .tile_size = 768, .largest_misfit = 0.08},
                          .has_ratios = true,
                          .has_mechanics = true,
                          .is_chaotic = true};
  return links == 1 ? one : two;
}

}  // namespace pendula::model
