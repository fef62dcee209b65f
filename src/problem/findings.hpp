// The shapes in which any method hands over what it found, so that no writer knows the method.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "support/diagnostics.hpp"
#include "support/table.hpp"

namespace pendula::problem {

using support::Column;
using support::Table;

struct Warning {
  Code code = Code::unknown;
  std::string fit;  ///< empty if it concerns no one fit
  std::string run;  ///< empty if it concerns no one run
  std::string message;

  std::string name() const { return std::string(support::diagnostic(code).name); }
};

struct Measure {
  std::string name;
  double value = 0;
  std::string unit;
};

inline std::string squared_unit(const std::string& unit) {
  if (unit == "rad/s") return "rad^2/s^2";
  return unit.empty()                             ? ""
         : unit.find_first_of(" /^") == unit.npos ? unit + "^2"
                                                  : "(" + unit + ")^2";
}

struct Findings {
  std::vector<Measure> measures;
  std::vector<Table> tables;
  std::vector<Warning> warnings;

  template <class... Args>
  Warning& warn(Code code, std::string fit, fmt::format_string<Args...> message, Args&&... args) {
    return warnings.emplace_back(
        Warning{code, std::move(fit), "", fmt::format(message, std::forward<Args>(args)...)});
  }
};

}  // namespace pendula::problem
