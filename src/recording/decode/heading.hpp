// What a column's name says about it.
#pragma once

#include <string>
#include <string_view>

namespace pendula::recording {

enum class Dimension { unknown, time, angle, rate, length, voltage, other };

struct Unit {
  Dimension dimension = Dimension::unknown;
  double size = 0;  ///< how many make a second, or a turn; 0 for any other unit, and bare counts
  std::string_view si{};  ///< what a named column of another kind is converted to, if anything
  double in_si = 1;
  double multiple = 1;  ///< 0.1 of "0.1 ms", which `size` allows for

  bool operator==(const Unit&) const = default;
};

/// A unit as people write it, in brackets or not.
Unit parse_unit(std::string_view text);

enum class Role {
  unknown,
  time,
  interval,
  stamp,
  counter,
  angle,
  rate,
  x,
  y,
  position,
  sigma,
  other
};

struct Heading {
  Role role = Role::unknown;
  Unit unit;
  std::string base;           ///< in lower case, without the unit, the run and a variable's parents
  std::string run;            ///< "run1" of "Angle (rad) Run #1", "latest" of "Latest: Time (s)"
  int link = 0;               ///< 2 of "lower angle" and of "theta2"; 0 if the name does not say
  char axis = 0;              ///< 'x' of "Gyroscope x"
  bool has_brackets = false;  ///< which may hold a unit that is not known
  bool is_computed = false;   ///< as "theta_model" is
};

/// `unit` is one that was written elsewhere, such as in a row of units.
Heading parse_heading(std::string_view name, Unit unit = {});

}  // namespace pendula::recording
