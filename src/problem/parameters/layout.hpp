// Which parameters a Spec has, and where each sits in a Point.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "model/laws.hpp"
#include "problem/problem.hpp"

namespace pendula::problem {

/// The ways to write a damping coefficient. Two links have only `si`.
enum class Form { alpha, si, source };

struct Spelling {
  Form form;
  std::string name;
  std::string unit;
  const model::Source* source = nullptr;  ///< the law's source of that name
};

/// The unit, for rigs that state no mass.
std::string per_kilogram(const std::string& unit);

std::vector<Spelling> spellings(const model::TermInfo& term, int links, int joint);

using model::state_name;

inline constexpr std::array<std::string_view, 4> ratio_names{"a_b", "c_b", "g1_b", "g2_b"};

struct Layout {
  struct Term {
    const model::TermInfo* info;
    int joint;
    Form form;
    std::size_t index;
    const model::Source* source = nullptr;
    std::optional<std::size_t> exponent;  ///< of a source with a free power of the length
  };

  struct Rig {
    std::vector<std::size_t> omega0;  ///< the rig's, or else that of each of its runs
    std::array<std::optional<std::size_t>, correction_names.size()> corrections;
    std::optional<std::size_t> length;  ///< of a rig that follows its length
    model::Body body{};                 ///< one link, at its stated length or else at 1 m
    std::optional<double> inertia;
    bool per_kilogram = false;  ///< the rig has no mass, and `inertia` is that of one kilogram
    std::array<std::size_t, 4> ratios{};
    std::optional<model::TwoLinkConstants> constants;  ///< without them, B is taken as 1
  };

  /// A segment's initial state, in the family's order, and a pendulum's offsets.
  struct Start {
    std::vector<std::size_t> state, offset;
    std::size_t omega0 = 0;         ///< one link: the one in force
    std::vector<std::size_t> free;  ///< all the free parameters that the segment depends on, rising
  };

  /// Throws InputError for settings that cannot hold.
  Layout(const Spec& spec, const std::vector<Segment>& segments);

  std::vector<Parameter> parameters;
  std::vector<Term> terms;                   ///< an overall fit has one for each source
  std::optional<std::size_t> length_offset;  ///< added to every rig's length
  std::vector<std::size_t> written;          ///< the family's own parameters
  std::vector<Rig> rigs;
  std::vector<Start> starts;  ///< for each segment
};

}  // namespace pendula::problem
